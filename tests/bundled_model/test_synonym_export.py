import pytest

import multicue
from multicue import ArgumentError, OutputError

SENTENCES = [
    "The physician treated the patient.",
    "Encrypt the message with the key, and decrypt it with the key.",
    "Encode the bytes, and decode the bytes.",
    "Remove the file from the directory.",
    "The large buffer is faster than the small buffer.",
    "The wife met the husband on Monday and on Tuesday.",
]


@pytest.fixture(scope="module")
def index(build):
    return build(SENTENCES * 5)


@pytest.fixture
def output_path(tmp_path):
    return tmp_path / "synonyms.txt"


def test_rules_expand_query_terms_to_words_of_the_corpus(index, output_path):
    synonyms = multicue.export_synonyms(index.path, output_path)
    assert (synonyms["doctor"], synonyms["delete"], synonyms["big"]) == (["physician"], ["remove"], ["large"])
    assert all(index.count(target) >= 5 for targets in synonyms.values() for target in targets)
    header, *rules = output_path.read_text("utf-8").splitlines()
    assert header.startswith("# ")
    assert "doctor => doctor, physician" in rules
    assert len(rules) == len(synonyms)


def test_antonyms_and_related_non_synonyms_are_omitted(index, output_path):
    synonyms = multicue.export_synonyms(index, output_path)
    for first_word, second_word in [
        ("encrypt", "decrypt"), ("encode", "decode"), ("large", "small"), ("monday", "tuesday"), ("wife", "husband"),
        ("woman", "wife"), ("physician", "patient"),
    ]:  # fmt: skip
        assert second_word not in synonyms.get(first_word, [])
        assert first_word not in synonyms.get(second_word, [])


def test_min_count_limits_the_targets(index, output_path):
    assert "doctor" in multicue.export_synonyms(index, output_path, min_count=5)
    assert "doctor" not in multicue.export_synonyms(index, output_path, min_count=6)


def test_corpus_contexts_select_the_sense(build, output_path):
    movie_sense_index = build(["The film has a famous actor, a director and a sequel."] * 5)
    layer_sense_index = build(["A thin film of oily residue coats the transparent plastic layer."] * 5)
    assert multicue.export_synonyms(movie_sense_index, output_path)["movie"] == ["film"]
    assert "movie" not in multicue.export_synonyms(layer_sense_index, output_path)


def test_offensive_words_are_neither_sources_nor_targets(build, english, output_path):
    index = build(
        ["shit", "crap", "feces", "excrement", "bullshit", "nonsense", "prostitute", "whore", "physician"] * 5
    )
    synonyms = multicue.export_synonyms(index, output_path)
    terms = {*synonyms, *(target for targets in synonyms.values() for target in targets)}
    assert "physician" in terms
    assert not any("offensive" in english.entry(term).labels for term in terms)


@pytest.mark.parametrize("options", [{"resources": ["bigram"]}, {"keep_case": True}, {"tokens": "technical"}])
def test_other_index_settings_are_supported(build, output_path, options):
    assert multicue.export_synonyms(build(["Physician treats patient."] * 5, **options), output_path)["doctor"] == [
        "physician"
    ]


def test_only_an_unedited_export_is_replaced_without_force(index, output_path):
    multicue.export_synonyms(index, output_path)
    multicue.export_synonyms(index, output_path, min_count=1)
    for text in (output_path.read_text("utf-8") + "tv, television\n", "# My synonyms\ntv, television\n"):
        output_path.write_text(text, "utf-8")
        with pytest.raises(OutputError, match="is not an unedited synonym export"):
            multicue.export_synonyms(index, output_path)
        assert output_path.read_text("utf-8") == text
    multicue.export_synonyms(index, output_path, force=True)
    assert "doctor =>" in output_path.read_text("utf-8")
    with pytest.raises(OutputError, match="is also an input"):
        multicue.export_synonyms(index, index.path, force=True)


def test_invalid_inputs_are_rejected(build, index, english, output_path):
    with pytest.raises(ArgumentError, match="must be 'en' to export synonyms, not 'fr'"):
        multicue.export_synonyms(build(["Le chat dort."], language="fr"), output_path)
    with pytest.raises(ArgumentError, match="index must be an Index or its path"):
        multicue.export_synonyms(english, output_path)
    with pytest.raises(ArgumentError, match="min_count must be at least 1, not 0"):
        multicue.export_synonyms(index, output_path, min_count=0)
    assert not output_path.exists()


def test_command_writes_the_same_rules_as_the_function(cli, index, output_path):
    rule_count = len(multicue.export_synonyms(index, output_path, min_count=1))
    actual = cli("export", "-i", index.path, "--format", "solr-synonyms", "--min-count", 1, "-o", "-")
    assert actual == (0, output_path.read_text("utf-8"), f"wrote {rule_count} rules to -\n")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--format", "solr-synonyms", "--resource", "window"], "--resource does not apply"),
        (["--format", "solr-synonyms", "--measure", "pmi"], "--measure does not apply"),
        (["--min-count", "2"], "--min-count applies only"),
    ],
)
def test_command_rejects_flags_of_the_other_format(cli, index, output_path, flags, message):
    status, _, stderr = cli("export", "-i", index.path, "-o", output_path, *flags)
    assert status == 2
    assert message in stderr
