"""End-to-end tests of each clause kind, from the query text to the suggestions."""

import pytest

import multicue
from multicue import ArgumentError
from multicue.lexicon.patterns import MAX_PATTERN_PARTS
from multicue.protocol.messages import parse_query_string
from multicue.query.constraints import MAX_CONSTRAINTS
from tests.helpers.interfaces import assert_interfaces_agree, get_words


def get_labels(model, text, **options):
    return [clause.label for clause in model.read(text, **options).clauses]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("another word for big that doesn't start with l", ["another word for big", "does not start with l"]),
        ("happy, doesn't end in y, no e in it", ["happy", "does not end with y", "does not contain e"]),
        ("big, doesn't start with l or end in e", ["big", "does not start with l", "does not end with e"]),
        ("big, starts with b and not a noun", ["big", "starts with b", "not a noun"]),
        ("big, 4-6 letters", ["big", "4 to 6 letters"]),
        ("big, under 6 letters", ["big", "at most 5 letters"]),
        ("big, 4 or 5 letters", ["big", "4 or 5 letters"]),
        ("big, 6 letters or fewer 2 syllables or fewer", ["big", "at most 6 letters", "1 or 2 syllables"]),
        ("rhymes with day, at most 3 syllables", ["rhymes with day", "at most 3 syllables"]),
        (
            "synonym for hit starts with b 6 letters a verb",
            ["another word for hit", "starts with b", "6 letters", "a verb"],
        ),
        ("to scold 6 letters a verb", ["to scold", "6 letters", "a verb"]),
        ("a verb, to scold", ["a verb", "to scold"]),
        ("rymes with cat", ["rymes corrected to rhymes", "rhymes with cat"]),
        ("fruit, 6 leters", ["leters corrected to letters", "fruit", "6 letters"]),
        ("anagram of listen", ["anagram of listen"]),
        ("//listen", ["anagram of listen"]),
        ("a yellow fruit, ban???", ["a yellow fruit", "matches ban???"]),
        ("tra#t", ["matches tra#t"]),
        ("b…d", ["matches b???d"]),
        ("male duck // five letters // ends w/ e", ["male duck", "5 letters", "ends with e"]),
        ("a sport where the fifth letter is e", ["a sport", "letter 5 is e"]),
        ("what's a homophone for flour", ["sounds like flour"]),
        (" .", []),
        ("love rhymes", ["rhymes with love"]),
        ("rhymes with hold me", ["rhymes with hold me"]),
        ("rhymes with 8", ["rhymes with 8"]),
        ("a fruit, has an o at the start", ["a fruit", "starts with o"]),
        ("**the young of a sheep**", ["the young of a sheep"]),
        ("what does café mean", ["definition of cafe"]),
    ],
)
def test_clause_labels(english, text, expected):
    assert get_labels(english, text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plural of cactus", "cacti"),
        ("past tense of bring", "brought"),
        ("past participle of swim", "swum"),
        ("the ing form of die", "dying"),
        ("comparative of good", "better"),
        ("superlative of happy", "happiest"),
        ("opposite of bought", "sold"),
        ("opposite of hotter", "colder"),
        ("capital of France", "paris"),
        ("a shape with 6 sides", "hexagon"),
        ("a pursen who studys earthquaks", "seismologist"),
        ("what does defenestrat mean", "defenestrate"),
        ("a yellow fruit, ban???", "banana"),
    ],
)
def test_first_suggestion(english, text, expected):
    suggestions = english.find(text)
    assert (suggestions[0].word, suggestions.unknown) == (expected, ())


@pytest.mark.parametrize(
    ("query", "options", "included_words", "excluded_words"),
    [
        ("another word for big, 4-6 letters", {}, "huge vast", "considerable"),
        ("opposite of kind and gentle", {}, "unkind", "tender mild"),
        ("opposite of brave", {}, "cowardly", "courage courageous"),
        ("opposite of generous", {}, "stingy", "altruistic"),
        ("opposite of love", {}, "hate", "fondness"),
        ("rhymes with dog", {}, "frog hog jog", ""),
        ("rhymes with 10", {}, "pen", "hero"),
        ("acomodate guest", {"correct": True}, "", "accomodate"),
        ("", {"pattern": "gr[ae]y"}, "gray grey", ""),
        ("", {"pattern": "t?re"}, "tire tyre", ""),
        ("", {"pattern": "cent??"}, "center centre", ""),
        ("", {"pattern": "b…d"}, "brand", "bad"),
        ("", {"pattern": "//trac?"}, "trace track", ""),
        ("", {"pattern": "occ???d"}, "", "occured"),
    ],
)
def test_included_and_excluded_words(english, query, options, included_words, excluded_words):
    words = set(get_words(english.find(query, 40, **options)))
    assert words >= set(included_words.split())
    assert words.isdisjoint(excluded_words.split())


def test_correction_uses_other_words(english):
    assert english.read("a baby elefant").corrected == {"elefant": "elephant"}
    assert english.read("acomodate guest").corrected == {"acomodate": "accommodate"}


