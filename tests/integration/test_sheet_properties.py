"""Property tests of the table reader and writer."""

import csv
import io
import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.evaluation import Item, read_items
from multicue.utils.atomic import Output
from multicue.utils.sheets import read_sheet, write_sheet

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
WORDS = ["null", "none", "true", "NA", "café", "Straße", "don’t", "x-ray", "ice cream", "cue", "Arabia"]


def write_input(directory, content):
    path = directory / "sheet.txt"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@settings(derandomize=True, deadline=None)
@given(
    rows=st.lists(st.lists(st.sampled_from(WORDS), min_size=3, max_size=21), min_size=1, max_size=5),
    delimiter=st.sampled_from("\t,; "),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(ENCODINGS),
    convert_case=st.sampled_from([str.lower, str.upper, str.title]),
    title_rows=st.sampled_from([[], [["My items, second try; final"]], [["Items"], []]]),
    blank_rows=st.sampled_from([[], [[]], [["", "", ""]]]),
)
def test_csv_dialects_and_encodings_give_same_items(
    tmp_path_factory, rows, delimiter, newline, quoting, encoding, convert_case, title_rows, blank_rows
):
    header = ["target", *(f"cue{number}" for number in range(1, max(map(len, rows))))]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator=newline, quoting=quoting)
    writer.writerows([*title_rows, list(map(convert_case, header))])
    for row in rows:
        writer.writerows([row, *(blank_rows if delimiter != " " else [[]])])
    path = write_input(tmp_path_factory.mktemp("items"), text.getvalue().encode(encoding))
    assert read_items(path) == [Item(row[0], tuple(row[1:])) for row in rows]


normalized_text = st.text(st.characters(exclude_categories=["C"], exclude_characters="\ufffd")).map(
    lambda text: " ".join(unicodedata.normalize("NFC", text).split())
)
coercible_text = st.sampled_from(
    ["=1+1", "+x", "-ing", "@home", "'tis", "''", "TRUE", "1-2", "007", "# x", '"', "a,b;c"]
)


@settings(derandomize=True, deadline=None)
@given(st.lists((normalized_text | coercible_text).filter(bool), min_size=1), st.sampled_from(["out.csv", "out.tsv"]))
def test_written_cells_are_escaped_and_round_trip(tmp_path_factory, words, name):
    path = tmp_path_factory.mktemp("written") / name
    write_sheet(Output(path), ["word", "score"], [(word, -1.5) for word in words])
    sheet = read_sheet(path, ["word", "score"].__eq__)
    assert [row.cells for row in sheet.rows] == [[word, "-1.5"] for word in words]
    with path.open(encoding="utf-8-sig", newline="") as file:
        for word, _ in csv.reader(file, delimiter=sheet.delimiter):
            assert word[0] not in "=+-@0123456789"
            assert word.lower() != "true"
