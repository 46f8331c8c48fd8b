import csv

import pytest

from multicue.errors import InputError
from multicue.evaluation import Item, read_items, write_items
from multicue.utils.sheets import read_inflection_table, read_terms, read_words

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
WORDS = ["null", "none", "true", "NA", "café", "Straße", "don’t", "x-ray", "ice cream", "cue", "Arabia"]
ITEMS = [Item("cheese", ("swiss", "cake")), Item("ice", ("cream", "skate")), Item("null", ("none", "true"))]
CSV_BODY = "cheese,swiss,cake\nice,cream,skate\nnull,none,true\n"


def write_input(directory, content):
    path = directory / "sheet.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize("delimiter", ["\t", ",", ";", " ", ", ", "   "])
@pytest.mark.parametrize("preamble", ["", "Items\n", "# a comment\n", "Target,Cue_1,Cue_2\n", "word,cue,cue\n"])
def test_header_is_optional(tmp_path, delimiter, preamble):
    assert read_items(write_input(tmp_path, (preamble + CSV_BODY).replace(",", delimiter).rstrip())) == ITEMS


@pytest.mark.parametrize(
    "content",
    [
        "id,cue 1,cue 2,Target,notes\n1,swiss,cake,cheese,easy\n2,cream,skate,ice\n3,none,true,null,\n",
        "cue2,cue1,solution\ncake,swiss,cheese\nskate,cream,ice\ntrue,none,null\n",
        "target\tcues\ncheese\tswiss cake\nice\tcream, skate\nnull\tnone;true\n",
        "target,cues\n" + CSV_BODY,
        "problem,solution\nswiss cake,cheese\ncream skate,ice\nnone true,null\n",
        "cheese: swiss cake\nice: cream skate\nnull: none true\n",
        "My items:\ncheese -> swiss, cake\nice - cream; skate\nnull:\tnone\ttrue\n",
        "target: cues\ncheese: swiss cake\nice: cream skate\nnull: none true\n",
        "gold,clue1,clue2\n" + CSV_BODY,
        "sep=;\ntarget;cue1;cue2\n" + CSV_BODY.replace(",", ";"),
        ",cheese,swiss,cake\n,ice,cream,skate\n,null,none,true\n",
        "target,cue1,cue2\ncheese,swiss,cake\n\ufefftarget,cue1,cue2\nice,cream,skate\nnull,none,true",
    ],
)
def test_alternative_layouts_give_same_items(tmp_path, content):
    assert read_items(write_input(tmp_path, content)) == ITEMS


def test_row_of_column_names_can_be_item(tmp_path):
    path = write_input(tmp_path, "cue,billiards,chalk\nanswer,clue,question\n")
    assert [item.target for item in read_items(path)] == ["cue", "answer"]


@pytest.mark.parametrize("delimiter", ["\t", ",", " "])
def test_description_is_one_string(tmp_path, delimiter):
    path = write_input(tmp_path, f"target{delimiter}description\ntoast{delimiter}bread, browned by heat\n")
    assert read_items(path) == [Item("toast", "bread, browned by heat")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("target,cue1\n", "no rows"),
        (CSV_BODY + "alone\n", "line 4: target 'alone' has no cues"),
        (CSV_BODY + ",a,b\n", "line 4: the target cell is empty"),
        (CSV_BODY + "a" + ",b" * 21, "line 4: expected at most 20 cues, found 21"),
        (CSV_BODY + '"open,a,b\nc,d,e\n', "line 4: unmatched quotation mark"),
        ("target,first,second\n" + CSV_BODY, "line 1: ambiguous row, either a header or an item"),
        ("Ziel,Hinweis 1,Hinweis 2\n" + CSV_BODY, "line 1: ambiguous row, either a header or an item"),
        ("My list of items\n" + CSV_BODY.replace(",", " "), "line 1: ambiguous row, either a title"),
        ("Items, final\n\n" + CSV_BODY, "line 1: ambiguous row, either a title"),
        ("1,cheese,swiss\n2,ice,cream\n", "line 1: the first column is numeric"),
        ("toast\tbread browned by heat\n", "line 1: the second column is ambiguous"),
        ("target cue1\nsundae ice cream\n", "line 2: expected 2 cells, found 3"),
        ("first,second,solution\nswiss,cake,cheese\n", "line 1: ambiguous row, either a header or an item"),
        ("w1,w2,goal\nswiss,cake,cheese\n", "line 1: ambiguous row, either a header or an item"),
        ("bee comb moon,honey\nrain/cross/tie,bow\n", "line 1: the first column may contain the cues"),
        ("bee comb moon: honey\nrain cross tie: bow\n", "line 1: the first column may contain the cues"),
        (CSV_BODY + 'dog,"good,bark\ncat,purr,milk\nruler,inch,12"\n', "line 4: unmatched quotation mark"),
        (CSV_BODY + 'dog,bark,"good\ncat,purr,milk\nruler,inch,12"\n', "line 4: unmatched quotation mark"),
        ("cue1,cue2\nswiss,cake\n", "the first column contains cues"),
        ("target,target,cue1\n" + CSV_BODY, "are duplicates"),
        (CSV_BODY + "target,cue1,cue2\na,b,c\n", "line 1: a data row precedes the header"),
        (b"PK\x03\x04\x14\x00", "line 1: expected plain text"),
    ],
)
def test_invalid_file_error_names_path_and_cause(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"sheet\.txt.*{message}"):
        read_items(write_input(tmp_path, content))


def test_slashes_separate_cues(tmp_path):
    path = write_input(tmp_path, "Problem\tSolution\nbee/comb/moon\thoney\n")
    assert read_items(path) == [Item("honey", ("bee", "comb", "moon"))]