def test_misspelling_is_corrected_in_every_key(english):
    reading = english.read({"choclate cake": 1, "hot choclate": 1}, correct=True)
    assert (reading.cues, reading.unknown) == (english.read({"chocolate cake": 1, "hot chocolate": 1}).cues, ())


def test_curly_quotes_equal_straight_quotes(english):
    assert (
        english.read("“hot dog” mustard").cues == english.read('"hot dog" mustard').cues == {"hot dog": 1, "mustard": 1}
    )


def test_two_relations_are_both_kept(english):
    assert (
        str(english.read({"opposite of hot": 1, "another word for big": 1})) == "opposite of hot; another word for big"
    )


def test_repeated_cues_parameter_is_not_parsed(english):
    request = parse_query_string([("cues", "not guilty"), ("cues", "jury"), ("like", "court")])
    reading = english.read(request.cues, **request.options)
    assert (list(reading.cues), reading.relation) == (["not guilty", "jury", "court"], None)


def test_index_and_ensemble_list_only_antonyms(build, english):
    index = build(["hot warm tea", "hot warm sun", "cold ice"] * 5)
    assert get_words(index.find("opposite of hot")) == ["cold"]
    words = get_words(multicue.Ensemble([index, english]).find("opposite of hot"))
    assert (words[0], "warm" in words) == ("cold", False)


@pytest.mark.parametrize(
    ("text", "unparsed_text"),
    [
        ("big, starts with b or has 4 letters", "starts with b or has 4 letters"),
        ("big, starts with", "starts with"),
        ("big, first letter is", "first letter is"),
        ("big, third letter is", "third letter is"),
        ("big, has a silent letter", "has a silent letter"),
        ("big, more vowels than consonants", "more vowels than consonants"),
        ("big, doesn't sound like large", "doesn't sound like large"),
    ],
)
def test_unsupported_constraint_is_reported_and_not_applied(english, text, unparsed_text):
    suggestions = english.find(text)
    assert [clause.text for clause in suggestions.reading.clauses if clause.status == "not_understood"] == [
        unparsed_text
    ]
    assert suggestions == english.find("big")


@pytest.mark.parametrize(
    ("text", "index", "remaining_query"),
    [
        ("opposite of timid, starts with b", 1, "opposite of timid"),
        ("opposite of timid, starts with b", 0, "starts with b"),
        ("a group of ilands, 11 letters", 2, "a group of ilands"),
    ],
)
def test_ignore_clauses_is_identical_in_all_interfaces(english, text, index, remaining_query):
    assert assert_interfaces_agree(english, text, ignore_clauses=[index]) == english.find(remaining_query)


def test_each_correction_is_ignored_separately(english):
    reading = english.read("a pursen who studys earthquaks", ignore_clauses=[1])
    assert (list(reading.corrected), reading.unknown) == (["pursen", "earthquaks"], ("studys",))


def test_ensemble_ignores_clause(english, model):
    ensemble = multicue.Ensemble([english, model])
    assert ensemble.find("dark beans, starts with m", ignore_clauses=[1]) == ensemble.find("dark beans")


def test_clause_index_out_of_range_is_rejected(english):
    with pytest.raises(ArgumentError, match=r"ignore_clauses must contain indexes below 2.* not 2"):
        english.find("big, 4 letters", ignore_clauses=[2])


def test_option_overrides_clause_and_its_label(english):
    suggestions = english.find("rhymes with day, 2 syllables", syllables=3)
    clause = suggestions.reading.clauses[1]
    assert (clause.status, clause.label, clause.text) == ("overridden", "3 syllables", "2 syllables")
    assert suggestions == english.find("rhymes with day, 3 syllables")


def test_inflection_option_equals_typed_inflection(english):
    suggestions = assert_interfaces_agree(english, "a baby goose", inflection="plural")
    assert suggestions[0].word == "goslings"
    assert suggestions == english.find("a baby goose, plural")


def test_filters_apply_to_inflected_form(english):
    assert english.find("a small rodent, 4 letters", inflection="plural", pattern="m*")[0].word == "mice"


def test_prefer_reorders_without_filtering(english):
    baseline_words = get_words(english.find(k=200, pattern="e?h??????"))
    reordered_words = get_words(assert_interfaces_agree(english, "", 200, pattern="e?h??????", prefer=["ephemeral"]))
    assert sorted(reordered_words) == sorted(baseline_words)
    assert reordered_words != baseline_words


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("big" + ", no e" * (MAX_CONSTRAINTS + 1), {}, f"at most {MAX_CONSTRAINTS} constraints"),
        (
            "big",
            {"pattern": ",".join("?" * count + "*" for count in range(MAX_PATTERN_PARTS + 1))},
            f"at most {MAX_PATTERN_PARTS}",
        ),
        ("", {"pattern": "c _ t"}, "space"),
        ("sounds like cat, sounds like dog", {}, "one sound clause"),
    ],
)
def test_invalid_constraints_are_rejected(english, text, options, message):
    with pytest.raises(ArgumentError, match=message):
        english.find(text, **options)
