import bz2
import gzip
import lzma
import tarfile

import pytest

import multicue
from multicue.api.ngram_import import import_ngrams
from multicue.corpus import count_files

COUNTS = {"dark": 5000, "coffee": 1234, "café": 9, "1990": 70, "dark coffee": 1200, "dark café": 3}
COUNTS_TSV = "".join(f"{ngram}\t{count}\n" for ngram, count in COUNTS.items())


def format_rows(template):
    rows = enumerate(COUNTS.items(), 1)
    return "".join(template.format(ngram=ngram, count=count, rank=rank) + "\n" for rank, (ngram, count) in rows)


@pytest.fixture
def import_files(tmp_path):
    """Return a function that imports `files`: a dict from file name to content, or the content of one file."""

    def write_and_import(files, **options):
        directory = tmp_path / f"input-{len(list(tmp_path.iterdir()))}"
        is_directory = isinstance(files, dict)
        for name, content in (files if is_directory else {"counts.txt": files}).items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        path = directory if is_directory else directory / "counts.txt"
        return import_ngrams(path, directory.with_suffix(".index"), **{"inflections": "none", "threads": 2} | options)

    return write_and_import


def get_all_counts(index):
    patterns = (" ".join("*" * order) for order in range(1, index.tables.order + 1))
    return {ngram: count for pattern in patterns for ngram, count in index.ngrams(pattern, k=1000)}


def get_skipped_files(index):
    return {group["kind"]: group["names"] for group in index.manifest["passed_over"]}


@pytest.mark.parametrize(
    "content",
    [
        COUNTS_TSV,
        COUNTS_TSV.rstrip(),
        COUNTS_TSV.replace("\n", "\r\n\r\n"),
        COUNTS_TSV.replace("\n", "\r"),
        COUNTS_TSV.replace("\n", "\t\t\n"),
        COUNTS_TSV.replace(" ", "\t"),
        COUNTS_TSV.replace("é", "e\u0301"),
        COUNTS_TSV.encode("utf-8-sig"),
        COUNTS_TSV.encode("utf-16"),
        gzip.compress(COUNTS_TSV.encode()),
        bz2.compress(COUNTS_TSV.encode()),
        lzma.compress(COUNTS_TSV.encode()),
        f"# exported in 2024\n{COUNTS_TSV}# end\n",
        f"Counts of 2024\n\nN-gram\tFrequency\n{COUNTS_TSV}N-gram\tFrequency\n",
        format_rows("{ngram} {count}"),
        format_rows("{count:7} {ngram}"),
        format_rows("{count}\t{ngram}"),
        format_rows("{rank}\t{ngram}\t{count}"),
        format_rows(" {ngram} \t {count}.0 "),
        format_rows("{ngram}\t{count:,}"),
        format_rows('"{ngram}"\t"{count}"'),
        "ngram,count\n" + format_rows('"{ngram}","{count:,}"') + ",,\n",
        "sep=;\nWort;Anzahl\n" + format_rows("{ngram};{count}"),
        ",freq,pos,word,documents\n" + format_rows("{rank},{count},noun,{ngram},1"),
        "ngram,year,match_count,volume_count\n" + format_rows("{ngram},1990,{count},1"),
        format_rows("{ngram}\t1990\t{count}\t2\t1"),
    ],
    ids=lambda content: ascii(content[:24]),
)
def test_saved_variants_give_the_same_counts(import_files, content):
    assert get_all_counts(import_files(content)) == COUNTS


def test_legacy_encoding_requires_the_option(import_files):
    with pytest.raises(multicue.InputError, match="set --encoding"):
        import_files({"a.txt": COUNTS_TSV.encode("cp1252")})
    assert get_all_counts(import_files(COUNTS_TSV.encode("cp1252"), encoding="cp1252")) == COUNTS


def test_web_1t_directory(import_files):
    vocabulary_content = '"\t90\n,\t80\n</S>\t50\n<S>\t50\n<UNK>\t6\nDark\t45\nParis\t30\ncoffee\t40\ndark\t5\n'
    index = import_files(
        {
            "1gms/vocab.gz": gzip.compress(vocabulary_content.encode()),
            "1gms/vocab_cs.gz": gzip.compress(b'"\t90\n'),
            "1gms/total": "396\n",
            "2gms/2gm.idx": '2gm-0000\t" dark\n',
            "2gms/2gm-0000": '" dark\t4\n<S> Dark\t44\n<UNK> coffee\t2\nDark coffee\t30\n',
            "2gms/2gm-0001": "coffee </S>\t9\ndark coffee\t5\n",
            "3gms/3gm-0000": '" dark "\t4\ncoffee , Paris\t3\ncoffee . Paris\t8\ndark <UNK> coffee\t2\n',
            "docs/notes.txt": "These counts are from web pages.\n",
        }
    )
    assert get_all_counts(index) == {"dark": 50, "coffee": 40, "paris": 30, "dark coffee": 35}
    assert index.pairs(["dark", "paris"], ["coffee", "coffee"], "window")["joint"].tolist() == [35 + 2, 3]
    assert [index.manifest["corpus"][name] for name in ("words", "unknown_words", "sentences")] == [126, 6, 50]
    assert index.resources.container.get_array("usages", "Q").tolist() == [5, 1, 44, 40, 0, 0, 0, 30, 0]
    assert get_skipped_files(index) == {
        "auxiliary": ["1gms/total", "2gms/2gm.idx"],
        "duplicate": ["1gms/vocab_cs.gz"],
        "without counts": ["docs/notes.txt"],
    }


