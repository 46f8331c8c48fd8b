"""Tests spelling patterns in queries with and without cues."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue import UnknownCuesError
from tests.helpers.interfaces import get_words
from tests.reference.filters import matches_pattern

TERMS = ["new york", "network", "rock'n'roll", "tract", "trait", "café", "किताब", "कबाब", "listen", "silent", "enlist",
         "tinsel", "little", "spasm", "spine", "sport", "a", "ab", "b2b", "shit", "cat", "cats"]  # fmt: skip


@pytest.fixture(scope="module")
def term_index(build, tmp_path_factory):
    """Return an index of TERMS, whose frequencies decrease in list order."""
    phrases_path = tmp_path_factory.mktemp("phrases") / "phrases.txt"
    phrases_path.write_text("new york\n")
    return build([term for rank, term in enumerate(TERMS) for _ in range(len(TERMS) - rank)], phrases=phrases_path)


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("???????", ["new york", "network"]),
        ("newyork", ["new york"]),
        ("??? ????", ["new york"]),
        ("????????", []),
        ("ROCKN*", ["rock'n'roll"]),
        ("tra#t", ["tract"]),
        ("tra@t", ["trait"]),
        ("caf@", ["café"]),
        ("tr._t", ["tract", "trait"]),
        ("sp[ai]*", ["spasm", "spine"]),
        ("sp[^a-i]*", ["sport"]),
        ("[किब]*ब", ["किताब", "कबाब"]),
        ("sp???,-ei", ["spasm", "sport"]),
        ("+abt", ["a", "ab"]),
        ("//inlets", ["listen", "silent", "enlist", "tinsel"]),
        ("?????,*i*,*e", ["spine"]),
        ("s*t", ["silent", "sport"]),
        ("cat*", ["cat"]),
    ],
)
def test_pattern_without_cues_ranks_by_frequency(term_index, pattern, expected):
    assert get_words(term_index.find(pattern=pattern)) == expected


PATTERN_ELEMENTS = [*"aeinstw2é 'कब*?._#@", "*", "*", "[ae]", "[^st]", "[a-n]", "[कि]"]
subpatterns = st.lists(st.sampled_from(PATTERN_ELEMENTS), min_size=1, max_size=7).map("".join).map(str.strip).filter(
    bool
) | st.builds(str.__add__, st.sampled_from(["//", "-", "+"]), st.text("abct", min_size=1, max_size=4))


@settings(max_examples=400)
@given(st.lists(subpatterns, min_size=1, max_size=2).map(",".join))
def test_matcher_agrees_with_regular_expressions(term_index, pattern):
    suggestions = term_index.find(k=99, pattern=pattern, one_per_lemma=False, offensive=True)
    assert get_words(suggestions) == [term for term in TERMS if matches_pattern(term, pattern)]


def test_unknown_cue_differs_from_no_cue(term_index):
    with pytest.raises(UnknownCuesError):
        term_index.find(["zzz"], pattern="c*")
    assert get_words(term_index.find({"café": -1}, pattern="c*")) == ["cat"]


def test_frequency_ranking_is_explained_by_prior(term_index):
    [(word, score)] = term_index.find(k=1, pattern="c*")
    assert term_index.explain([], word, pattern="c*")[1:4] == (pytest.approx(score), pytest.approx(score), ())


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("S", ["silent", "spasm", "spine", "sport"]),
        ("cat", ["cat", "cats"]),
        (" new  ", ["new york"]),
        ("", TERMS[:10]),
        *(
            (prefix, [])
            for prefix in ("?", "*", "[", "]", "#", "s,", "-a", "+a", "//tac", "^", "!", "\0", "\udce9", "s" * 999)
        ),
    ],
)
def test_completions_are_literal_inoffensive_and_sorted_by_frequency(term_index, prefix, expected):
    assert term_index.complete(prefix) == expected


def test_offensive_completions_are_returned_on_request(term_index):
    assert term_index.complete("sh", offensive=True) == ["shit"]


def test_selective_pattern_raises_confidence(english):
    top_suggestions = [english.find(["islands", "group"], pattern=pattern)[0] for pattern in ("*", "a*", "arc????????")]
    assert [suggestion.word for suggestion in top_suggestions[1:]] == ["archipelago"] * 2
    assert top_suggestions[0].confidence == pytest.approx(english.find(["islands", "group"])[0].confidence, rel=0.03)
    assert 0.3 < top_suggestions[1].confidence < top_suggestions[2].confidence <= 1
    assert top_suggestions[2].confidence > 0.95
