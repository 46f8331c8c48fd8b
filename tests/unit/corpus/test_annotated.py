"""Tests the readers for CoNLL-U, vertical and tagged text."""

import pytest

import multicue
from multicue.corpus import Corpus
from multicue.errors import InputError
from tests.helpers.corpus_reading import read_file, read_paragraphs, write_file


def make_conllu(text):
    """Pad each word line of `text`, which has only ID, FORM and LEMMA, to ten columns."""
    lines = [line.strip() for line in text.strip().split("\n")]
    return "".join(
        f"{line}\n" if line[:1] in "#" else "\t".join([*line.split(), "PUNCT", *"______\n"])[:-2] + "\n"
        for line in lines
    )


TREEBANK = make_conllu("""
    # newdoc id = a
    # text = Acme Inc. doesn't brew
    1 Acme Acme
    2 Inc. Inc.
    3-4 doesn't _
    3 does do
    4 n't not
    5 brew brew
    5.1 brews brew

    1 Teas tea
    2 # #
    3 cool _

    # newpar
    1-2 du _
    1 de de
    2 le le
    3 thé thé
""")


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_reads_form_or_lemma_column(tmp_path, name):
    assert read_file(tmp_path / name, TREEBANK) == ["Acme Inc. doesn't brew | Teas # cool", "du thé"]
    assert read_file(tmp_path / name, TREEBANK, column="lemma") == ["Acme Inc. do not brew | tea # cool", "de le thé"]


def test_conllu_preserves_sentence_and_paragraph_boundaries(tmp_path):
    index = multicue.build(write_file(tmp_path / "a.conllu", TREEBANK), tmp_path / "a.index", language="en")
    assert [index.info()["corpus"][unit] for unit in ("words", "sentences", "paragraphs")] == [8, 3, 2]


def test_conllu_rejects_malformed_line(tmp_path):
    with pytest.raises(InputError, match="line 2 is not CoNLL-U"):
        read_file(tmp_path / "a.conllu", "# text = Tea\n1 Tea tea NOUN\n")


def test_lemma_column_skips_or_rejects_file_without_lemmas(tmp_path):
    write_file(tmp_path / "a.conllu", make_conllu("1 Teas tea"))
    readme = write_file(tmp_path / "README.md", "Treebanks")
    assert read_paragraphs(corpus := Corpus(tmp_path, column="lemma")) == ["tea"]
    assert corpus.report.skipped_files == {"no lemmas": ["README.md"]}
    with pytest.raises(InputError, match="requires format conllu or vertical, not 'markdown'"):
        read_paragraphs(Corpus(readme, column="lemma"))
    with pytest.raises(InputError, match="no lemma column"):
        read_file(tmp_path / "a.vrt", "Teas\tNNS\ncool\tVBP\n", column="lemma")


TOKENS = [("Teas", "NNS", "tea"), ("were", "VBD", "be"), ("brewed", "VBN", "brew"), (".", "SENT", ".")]


@pytest.mark.parametrize(
    ("template", "prefix", "suffix"),
    [
        ("{0}\t{1}\t{2}", "", ""),
        ("{0}\t{2}\t{1}", "", "\n"),
        ("{0}\t{1}\t{2}-n", "<s>\n", "</s>\n"),
        ("{0}\t{0}\t{1}\t|{2}|other|", '<sentence id="1">\n', "<g/>\n</sentence>\n"),
        ("{0} {1} {2}", "-DOCSTART- -X- O\n\n", "\n"),
        ("{0}\t{1}\t{2}", "word\tpos\tlemma\n", ""),
        ('"{0}"\t"{1}"\t"{2}"', "", ""),
        ('"{0}"\t"{1}"\t"{2}"', '"<s>"\t""\t""\n', '"</s>"\t""\t""\n'),
        ("{0} \t {1} \t {2}", "", ""),
        ("{0},{1},{2}", "<s>,,\n", "</s>,,\n"),
        ('"{0}";"{1}";"{2}"', "", ";;\n"),
    ],
)
def test_vertical_reads_form_or_lemma_column(tmp_path, template, prefix, suffix):
    content = (prefix + "".join(template.format(*token) + "\n" for token in TOKENS) + suffix) * 2
    assert read_file(tmp_path / "a.txt", content) == ["Teas were brewed ."] * 2
    assert read_file(tmp_path / "a.txt", content, column="lemma") == ["tea be brew ."] * 2


