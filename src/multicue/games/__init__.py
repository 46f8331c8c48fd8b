"""Word games, built on the public methods of a model: Codenames, and splitting words into named groups."""

from multicue.games.clue_rules import ClueRules
from multicue.games.codenames import Clue, ClueResult, Guess, GuessResult, find_clues, guess_words
from multicue.games.grouping import Group, GroupResult, group_words

__all__ = [
    "Clue",
    "ClueResult",
    "ClueRules",
    "Group",
    "GroupResult",
    "Guess",
    "GuessResult",
    "find_clues",
    "group_words",
    "guess_words",
]
