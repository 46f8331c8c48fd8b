import json

import pytest

from multicue import ArgumentError, UnknownCuesError
from multicue.games import ClueRules, find_clues, group_words, guess_words

TEAM = ["apple", "lemon", "piano", "shark", "whale", "moon", "knight", "berlin", "ice cream"]
OPPONENTS = ["train", "guitar", "bank", "doctor", "nurse", "glass", "spider", "rome"]
BYSTANDERS = ["chair", "ghost", "pirate", "ruler", "fan", "hotel", "pencil"]
GROUPS = [
    {"oak", "elm", "maple", "birch"},
    {"trout", "cod", "salmon", "carp"},
    {"red", "blue", "green", "yellow"},
    {"violin", "flute", "cello", "trumpet"},
]
WORDS = sorted(set().union(*GROUPS))


def find_clue_words(*word_lists, **options):
    return [clue.word for clue in find_clues(*word_lists, k=20, **options).clues]


def test_full_board_clues_are_legal_and_guesses_match_intended_words(english):
    words = [*TEAM, *OPPONENTS, *BYSTANDERS, "elephant"]
    clues, unknown_words, corrections = find_clues(TEAM, OPPONENTS, BYSTANDERS, ["elephant"], k=5)
    assert (len(clues), unknown_words, corrections) == (5, (), {})
    assert clues[0].count >= 2
    assert [clue.score for clue in clues] == sorted((clue.score for clue in clues), reverse=True)
    for clue in clues:
        assert ClueRules(words, english).is_legal(clue.word)
        assert set(clue.intended) <= set(TEAM)
        assert tuple(guess.word for guess in guess_words(clue.word, words, clue.count).guesses) == clue.intended


@pytest.mark.parametrize("role", ["opponents", "bystanders", "assassins"])
def test_clue_avoids_each_other_role(role):
    team = ["apple", "pear"]
    assert "fruit" in find_clue_words(team)[:3]
    assert "fruit" not in find_clue_words(team, **{role: ["banana", "mango", "grape"]})[:3]


def test_assassin_is_avoided_more_than_a_bystander():
    team = ["whale", "shark", "crab"]
    [bystander_clue], [assassin_clue] = (
        find_clues(team, **{role: ["octopus"]}).clues for role in ("bystanders", "assassins")
    )
    assert assassin_clue.score < bystander_clue.score


def test_count_omits_unrelated_team_words_on_an_otherwise_empty_board():
    [clue] = find_clues(["apple", "pear", "parliament"]).clues
    assert sorted(clue.intended) == ["apple", "pear"]


def test_excluded_clues_and_their_inflections_are_not_repeated():
    assert not {"fruit", "fruits"} & set(find_clue_words(["apple", "pear"], exclude=["Fruits"]))


@pytest.mark.parametrize(
    ("board_word", "clue"),
    [
        ("Horse", "HORSE"), ("horse", "horses"), ("mouse", "mice"), ("mice", "mouse"), ("break", "broken"),
        ("horseshoe", "horse"), ("horseshoe", "shoes"), ("horseshoe", "unhorsed"), ("horseshoe", "snowshoe"),
        ("snow", "snowman"), ("ice cream", "creamy"), ("ice-cream", "iceberg"), ("ox", "oxtail"), ("ox", "oxen"),
        ("happy", "happiness"), ("science", "scientist"), ("baker", "baking"), ("gray", "grey"), ("colour", "color"),
        ("café", "cafe"), ("zzxq", "zzxqs"), ("horse", "rocking chair"), ("horse", "4x4"), ("horse", ""),
    ],
)  # fmt: skip
def test_forms_parts_and_compounds_are_illegal(english, board_word, clue):
    assert not ClueRules([board_word], english).is_legal(clue)


@pytest.mark.parametrize(("board_word", "clue"), [("horse", "pony"), ("ox", "toxic"), ("x-ray", "xylophone")])
def test_other_words_are_legal(english, board_word, clue):
    assert ClueRules([board_word], english).is_legal(clue)


def test_rule_applies_to_the_words_of_every_role():
    assert "fruit" not in find_clue_words(["apple", "pear"], bystanders=["fruitless"])


def test_clues_follow_the_content_policy(english):
    assert not any("offensive" in english.entry(word).labels for word in find_clue_words(["swear", "curse", "poop"]))
    assert not {"ape", "monkey", "savage"} & set(find_clue_words(["africa", "man", "banana"]))


def test_unknown_team_word_is_reported_and_never_intended():
    clues, unknown_words, corrections = find_clues(["Jupitor", "saturn", "zzxq"], k=5)
    assert (unknown_words, corrections) == (("zzxq",), {"Jupitor": "jupiter"})
    assert sorted(clues[0].intended) == ["Jupitor", "saturn"]
    assert not any("zzxq" in clue.intended for clue in clues)
    with pytest.raises(UnknownCuesError, match="zzxq"):
        find_clues(["zzxq"], ["apple"])


