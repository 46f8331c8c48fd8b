"""Tests of parsing questions, inline constraints and misspellings."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue import MulticueError


@pytest.fixture(scope="module")
def format_reading(english):
    return lambda query: str(english.read(query)._replace(unknown=()))


def parse_table(table):
    return [tuple(map(str.strip, line.split("|"))) for line in table.strip().splitlines()]


QUESTIONS = """
opposite of hot                                          | opposite of hot
What's the opposite of generous?                         | opposite of generous
"the opposite of generous"                               | opposite of generous
a word that means the opposite of being brave            | opposite of brave
antonym for deep                                         | opposite of deep
opposite deep                                            | opposite of deep
deep antonym                                             | opposite of deep
not happy                                                | opposite of happy
not guilty                                               | opposite of guilty
not very happy                                           | opposite of happy
another word for big                                     | another word for big
What is another word for “big”?                          | another word for big
synonyms of the word happy                               | another word for happy
happy synonyms                                           | another word for happy
a fancier way to say tired                               | another word for tired
why is it so hot???                                      | description "why is it so hot"
words like tired                                         | another word for tired
word for a baby cat                                      | description "a baby cat"
what's the word for when you can't sleep                 | description "when you can't sleep"
I'm looking for a word that means extremely happy        | description "extremely happy"
what do you call it when the sun goes behind the moon    | description "when the sun goes behind the moon"
what do you call a person who studies rocks?             | description "a person who studies rocks"
what is the thing at the end of a shoelace called        | description "the thing at the end of a shoelace"
what's it called when you forget a word                  | description "when you forget a word"
a group of lions is called a ____                        | description "a group of lions"
name of the thing on a shoelace                          | description "the thing on a shoelace"
a verb meaning to walk slowly                            | description "to walk slowly"; pos verb
what's the term for a word that reads the same backwards | description "a word that reads the same backwards"
how would you describe a person who is always late       | description "a person who is always late"
what is the medical term for a nosebleed                 | another word for nosebleed; unsupported "medical"
latin phrase for a small mistake | description "latin phrase for a small mistake"; unsupported "latin"
an idiom for something very easy                         | description "something very easy"; pattern * *
a saying for when it rains hard                          | description "when it rains hard"; pattern * *
similar to envy                                          | another word for envy
a better word for very tired                             | description "very tired"
the opposite of being on a high horse                    | description "not on a high horse"
a *very* big dog                                         | description "a very big dog"
to walk slowly (verb)                                    | description "to walk slowly"; pos verb
"""
CONSTRAINTS = """
sadness that starts with m                               | cues sadness; pattern m*
sadness, starts with an M                                | cues sadness; pattern m*
sadness starting with "mel"                              | cues sadness; pattern mel*
a word for sad that starts with mel and has 10 letters   | another word for sad; pattern mel*; pattern ??????????
a word that starts with a and means sad                  | another word for sad; pattern a*
starts with m, means sad                                 | another word for sad; pattern m*
words that start with un                                 | pattern un*
a word that begins with over meaning too big             | description "too big"; pattern over*
obsession with fire, ends in -mania                      | description "obsession with fire"; pattern *mania
fear of spiders ending in phobia                         | description "fear of spiders"; pattern *phobia
a kind of cake, I think it starts with a p or a b        | description "a kind of cake"; pattern [pb]*
a bird, first letter is p, last letter n                 | description "a bird"; pattern p*; pattern *n
an animal with a z in it                                 | description "an animal"; pattern *z*
a metal, contains "ung"                                  | description "a metal"; pattern *ung*
a fruit with 6 letters                                   | description "a fruit"; pattern ??????
a 6-letter fruit                                         | description "a fruit"; pattern ??????
six letter word for happy                                | another word for happy; pattern ??????
yellow fruit 6 letters                                   | description "yellow fruit"; pattern ??????
yellow fruit (6)                                         | description "yellow fruit"; pattern ??????
huge city (3,4)                                          | description "huge city"; pattern ??? ????
coffee m?ch?                                             | cues coffee; pattern m?ch?
a p-word meaning careful with money                      | description "careful with money"; pattern p*
second letter is a, 5 letters, fruit                     | cues fruit; pattern ?a*; pattern ?????
6 or 7 letters, a tool                                   | description "a tool"; 6 or 7 letters
a bird, about 8 letters                                  | description "a bird"; 7 to 9 letters
the study of birds, -ology                               | description "the study of birds"; pattern *ology
mis- something, hatred of women                          | description "hatred of women"; pattern mis*
It means to rot very slowly. Starts with a D.            | description "to rot very slowly"; pattern d*
what does ferrule mean?                                  | pattern ferrule
sounds kind of like "serendipity" but means calm         | another word for calm; sounds like serendipity
starts with m, ???ch?, coffee                            | cues coffee; pattern m*; pattern ???ch?
ſix letters, fruit                                       | cues fruit; pattern ??????
a town of 12,000 (5 letters) by a river                  | description "a town of 12,000, by a river"; pattern ?????
c_t animal                                               | cues animal; pattern c_t
five-letter adjectives that start with q                 | pattern ?????; pos adjective; pattern q*
sad, it's an adjective and it starts with m I think      | cues sad; pos adjective; pattern m*
sadness, four syllables                                  | cues sadness; syllables 4
a three syllable word for happy                          | another word for happy; syllables 3
give up a throne, sounds like abdomen                    | description "give up a throne"; sounds like abdomen
sounds like jirraf                                       | sounds like jirraf
a word for tardy that rhymes with gate                   | another word for tardy; rhymes with gate
words that rhyme with cat and start with b               | rhymes with cat; pattern b*
"""
PLAIN_DESCRIPTIONS = """
not able to be seen
the opposite side of a coin
a word that means the opposite of another word
a word that describes a noun
a word that modifies a verb
means of getting around
a marriage that ends in divorce
a game that ends in a draw
a dinner that starts with soup
a race that begins with a gun
a food that contains iron
a drink with ice in it
an alphabet with 26 letters
a three-letter code for an airport
two letters that make one sound
a japanese poem with 17 syllables
a metrical foot of two syllables
a bird that sounds like laughter
an instrument that sounds like a flute
a word that sounds like what it means
a word that rhymes with another
a ___ of lions
a name in snake_case style
"""


@pytest.mark.parametrize(("query_text", "expected"), parse_table(QUESTIONS) + parse_table(CONSTRAINTS))
def test_question_and_constraint_words_are_not_cues(format_reading, query_text, expected):
    assert format_reading(query_text) == expected


@pytest.mark.parametrize("query_text", PLAIN_DESCRIPTIONS.strip().splitlines())
def test_constraint_wording_inside_description_is_not_parsed(format_reading, query_text):
    assert format_reading(query_text) == f'description "{query_text}"'


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("bee sweet hive", "cues bee, sweet, hive"),
        ("up, down, in, out", "cues up, down, in, out"),
        ("dark, ice cream, cone", "cues dark, ice cream, cone"),
        ('"ice cream" banana', "cues ice cream, banana"),
        ("upper higher down than", "cues upper, higher, down, than"),
        ("tall african animal", 'description "tall african animal"'),
        ("chocolate coffee", "cues chocolate, coffee"),
        ("easily broken", 'description "easily broken"'),
        ("dark coffee beans Arabia", "cues dark, coffee:0.5, beans:0.5, coffee bean:0.5, arabia"),
        ({"opposite of hot": 1, "chilly": 1, "icy": -1}, "opposite of hot; cues chilly; not icy"),
        ("ice cream banana", "cues ice:0.5, cream:0.5, ice cream:0.5, banana"),
        (["the young of a sheep", "opposite of hot"], "cues young, sheep, opposite, hot"),
        ({"a room where people work": 1, "studio": -1}, 'description "a room where people work"; not studio'),
    ],
)
def test_keywords_are_distinguished_from_sentences(format_reading, query, expected):
    assert format_reading(query) == expected


def test_literal_disables_grammar(english):
    reading = english.read("opposite of hot, starts with c", literal=True)
    assert (reading.relation, reading.constraints) == (None, ())
    assert {"opposite", "hot", "starts"} <= reading.cues.keys()


def test_typed_pattern_combines_with_pattern_option(english):
    assert english.find("coffee chocolate, 5 letters", pattern="m*") == english.find(
        ["coffee", "chocolate"], pattern="m????"
    )


MISSPELLINGS = """ilands islands choclate chocolate beutiful beautiful oposite opposite freind friend
sychology psychology nesessary necessary rythm rhythm libary library animl animal peopel people wepon weapon
instrament instrument exersize exercise fotograph photograph
restarant restaurant hipopotamus hippopotamus docter doctor happyness happiness finaly finally""".split()  # noqa: SIM905


def test_unambiguous_misspelling_is_corrected(english):
    pairs = dict(zip(MISSPELLINGS[::2], MISSPELLINGS[1::2], strict=True))
    expected_corrections = {query_text: word for query_text, word in pairs.items() if query_text not in english}
    assert len(expected_corrections) > 12
    assert {
        query_text: english.read(f"a {query_text}").corrected.get(query_text) for query_text in expected_corrections
    } == expected_corrections


def test_correction_equals_correct_spelling_and_can_be_disabled(english):
    suggestions = english.find("a group of Ilands")
    assert (suggestions, suggestions.corrected, suggestions.unknown) == (
        english.find("a group of islands"),
        {"ilands": "islands"},
        (),
    )
    uncorrected_suggestions = english.find("a group of ilands", correct=False)
    assert (uncorrected_suggestions.corrected, uncorrected_suggestions.unknown) == ({}, ("ilands",))


def test_list_is_corrected_only_on_request(english):
    assert english.find(["group", "ilands"]).unknown == ("ilands",)
    assert english.find(["group", "ilands"], correct=True) == english.find(["group", "islands"])


@pytest.mark.parametrize(
    "query_text", ["zzxq", "bxll", "qwrtpx", "h2so9", "shitt", "fagggot", "jokey", "dangly", "trippy"]
)
def test_ambiguous_or_offensive_correction_is_skipped(english, query_text):
    assert english.read(f"a big {query_text}").corrected == {}
    assert not [
        correction
        for correction in english.did_you_mean(query_text, 99)
        if "offensive" in english.entry(correction).labels
    ]


def test_english_word_missing_from_corpus_is_not_corrected(model):
    assert model.did_you_mean("coat") == ["boat"]
    assert model.read("river coat").unknown == ("coat",)


TOKENS = [
    *set(" ".join([QUESTIONS, CONSTRAINTS, PLAIN_DESCRIPTIONS]).split()),
    "",
    '"',
    "(",
    ",",
    "-",
    "İ",
    "ſix",
    "\udce9",
    "٣",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(sorted(TOKENS)), max_size=9).map(" ".join))
def test_random_phrases_return_suggestions_or_multicue_error(format_reading, model, text):
    assert format_reading(text)
    try:
        model.find(text)
    except MulticueError as error:
        assert re.search("cue|cannot tell how", str(error))  # noqa: PT017
