"""Find the word that a few cue words point to.

>>> import multicue
>>> multicue.find(["cottage", "swiss", "cheddar"], k=1)[0].word
'cheese'
"""

from multicue.api.loading import find, load
from multicue.api.model import Model
from multicue.api.words import Entry
from multicue.errors import (
    ArgumentError,
    ArgumentTypeError,
    ClosedError,
    FormatError,
    InputError,
    MissingExtraError,
    MulticueError,
    OutputError,
    UnknownCuesError,
)
from multicue.search._suggestions import Suggestion, Suggestions
from multicue.search.options import FindOptions, WordSet
from multicue.utils.version import __version__ as __version__
lazy from multicue.api.building import build, import_leipzig, merge
lazy from multicue.api.ensemble import Ensemble
lazy from multicue.api.glossary import build_glossary
lazy from multicue.api.index import Index
lazy from multicue.api.ngram_import import import_ngrams
lazy from multicue.api.synonyms import export_synonyms
lazy from multicue.evaluation import evaluate
lazy from multicue.methods import ETS, Fused, Leipzig
lazy from multicue.query.clauses import Clause
lazy from multicue.query.reading import Reading
lazy from multicue.search.explanation import Explanation

lazy from . import evaluation, games

__all__ = [
    "ETS",
    "ArgumentError",
    "ArgumentTypeError",
    "Clause",
    "ClosedError",
    "Ensemble",
    "Entry",
    "Explanation",
    "FindOptions",
    "FormatError",
    "Fused",
    "Index",
    "InputError",
    "Leipzig",
    "MissingExtraError",
    "Model",
    "MulticueError",
    "OutputError",
    "Reading",
    "Suggestion",
    "Suggestions",
    "UnknownCuesError",
    "WordSet",
    "build",
    "build_glossary",
    "evaluate",
    "evaluation",
    "export_synonyms",
    "find",
    "games",
    "import_leipzig",
    "import_ngrams",
    "load",
    "merge",
]