@pytest.mark.parametrize("template", ["{0}\t1990\t3\t2\n{0}\t1991\t4\t1\n", "{0}\t1990,3,2\t1991,4,1\n", "{0}\t7\n"])
def test_google_books_sums_years_and_skips_annotations(import_files, template):
    ngrams = ["dark", "Dark", "snake_case", "dark snake_case", "_START_ dark", "dark _END_"]
    annotated_ngrams = [
        "dark_ADJ",
        "_NOUN_",
        "._.",
        "dark x_X",
        "_DET_ dark",
        "tea=>dark",
        "_ROOT_=>dark",
        "a b c d e_PRT",
    ]
    index = import_files("".join(map(template.format, ngrams + annotated_ngrams)))
    assert get_all_counts(index) == {"dark": 14, "snake_case": 7, "dark snake_case": 7}
    assert index.manifest["corpus"]["skipped_tagged_lines"] == len(annotated_ngrams) * template.count("\n")


def test_window_counts_each_distance_once(import_files):
    index = import_files("a b\t1\na b c\t1\nb a\t2\na x b\t10\na and b\t100\na x y b\t1000\na </s> b\t7\n")
    assert index.cooccurrence("a", "b", "window") == index.cooccurrence("b", "a", "window") == 1113
    assert index.cooccurrence("b", "a", "conjunct") == 100
    assert index.manifest["settings"]["window"] == 3


def test_missing_orders_are_derived_from_longer_ngrams(import_files):
    index = import_files("a b c\t5\na b d\t2\nd c a\t3\nd\t100\n")
    assert get_all_counts(index) == {
        "a": 7,
        "b": 7,
        "c": 5,
        "d": 100,
        "a b": 7,
        "d c": 3,
        "a b c": 5,
        "a b d": 2,
        "d c a": 3,
    }
    assert index.manifest["corpus"]["derived_unigrams"] == 3


def test_wildcards_find_ngrams_of_incomplete_shards(import_files):
    unigrams = "".join(f"w{number}\t2\n" for number in range(50))
    index = import_files(f"{unigrams}rare\t1\nw1 w2\t1\nw3 rare w4\t9\n")
    assert index.ngrams("* rare *") == [("w3 rare w4", 9)]


def test_repeated_shard_is_counted_once(import_files):
    reordered_content = "".join(reversed(COUNTS_TSV.splitlines(keepends=True)))
    index = import_files(
        {"a": COUNTS_TSV, "a.gz": gzip.compress(COUNTS_TSV.encode()), "b/a": reordered_content, "c": "dark\t1\n"}
    )
    assert get_all_counts(index) == COUNTS | {"dark": 5001}
    assert get_skipped_files(index) == {"duplicate": ["a.gz", "b/a"]}


def test_token_options(import_files):
    content = "Dark\t3\ndark\t2\n,\t9\nx-ray\t4\nand/or\t5\nDark ,\t1\n"
    assert get_all_counts(import_files(content)) == {"dark": 5, "x-ray": 4}
    expected = {"Dark": 3, "dark": 2, ",": 9, "x-ray": 4, "and/or": 5, "Dark ,": 1}
    assert get_all_counts(import_files(content, tokens="whitespace", keep_case=True)) == expected


def test_pruning_applies_to_sums(import_files):
    content = "a\t9\nb\t2\nB\t2\nand\t3\na b\t2\nA b\t1\nb a\t2\na and b\t3\n"
    index = import_files(content, min_count=4, min_pair_count=3, order=2)
    assert get_all_counts(index) == {"a": 9, "b": 4, "a b": 3}
    assert index.cooccurrence("a", "b", "conjunct") == 3


@pytest.mark.parametrize(("count", "status"), [(1, "unseen"), (40, "pruned")])
def test_absent_pair_status_reflects_the_source_cutoff(import_files, count, status):
    assert import_files(f"a b\t{count}\n").pairs(["b"], ["a"], "bigram")["status"].tolist() == [status]