@pytest.mark.parametrize("delimiter", "\t,")
def test_quoted_cell_may_contain_newlines(tmp_path, delimiter):
    content = 'target|cue1|notes\ncat|purr|"easy,\nor, perhaps not"\ndog|bark|\n'.replace("|", delimiter)
    assert read_items(write_input(tmp_path, content)) == [Item("cat", ("purr",)), Item("dog", ("bark",))]


def test_global_csv_field_size_limit_is_unchanged(tmp_path):
    original_limit = csv.field_size_limit(10)
    try:
        path = write_input(tmp_path, f'target,description\ncat,"{"purr " * 50_000}"\n')
        assert len(read_items(path)[0].cues) == 249_999
        assert csv.field_size_limit() == 10
    finally:
        csv.field_size_limit(original_limit)


@pytest.mark.parametrize("bom", ["", "\ufeff"])
def test_invalid_utf8_byte_is_reported_with_line_number(tmp_path, bom):
    with pytest.raises(InputError, match="line 3: byte 0xef is not valid utf-8"):
        read_words(write_input(tmp_path, f"{bom}café\ntea\n".encode() + b"na\xefve\n"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("target\nhoney\n", "target|honey"),
        ("WORD\nHONEY\n", "WORD|HONEY"),
        ("word, honey\nwasp\n", "word|honey|wasp"),
        ("target honey\nwasp hive\n", "target|honey|wasp|hive"),
        ("honey wasp nectar hive\n", "honey|wasp|nectar|hive"),
        ("honey wasp\n", "honey|wasp"),
        ('"hot dog" honey wasp\nice cream\n', "hot dog|honey|wasp|ice cream"),
        ("ice cream\n", "ice cream"),
        ("honey\nhot dog\nwasp\n", "honey|hot dog|wasp"),
        ("honey, wasp\nhive; nectar\n", "honey|wasp|hive|nectar"),
        ("1984, orwell\n", "1984|orwell"),
        ("1. honey\n2. wasp\n", "honey|wasp"),
        ("word count\nhoney 3\nwasp 2\n", "honey|wasp"),
        ('"good boy\ncat\n12"\n', '"good boy|cat|12"'),
    ],
)
def test_word_list_preserves_all_entries(tmp_path, content, words):
    assert read_words(write_input(tmp_path, content), {"ice cream"}.__contains__) == words.split("|")


@pytest.mark.parametrize("content", ["go,went,gone\n", "form 1,Lemma,form 2,notes\nwent,go,gone,checked\n"])
def test_inflection_family_starts_with_lemma(tmp_path, content):
    assert read_inflection_table(write_input(tmp_path, content)) == [["go", "went", "gone"]]


def test_read_terms_does_not_split_at_spaces(tmp_path):
    term = "the best of all possible worlds"
    assert read_terms(write_input(tmp_path, term)) == [term]


def test_ambiguous_header_is_rejected(tmp_path):
    with pytest.raises(InputError, match="line 1: ambiguous row, either a header or entries"):
        read_words(write_input(tmp_path, "target,arrow\nhoney,wasp\n"))


def test_missing_or_empty_word_list_is_rejected(tmp_path):
    with pytest.raises(InputError, match="has no words"):
        read_words(write_input(tmp_path, "\n"))
    with pytest.raises(InputError, match=r"cannot read .*absent"):
        read_words(tmp_path / "absent")


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("separator", ["\n", "\r\n", "\r", "\n\n", "\t", ", ", ";", ",\n"])
def test_word_list_preserves_multiword_terms(tmp_path, encoding, separator):
    assert read_words(write_input(tmp_path, separator.join(WORDS).encode(encoding))) == WORDS


@pytest.mark.parametrize(
    "content",
    [
        "cat dog null cat dog null",
        "Word\ncat\ndog\nnull\n",
        "My animals:\ncat\ndog\nnull\n",
        "My animals\n\nword\ncat\ndog\nnull\n",
        "My animals\nrank,word,kind\n1,cat,pet\n2,dog,pet\n3,null,none\n",
        "Details,Values\nword,count\ncat,1\ndog,2\nnull,3\n",
        'word,count\ncat,"1,200"\ndog,2\nnull,3\nTotal,"1,205"\n',
        "```\ncat\ndog\nnull\n```\n",
        "cat\t12\ndog\t7\nnull\t1\n",
        "cat, dog\nnull\n",
        "cat\ndog, cat\nnull\n",
        "target\tcue1\ncat\tpurr\ndog\tbark\nnull\tvoid\n",
    ],
)
def test_word_list_layouts_give_same_words(tmp_path, content):
    assert read_words(write_input(tmp_path, content)) == ["cat", "dog", "null"]


def test_total_row_without_sum_is_entry(tmp_path):
    assert read_words(write_input(tmp_path, "word,count\ncat,9\ndog,5\ntotal,2\n")) == ["cat", "dog", "total"]


def test_ambiguous_title_is_rejected(tmp_path):
    with pytest.raises(InputError, match="line 1: ambiguous row 'My animals', either a title or a term"):
        read_words(write_input(tmp_path, "My animals\n\ncat\ndog\nnull\n"))


@pytest.mark.parametrize("items", [[*ITEMS, Item("=a", ("ice cream",))], [Item("toast", 'bread, "browned"')]])
def test_items_round_trip(tmp_path, items):
    write_items(items, tmp_path / "items.csv")
    assert read_items(tmp_path / "items.csv") == items


def test_tsv_items_do_not_escape_boolean_words(tmp_path):
    for name, expected_suffix in {"items.tsv": "none\ttrue\n", "items.csv": "none,'true\n"}.items():
        write_items(ITEMS, tmp_path / name)
        assert (tmp_path / name).read_text().endswith(expected_suffix)
