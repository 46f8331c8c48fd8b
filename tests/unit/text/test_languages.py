import pytest

from multicue import ArgumentError, InputError
from multicue.text import languages
from tests.helpers.samples import INDONESIAN, generate_topical_text

UNSEGMENTED_TEXTS = {
    "zh": ["我喜欢在下午读书。", "她每个周末都去公园散步。", "天很蓝，水很清。"],
    "ja": ["私は週末に公園を散歩します。", "彼女は本とテニスが好きです。"],
    "th": ["ฉันชอบอ่านหนังสือตอนบ่าย เขาไปเดินเล่นที่สวน"],
}


def test_build_applies_language_specific_rules(build):
    index = build([*INDONESIAN, "cats and dogs, cat's"], language="id")
    assert index.cooccurrence("buku", "majalah", "conjunct") == 30
    assert index.cooccurrence("cats", "dogs", "conjunct") == 0
    assert index.entry("membaca").lemma == "baca"
    assert index.entry("cats").inflections == ()
    assert "cat's" in index.words()
    assert "yang" not in [word for word, _ in index.find(["buku"], 100, method="ets")]


def test_build_rejects_non_english_text_without_language(build):
    with pytest.raises(ArgumentError, match="does not look like English"):
        build(INDONESIAN, language=None)
    assert build(generate_topical_text(), language=None).language == "en"


@pytest.mark.parametrize("script", UNSEGMENTED_TEXTS)
@pytest.mark.parametrize("has_language_option", [False, True])
def test_build_rejects_unsegmented_text(build, script, has_language_option):
    with pytest.raises(InputError, match="split it into words first"):
        build(UNSEGMENTED_TEXTS[script], language=script if has_language_option else None)


def test_whitespace_tokens_reject_unsegmented_text(build):
    with pytest.raises(InputError, match="split it into words first"):
        build(UNSEGMENTED_TEXTS["zh"], language="zh", tokens="whitespace")


@pytest.mark.parametrize("tokens", ["words", "whitespace"])
def test_build_accepts_segmented_text_and_unsegmented_quotations(build, tokens):
    index = build(["我 喜欢 咖啡 和 牛奶 。", "コミュニケーション ฉัน ชอบ กาแฟ"], language="zh", tokens=tokens)
    assert index.cooccurrence("咖啡", "牛奶", "conjunct") == index.count("コミュニケーション") == 1
    quoting_index = build([*generate_topical_text(10), UNSEGMENTED_TEXTS["zh"][1]], tokens=tokens)
    assert quoting_index.info()["corpus"]["long_words"] == 1


@pytest.mark.parametrize(
    ("language", "texts", "word", "count"),
    [
        ("fr", ["Il boit de l’eau.", "Un verre d'eau.", "L'eau coule."], "eau", 3),
        ("it", ["Il sapore dell'acqua.", "Bevo l’acqua."], "acqua", 2),
        ("tr", ["IŞIK yandı.", "Işık söndü.", "Bir ışık var."], "ışık", 3),
        ("tr", ["İyi bir gün.", "Çok iyi."], "İYİ", 2),
    ],
)
def test_count_includes_elided_and_case_variants(build, language, texts, word, count):
    assert build(texts, language=language, inflections="none").count(word) == count


@pytest.mark.parametrize(
    ("code", "expected"), [("no", "nb"), ("fil", "tl"), ("pt-BR", "pt"), ("EN_gb", "en"), ("grc", "grc"), (None, "en")]
)
def test_language_code_is_canonicalized(code, expected):
    assert languages.normalize_language_code(code) == expected


@pytest.mark.parametrize("code", ["", "xx", "german", "../de"])
def test_unknown_language_code_is_rejected(code):
    with pytest.raises(ArgumentError, match="ISO 639"):
        languages.normalize_language_code(code)


def test_norwegian_code_resolves_in_every_library(build):
    index = build(["husene og hunder, hus"], language="no")
    assert index.entry("husene").lemma == "hus"
    assert index.cooccurrence("husene", "hunder", "conjunct") == 1
    assert "og" in languages.get_stopwords(index.language)


@pytest.mark.parametrize(
    ("language", "expected"),
    [("cy", "a neu ac"), ("lb", "a oder an"), ("tl", "at o"), ("es", "y o e u"), ("la", "et"), ("grc", "")],
)
def test_conjunctions_include_variant_forms(language, expected):
    assert languages.get_conjunctions(language) == expected.split()


@pytest.mark.parametrize(
    ("language", "nouns", "function_words"),
    [
        ("ru", "вода дом человек", "и в не"),
        ("de", "mann zeit jahr", "und der"),
        ("id", "ibu bapak", "yang dan"),
        ("ms", "kereta wang rumah", "yang kerana"),
        ("fr", "été gens", "l qu le"),
        ("ca", "mon", "l d els"),
        ("nb", "arbeid", "og"),
    ],
)
def test_stoplists_exclude_frequent_nouns(language, nouns, function_words):
    assert languages.get_stopwords(language).isdisjoint(nouns.split())
    assert languages.get_stopwords(language).issuperset(function_words.split())


def test_noun_removed_from_stoplist_is_valid_cue_and_result(build):
    index = build(["ibu dan anak", "yang kopi panas", "yang teh"] * 5, language="id", inflections="none")
    assert index.find(["anak"], method="ets")[0].word == "ibu"
    assert index.find("yang ibu", method="ets")[0].word == "anak"
