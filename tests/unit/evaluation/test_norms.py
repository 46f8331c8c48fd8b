import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicue.errors import ArgumentError, InputError
from multicue.evaluation import Item, items_from_norms, read_items, write_items
from tests.reference import evaluation as reference
from tests.reference.evaluation import WORDS

RESPONSE_COUNTS = {"wave": 6, "salt": 5, "blue": 4, "ship": 3, "fish": 2, "deep": 1}
ITEM = Item("sea", ("wave", "salt", "blue", "ship", "fish"))
RESPONSES = [word for word, count in reversed(RESPONSE_COUNTS.items()) for _ in range(count)]
USF_TEMPLATE = "<HTML>\n<BODY>\n<PRE>\nCUE, TARGET, NORMED?, #G, #P, FSG, {}\n{}</pre>\n</BODY>\n</HTML>\n"


def format_rows(template, words=RESPONSE_COUNTS):
    return "".join(template.format(word, RESPONSE_COUNTS[word]) + "\n" for word in reversed(list(words)))


PUBLISHED_FORMATS = {
    "SWOW's strengths": "cue\tresponse\tR123\tN\tR123.Strength\n" + format_rows("sea\t{}\t{}\t300\t0.1"),
    "SWOW's first responses": "cue\tresponse\tR1\tN\tR1.Strength\n" + format_rows("sea\t{}\t{}\t100\t0.1"),
    "SWOW, a response a row": '"participantID","cue","RPOS","response"\n'
    + "".join(f'1,"sea","R1","{word}"\n1,"sea","R2",NA\n' for word in RESPONSES),
    "SWOW, a person a row": '"","age","cue","R1Raw","R1","R2","R3"\n'
    + "".join(f'"1",NA,"sea","typo","{word}",NA,"No more responses"\n' for word in RESPONSES),
    "SWOW, all three responses": "cue,R1,R2,R3\n" + ("sea,{},{},{}\n" * 7).format(*RESPONSES),
    "USF": USF_TEMPLATE.format("TFR", format_rows("sea, {}, yes, 150, {}, .1, ?").upper()),
    "EAT": "SEA\n" + format_rows("{}|{}").upper().strip().replace("\n", "|") + "\nZOO\nLION|9\n",
}


@pytest.mark.parametrize("layout", PUBLISHED_FORMATS)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_published_formats_give_same_item(tmp_path, layout, newline):
    (tmp_path / "norms").write_text(PUBLISHED_FORMATS[layout], newline=newline)
    assert items_from_norms(tmp_path / "norms") == [ITEM]


def test_reversed_eat_file_is_rejected(tmp_path):
    (tmp_path / "rs_concise").write_text(PUBLISHED_FORMATS["EAT"])
    with pytest.raises(InputError, match="use EAT's sr_concise"):
        items_from_norms(tmp_path / "rs_concise")


def test_counts_of_several_files_are_summed(cli, tmp_path):
    words_by_path = {tmp_path / "TFR": list(RESPONSE_COUNTS)[:2], tmp_path / "TRF": list(RESPONSE_COUNTS)[2:]}
    for path, words in words_by_path.items():
        path.write_text(USF_TEMPLATE.format(path.name, format_rows("sea, {}, yes, 150, {}, .1, ?", words).upper()))
    assert cli("items", *words_by_path, "-o", "-")[1].splitlines()[1].split("\t") == [ITEM.target, *ITEM.cues]
    (tmp_path / "joined").write_text("".join(path.read_text() for path in words_by_path))
    assert items_from_norms(tmp_path / "joined") == [ITEM]
    with pytest.raises(ArgumentError, match="duplicate files"):
        items_from_norms([*words_by_path, *words_by_path])


@pytest.mark.parametrize(
    "content", ['"cue","response"\n"sodium","NA"\n"sodium",NA\n', "SODIUM,NA,3\n", "sodium,na,3\n"]
)
def test_na_is_word_unless_unquoted_in_r_output(tmp_path, content):
    (tmp_path / "norms").write_text(content)
    assert items_from_norms(tmp_path / "norms", cues=1) == [Item("sodium", ("na",))]


@pytest.mark.parametrize("header", ["", "stimulus\tresponse\tcount\n"])
def test_unmatched_quotes_lose_no_rows(tmp_path, header):
    content = header + 'dog\t"good boy\t1\n' + format_rows("sea\t{}\t{}") + 'ruler\t12"\t1\n'
    (tmp_path / "norms").write_text(content)
    assert items_from_norms(tmp_path / "norms") == [ITEM]
    (tmp_path / "norms").write_text(content.replace("\t", ","))
    with pytest.raises(InputError, match=f"line {1 + bool(header)}: unmatched quotation mark"):
        items_from_norms(tmp_path / "norms")


@given(
    st.lists(st.tuples(st.sampled_from(WORDS[:4]), st.sampled_from(WORDS)), min_size=1, max_size=40),
    st.integers(1, 3),
    st.booleans(),
)
def test_items_from_norms_matches_reference(tmp_path_factory, pairs, cue_count, has_counts):
    rows = [(*pair, str(pairs.count(pair))) for pair in dict.fromkeys(pairs)] if has_counts else pairs
    path = tmp_path_factory.mktemp("norms") / "norms.csv"
    path.write_text("".join(",".join(row).upper() + "\n" for row in rows))
    expected = reference.build_items(pairs, cue_count)
    assert items_from_norms(path, cues=cue_count) == expected
    assert items_from_norms(path, cues=cue_count, skip=1, take=1) == expected[1:2]


def test_items_command_filters_stimuli(cli, tmp_path):
    norms_path, stimulus_file, output_path = tmp_path / "usf.csv", tmp_path / "stimuli.tsv", tmp_path / "out.tsv"
    norms_path.write_text(
        "CUE, TARGET, NORMED?, #G, #P\nCAT, PURR, NO, 150, 9\nCAT, DOG, YES, 150, 80\nA, B, NO, 9, 5\n"
    )
    write_items([Item("cat", ("purr",))], stimulus_file)
    cli("items", norms_path, "-o", output_path, "--cues", 1, "--within", stimulus_file)
    assert read_items(output_path) == [Item("cat", ("dog",))]
    cli("items", norms_path, "-o", output_path, "--cues", 1, "--exclude", stimulus_file)
    assert read_items(output_path) == [Item("a", ("b",))]
    assert "also an input" in cli("items", norms_path, "-o", norms_path)[2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("cat,dog,3\ncat,purr,0.4\n", "line 2: count must be an integer .*'0.4'"),
        ("cat;dog;3.0\ncat;purr;1.000\n", "line 2: count must be an integer .*'1.000'"),
        ("stimulus response count\ncat hot dog 3\n", "line 2: expected a stimulus"),
        ("SEA\nWAVE|6\nZOO\nDOG\nCAT|9\n", "line 3: expected a stimulus, followed by"),
        ("stimulus,response,strength\ncat,dog,0.4\n", "no column is named 'count'"),
    ],
)
def test_invalid_norms_are_rejected(tmp_path, content, message):
    (tmp_path / "norms.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        items_from_norms(tmp_path / "norms.csv")


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["eat-train.tsv", "usf-train.tsv"])
def test_real_norms_reproduce_training_items(data, name):
    assert items_from_norms(data / "norms" / name) == read_items(data / "items" / name)