def test_misspelled_assassin_is_avoided():
    team = ["zebra", "giraffe", "lion"]
    result = find_clues(team, assassins=["elefant"], k=3)
    assert result.unknown == ("elefant",)
    assert result.clues[0].score <= find_clues(team, assassins=["elephant"]).clues[0].score
    assert result.clues[0].score < find_clues(team, assassins=["zzxq"]).clues[0].score


def test_guesses_rank_every_word_including_phrases_and_unknown_words():
    guesses, unknown_words, _ = guess_words("ocean", ["pencil", "zzxq", "angry shark", "whale"])
    assert {guess.word for guess in guesses[:2]} == {"angry shark", "whale"}
    assert sum(guess.probability for guess in guesses) == pytest.approx(1)
    assert unknown_words == ("zzxq",)
    with pytest.raises(UnknownCuesError, match="zzxq"):
        guess_words("zzxq", ["whale"])


def test_groups_are_recovered_and_named_in_any_order():
    groups = group_words(WORDS).groups
    names = {frozenset(group.words): group.name for group in groups}
    assert names.keys() == set(map(frozenset, GROUPS))
    assert names[frozenset(GROUPS[1])] == "fish"
    assert len(set(names.values()) - set(WORDS)) == 4
    assert [group._replace(words=group.words[::-1]) for group in group_words(WORDS[::-1]).groups] == groups


def test_group_of_unknown_words_has_no_name():
    groups, unknown_words, _ = group_words(["zzxq", "trout", "qqzx", "salmon"], 2)
    assert {group.words: group.name for group in groups}[("zzxq", "qqzx")] is None
    assert unknown_words == ("zzxq", "qqzx")


@pytest.mark.parametrize(
    ("function", "arguments", "options", "message"),
    [
        (find_clues, [[]], {}, "team must have at least 1 word, not 0"),
        (find_clues, ["apple"], {}, "team must be a list of str"),
        (find_clues, [["apple"], ["Apple "]], {}, "'Apple' repeats 'apple'"),
        (find_clues, [["apple", "?!"]], {}, "must contain a letter or a digit"),
        (find_clues, [["a" * 65]], {}, "at most 64 characters, not 65"),
        (find_clues, [["apple"] * 40, ["pear"] * 40], {}, "at most 64 words, not 80"),
        (find_clues, [["apple"]], {"k": 21}, "k must be from 1 to 20, not 21"),
        (find_clues, [["apple"]], {"model": "english"}, "model must be a Model or an Index"),
        (guess_words, ["fruit", ["apple"], 2], {}, "count must be from 1 to 1, not 2"),
        (guess_words, ["Apple", ["apple", "pear"]], {}, "clue must not be one of words"),
        (group_words, [WORDS[:7]], {}, "multiple of size 4, not 7"),
        (group_words, [WORDS, 1], {}, "size must be from 2 to 64, not 1"),
        (group_words, [WORDS * 5], {}, "at most 64 entries"),
    ],
)
def test_invalid_arguments_are_rejected(function, arguments, options, message):
    with pytest.raises(ArgumentError, match=message):
        function(*arguments, **options)


def test_codenames_command_prints_clues(cli):
    arguments = ["codenames", "--team", "apple, pear,", "zzxq", "--opponents", "train", "--assassin", "ice age"]
    [clue] = find_clues(["apple", "pear", "zzxq"], ["train"], assassins=["ice age"]).clues
    status, stdout, stderr = cli(*arguments)
    assert (status, stdout) == (0, f"{clue.word}\t2\t{', '.join(clue.intended)}\n")
    assert "not in the vocabulary: 'zzxq'" in stderr
    expected = {"clues": [clue._asdict() | {"intended": list(clue.intended)}], "unknown": ["zzxq"], "corrected": {}}
    assert json.loads(cli(*arguments, "--json")[1]) == expected


def test_codenames_command_prints_guesses(cli):
    arguments = ["codenames", "--clue", "fruit", "--count", 1, "--board", "train\r\napple\r\n"]
    assert cli(*arguments)[1].startswith("apple\t")
    assert [guess["word"] for guess in json.loads(cli(*arguments, "--json")[1])["guesses"]] == ["apple"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "expected --team"),
        (["--clue", "fruit"], "expected --team"),
        (["--team", "apple", "--count", "2"], "--team (spymaster mode) and --count (guesser mode)"),
    ],
)
def test_codenames_command_rejects_incomplete_and_mixed_modes(cli, arguments, message):
    status, stdout, stderr = cli("codenames", *arguments)
    assert (status, stdout) == (2, "")
    assert message in stderr


def test_group_command_prints_groups(cli):
    arguments = ["group", "trout,oak", "--size", 2, "elm", "salmon"]
    groups = json.loads(cli(*arguments, "--json")[1])["groups"]
    assert sorted(group["words"] for group in groups) == [["oak", "elm"], ["trout", "salmon"]]
    assert cli(*arguments) == (0, "".join(f"{group['name']}\t{', '.join(group['words'])}\n" for group in groups), "")