def test_vertical_preserves_sentence_and_paragraph_boundaries(tmp_path):
    content = (
        '<?xml version="1.0"?>,<text id="a">,<p>,<s>,Tea,!,R&amp;D,</s>,<s>,is,n\'t,<,</s>,</p>,<s>,Jam,</s>,</text>'
    )
    assert read_file(tmp_path / "a.xml", content.replace(",", "\n")) == ["Tea ! R&D | isn't <", "Jam"]


def test_vertical_reads_single_column(tmp_path):
    assert read_file(tmp_path / "a.txt", "Green\ntea\ncools\n.\n\nJam\n\n") == ["Green tea cools .", "Jam"]


def test_vertical_ignores_isolated_blank_line(tmp_path):
    sentence = "Tea\tNN\ncools\tVBZ\n.\t.\n"
    assert read_file(tmp_path / "a.txt", f"{sentence}\t\n{sentence}{sentence}") == ["Tea cools ."] * 3


def test_vertical_uses_form_for_unknown_lemma(tmp_path):
    content = "Teas\tNNS\ttea\nsencha\tNN\t<unknown>\n12\tCD\t@card@\n.\tSENT\t.\n"
    assert read_file(tmp_path / "a.txt", content, column="lemma") == ["tea sencha 12 ."]


@pytest.mark.parametrize(
    "content",
    [
        "Ann_NNP 's_POS 1/2_CD tea_NN -LRB-_-LRB- cools_VBZ ._.\n",
        "\n\n\tAnn's/np$ 1/2/cd tea/nn-tl (/( cools/vbz ./.\n",
    ],
)
def test_tagged_text_strips_tags(tmp_path, content):
    assert read_file(tmp_path / "a.txt", content) == ["Ann's 1/2 tea ( cools ."]


@pytest.mark.parametrize("title", ["Tea corpus\nExported 2024\n\n", "Corpus\t\t\n"])
@pytest.mark.parametrize(
    "body",
    [
        "Teas\tNNS\ttea\ncool\tVBP\tcool\n.\tSENT\t.\n",
        "Teas_NNS cool_VBP ._.\n",
        make_conllu("1 Teas tea\n2 cool cool\n3 . ."),
    ],
    ids=["vertical", "tagged", "conllu"],
)
def test_title_lines_are_skipped(tmp_path, title, body):
    assert read_file(tmp_path / "a.txt", title + body) == ["Teas cool ."]


def test_vertical_preserves_every_word_or_raises(tmp_path):
    assert read_file(tmp_path / "a.vrt", "<s>\nin\nNew York\n.\n</s>\n") == ["in New York ."]
    assert read_file(tmp_path / "a.vrt", "1\tTeas\tNNS\n2\tcool\tVBP\n") == ["Teas cool"]
    with pytest.raises(InputError, match="expected 2 space-separated columns, got 4"):
        read_file(tmp_path / "a.txt", "Teas NNS\ncool VBP\n. .\n" * 5 + "Then came plain prose.\n")


def test_vertical_with_doc_tag_is_not_wikiextractor(tmp_path):
    content = '<doc id="1" title="Tea">\n<s>\nTeas\tNNS\ncool\tVBP\n</s>\n</doc>\n'
    assert read_file(tmp_path / "a.txt", content) == ["Teas cool"]


@pytest.mark.parametrize(
    ("forms", "expected"),
    [("gon na", "gonna"), ("l' eau", "l'eau"), ("tea .", "tea ."), ("绿茶 很好", "绿茶 很好")],
)
def test_conllu_joins_word_parts_at_space_after_no(tmp_path, forms, expected):
    first_form, second_form = forms.split()
    content = f"1\t{first_form}" + "\t_" * 7 + f"\tGloss=x|SpaceAfter=No\n2\t{second_form}" + "\t_" * 8 + "\n"
    assert read_file(tmp_path / "a.conllu", content) == [expected]
    assert read_file(tmp_path / "a.conllu", content, column="lemma") == [forms]


@pytest.mark.parametrize("name", ["a.conllup", "a.txt"])
def test_conllu_plus_uses_declared_columns(tmp_path, name):
    content = "# global.columns = UPOS LEMMA FORM\nNOUN\ttea\tTeas\nVERB\tcool\tcooled\n"
    assert read_file(tmp_path / name, content) == ["Teas cooled"]
    assert read_file(tmp_path / name, content, column="lemma") == ["tea cool"]
    with pytest.raises(InputError, match="must include LEMMA"):
        read_file(tmp_path / name, "# global.columns = ID FORM\n1\tTeas\n", column="lemma")
    with pytest.raises(InputError, match="line 4: expected 3 tab-separated columns, got 1"):
        read_file(tmp_path / name, content + "jam\n")