def test_unsupported_resources_are_explained(import_files):
    index = import_files(COUNTS_TSV)
    with pytest.raises(multicue.ArgumentError, match=r"no sentences or paragraphs\. Its resources are: bigram$"):
        index.find(["dark"], method="leipzig")
    with pytest.raises(multicue.ArgumentError, match="import them together"):
        multicue.merge([index.path], index.path.with_name("merged.index"))
    with pytest.raises(multicue.ArgumentError, match="at least 3 tokens, and the longest in paths has 2"):
        import_files(COUNTS_TSV, resources=["window"])
    with pytest.raises(multicue.ArgumentError, match="not 'sentence'"):
        import_files(COUNTS_TSV, resources=["sentence"])


ARPA = "\n\\data\\\nngram 1=2\n\n\\1-grams:\n-0.3\tdark\t-0.1\n-0.4\tcoffee\n\n\\end\\\n"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (ARPA, "holds probabilities, not counts"),
        ({"lm.arpa": ARPA}, "holds probabilities, not counts"),
        ("Dark coffee is bitter.\n", "for running text, use build"),
        ("", "no n-gram counts"),
        ({"a": COUNTS_TSV, "b": "tea\t0.5\nmilk\t2\n"}, r"b: line 1 .*non-negative integer, not '0\.5'"),
        (f"word\tcount\n{COUNTS_TSV}tea\t-3\n", "line 8 .*not '-3'"),
        (f"tea\tn/a\n{COUNTS_TSV}", "line 1 .*not 'n/a'"),
        (f"tea\t\n{COUNTS_TSV}", "line 1 .*expected 2 columns"),
        ("tea\t1990\t5\t3\n" * 5 + "Total\t9950\t26\t15\n", "is the sum of the other lines"),
        (f"{COUNTS_TSV}tea\t1.234\n", r"not '1\.234'"),
        (f"{COUNTS_TSV}tea\t1.2E+11\n", "a spreadsheet has rounded it"),
        (f"{COUNTS_TSV}tea 1990\n", "line 7 .*expected 2 columns"),
        (f"{COUNTS_TSV}tea\t{10**17}\n", "must be at most"),
        (f"{COUNTS_TSV}tea\t{10**16 - 1}\n", "sum of all counts"),
        (f"{COUNTS_TSV}Total\t{sum(COUNTS.values())}\n", "is the sum of the other lines"),
        ("tea\t5\t3\nmilk\t9\t2\n", "ambiguous: add a header"),
        ("tea 1990 5 3\ntea 1991 9 2\n", "separate the columns by tabs"),
        ("tea\t1990,5,3\ntea\t1990,5\n", "line 2 .*year,count,volumes"),
        ("tea_NOUN\t1990\t5\t3\n", "without part-of-speech tags"),
        ("a b c d e f\t5\n", "1 to 5 tokens"),
        ("<s> ,\t5\n", "no words"),
        ({"a": "tea\t1990\t5\t3\n", "b": "milk\t1990,5,3\n"}, "different releases"),
        ({"a": COUNTS_TSV, "b.gz": gzip.compress(COUNTS_TSV.encode())[:-9]}, "truncated or corrupt"),
        ({"a": COUNTS_TSV, "b.zip": b"PK\x03\x04"}, "extract it"),
        (b"x" * (2 << 20), "a line of over"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_invalid_input_is_rejected_without_output(import_files, tmp_path, files, message):
    with pytest.raises(multicue.InputError, match=message):
        import_files(files)
    assert [path.name for path in tmp_path.iterdir()] == ["input-0"]


def test_error_names_a_line_of_a_later_block(import_files, monkeypatch):
    monkeypatch.setattr(count_files, "BLOCK_BYTES", 1)
    with pytest.raises(multicue.InputError, match="line 20001 "):
        import_files("tea\t1990\t5\t3\n" * 20_000 + "tea\t1990\tx\t3\n")


def test_command_selects_the_importer(tmp_path, cli):
    (path := tmp_path / "my-words.txt").write_text(COUNTS_TSV, encoding="utf-8")
    status, _, summary = cli("import", path, path, "-o", tmp_path / "out.index", "--inflections", "none")
    assert (status, multicue.Index(tmp_path / "out.index").count("dark")) == (0, 5000)
    assert "1 n-grams (words and count)" in summary
    assert "also an input" in cli("import", path, "-o", path, "--force")[2]
    assert "multicue import" in cli("build", path, "-o", tmp_path / "built.index")[2]
    with tarfile.open(tmp_path / "counts.tar", "w") as archive:
        archive.add(path)
    assert "tar archive: extract it" in cli("import", tmp_path / "counts.tar", "-o", tmp_path / "tar.index")[2]
    (tmp_path / "my-co_s.txt").touch()
    assert "--order applies to n-gram counts" in cli("import", path, "-o", tmp_path / "x.index", "--order", 2)[2]
    assert "must be the only path" in cli("import", path, path, "-o", tmp_path / "x.index")[2]
