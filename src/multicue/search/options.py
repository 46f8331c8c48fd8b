"""The declarations of the options of `find` and the other query methods.

Python, the flags, `--batch` and HTTP all check an option through its declaration in `FindOptions`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Annotated, Any, Literal, Protocol, TypedDict, get_args
lazy import csv
lazy from difflib import get_close_matches

from multicue.errors import ArgumentError, ArgumentTypeError
from multicue.utils.arguments import (
    check_boolean,
    check_choice,
    check_integer,
    check_string,
    check_strings,
    format_value,
)
lazy from multicue.methods import Method

type PartOfSpeech = Literal["noun", "verb", "adjective", "adverb"]
type MethodName = Literal["fused", "ets", "leipzig"]
type MethodArgument = Method | MethodName | None
type Inflection = Literal[
    "plural", "past", "past_participle", "present_participle", "third_person", "comparative", "superlative"
]
type Combine = Literal["sum", "min"]
type OnUnknown = Literal["raise", "empty"]

MAX_PATTERN_CHARS = 254
MAX_SOUND_CHARS = 64
MAX_SYLLABLES = 20
MAX_CACHED_LIST_WORDS = 64  # A longer list is not used in a cache key, unless it is a WordSet.
MAX_LIST_LENGTH = 64  # Maximum length of `prefer` and `ignore_clauses`.


class WordSet:
    """A list for `within` or `exclude` that is looked up once for each file, however many queries use it.

    >>> import multicue
    >>> drinks = multicue.WordSet(["cocoa", "lemonade", "cider"])
    >>> multicue.find(["hot", "chocolate"], within=drinks)[0].word
    'cocoa'
    """

    is_cacheable = True

    def __init__(self, words: Iterable[str]) -> None:
        self._words = tuple(check_strings("a word list", words))
        # Cached masks, keyed by (vocabulary content id, restriction kind).
        self.masks: dict[tuple[str, str], bytes] = {}

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)


class HasWordSet(Protocol):
    """An index or a model, whose vocabulary is used when it is passed as `within` or `exclude`."""

    @property
    def word_set(self) -> WordSet: ...


class Option:
    """Validates the values of one option. `schema` is the equivalent JSON Schema."""

    name: str
    schema: dict[str, Any]

    def __init__(self, help: str, default: Any = None, placeholder: str | None = None) -> None:
        self.help, self.default, self.placeholder = help, default, placeholder

    def check(self, value: Any) -> Any:
        """Return `value` in its normal form, or raise ArgumentError."""
        return None if value is None and self.default is None else self._normalize(value)

    def parse(self, text: str) -> Any:
        """Check a value that was written in a flag or a query string."""
        return self.check(text)

    def _normalize(self, value: Any) -> Any:
        raise NotImplementedError


class BooleanOption(Option):
    schema = {"type": "boolean"}  # noqa: RUF012

    def parse(self, text: str) -> Any:
        return self.check({"true": True, "1": True, "false": False, "0": False}.get(text.lower(), text))

    def _normalize(self, value: Any) -> bool:
        return check_boolean(self.name, value)


class IntegerOption(Option):
    def __init__(self, help: str, default: int | None = None, *, minimum: int = 1, maximum: int | None = None) -> None:
        super().__init__(help, default, "N")
        self.minimum, self.maximum = minimum, maximum
        self.schema = {"type": "integer", "minimum": minimum} | ({} if maximum is None else {"maximum": maximum})

    def parse(self, text: str) -> Any:
        return self.check(int(text) if re.fullmatch(r"\s*[-+]?[0-9]{1,100}\s*", text) else text)

    def _normalize(self, value: Any) -> int:
        return check_integer(self.name, value, self.minimum, self.maximum)


class TextOption(Option):
    def __init__(self, help: str, placeholder: str, maximum: int) -> None:
        super().__init__(help, None, placeholder)
        self.maximum, self.schema = maximum, {"type": "string", "minLength": 1, "maxLength": maximum}

    def _normalize(self, value: Any) -> str:
        text = check_string(self.name, value).strip()
        if not 0 < len(text) <= self.maximum or not text.isprintable():
            raise ArgumentError(
                f"{self.name} must be text of 1 to {self.maximum} characters, not {format_value(value)}"
            )
        return text


class ChoiceOption(Option):
    def __init__(self, help: str, choices: Any, default: str | None = None) -> None:
        self.choices: tuple[str, ...] = get_args(choices.__value__)
        super().__init__(help, default, "|".join(self.choices))
        self.schema = {"type": "string", "enum": list(self.choices)}

    def _normalize(self, value: Any) -> Any:
        return check_choice(self.name, value, self.choices)


class MultipleChoiceOption(ChoiceOption):
    """Accepts one or more of `choices`, as a list or a comma-separated string."""

    def __init__(self, help: str, choices: Any) -> None:
        super().__init__(help, choices)
        self.placeholder, self.schema = "A,B", {"anyOf": [self.schema, {"type": "array", "items": self.schema}]}

    def _normalize(self, value: Any) -> str:
        names = value.split(",") if isinstance(value, str) else check_strings(self.name, value)
        return ",".join(check_choice(self.name, name.strip(), self.choices) for name in names or self.choices)


class MethodOption(ChoiceOption):
    def _normalize(self, value: Any) -> Any:
        has_settings = isinstance(getattr(value, "settings", None), dict)
        return value if has_settings else super()._normalize(value)


def _split_terms(text: str) -> list[str]:
    """Split `text` at commas. As in CSV, a term that contains a comma must be double-quoted."""
    return [term for row in csv.reader(text.splitlines()) for term in row]


class WordListOption(Option):
    schema = {"type": "array", "items": {"type": "string"}}  # noqa: RUF012

    def parse(self, text: str) -> Any:
        return self.check(_split_terms(text))

    def _normalize(self, value: Any) -> WordSet | tuple[str, ...]:
        value = getattr(value, "word_set", value)  # Use the vocabulary of an index or a model.
        if isinstance(value, WordSet):
            return value
        entries = tuple(check_strings(self.name, value))
        if len(entries) <= MAX_CACHED_LIST_WORDS:
            return entries
        words = WordSet(entries)
        words.is_cacheable = False
        return words


class WordsOption(Option):
    """Accepts an ordered list of at most MAX_LIST_LENGTH words."""

    schema = {"type": "array", "items": {"type": "string"}, "maxItems": MAX_LIST_LENGTH}  # noqa: RUF012

    def parse(self, text: str) -> Any:
        return self.check(_split_terms(text))

    def _normalize(self, value: Any) -> tuple[str, ...]:
        return tuple(check_strings(self.name, value, MAX_LIST_LENGTH))


class IndexesOption(Option):
    schema = {"type": "array", "items": {"type": "integer", "minimum": 0}, "maxItems": MAX_LIST_LENGTH}  # noqa: RUF012

    def parse(self, text: str) -> Any:
        return self.check([int(item) if re.fullmatch(r"\s*[0-9]{1,9}\s*", item) else item for item in text.split(",")])

    def _normalize(self, value: Any) -> tuple[int, ...]:
        if isinstance(value, str | bytes) or not isinstance(value, Iterable):
            raise ArgumentTypeError(f"{self.name} must be a list of integers, not {format_value(value)}")
        indexes = [check_integer(f"an index in {self.name}", index) for index in islice(value, MAX_LIST_LENGTH + 1)]
        if len(indexes) > MAX_LIST_LENGTH:
            raise ArgumentError(
                f"{self.name} must contain at most {MAX_LIST_LENGTH} indexes, not {len(indexes)} or more"
            )
        return tuple(sorted(set(indexes)))


class FilterOptions(TypedDict, total=False):
    """The options that restrict which words may be suggested."""

    pattern: Annotated[
        str | None,
        TextOption(
            "a spelling: ? is a letter, * any run, # a consonant, @ a vowel, [ae] either", "P", MAX_PATTERN_CHARS
        ),
    ]
    rhymes_with: Annotated[str | None, TextOption("only words that rhyme with this one", "WORD", MAX_SOUND_CHARS)]
    syllables: Annotated[int | None, IntegerOption("only words with this many syllables", maximum=MAX_SYLLABLES)]
    pos: Annotated[
        PartOfSpeech | Iterable[PartOfSpeech] | None,
        MultipleChoiceOption("only these parts of speech: noun, verb, adjective, adverb", PartOfSpeech),
    ]
    inflection: Annotated[Inflection | None, ChoiceOption("suggest each word in this inflection", Inflection)]
    names: Annotated[bool, BooleanOption("suggest names", True)]
    offensive: Annotated[bool, BooleanOption("suggest slurs and vulgar words too", False)]
    within: Annotated[Iterable[str] | HasWordSet | None, WordListOption("only the words of this list")]
    exclude: Annotated[
        Iterable[str] | HasWordSet | None, WordListOption("never the words of this list, in any spelling or inflection")
    ]
    commonest: Annotated[int | None, IntegerOption("only this many of the commonest words")]
    avoid_cues: Annotated[bool, BooleanOption("no word that contains or inflects a cue", False)]
    one_per_lemma: Annotated[bool, BooleanOption("only the best form of each word", True)]


class FindOptions(FilterOptions, total=False):
    """The filter options, plus the options for query parsing and scoring."""

    sounds_like: Annotated[str | None, TextOption("favour words that sound like this one", "WORD", MAX_SOUND_CHARS)]
    prefer: Annotated[
        Iterable[str] | None, WordsOption("reorder the list by association with these words", None, "W,W")
    ]
    ignore_clauses: Annotated[
        Iterable[int] | None, IndexesOption("leave out the clauses with these indexes in the reading", None, "N,N")
    ]
    correct: Annotated[
        bool | None, BooleanOption("correct clear misspellings (default: in typed text, but not in a list)")
    ]
    literal: Annotated[
        bool, BooleanOption('take phrases such as "opposite of" and "starts with" as plain words', False)
    ]
    encoder: Annotated[bool, BooleanOption("read a sentence as a whole, and not only as a bag of words", True)]
    ordered: Annotated[bool, BooleanOption("the cues come strongest first", False)]
    refocus: Annotated[bool, BooleanOption("with a negative cue, lift the sense that is left", True)]
    combine: Annotated[Combine, ChoiceOption("with min, a word must fit every cue", Combine, "sum")]
    method: Annotated[MethodArgument, MethodOption("how an index scores words", MethodName)]
    on_unknown: Annotated[OnUnknown, ChoiceOption("what to do when no cue is known", OnUnknown, "raise")]


def assign_option_names(**options: Option) -> dict[str, Option]:
    for name, option in options.items():
        option.name = name
    return options


OPTIONS = assign_option_names(**{name: hint.__metadata__[0] for name, hint in FindOptions.__annotations__.items()})
DEFAULTS = {name: option.default for name, option in OPTIONS.items()}


def get_option(name: str, options: Mapping[str, Option] = OPTIONS) -> Option:
    if name not in options:
        hint = "".join(f" (did you mean {match}?)" for match in get_close_matches(name[:100], options, 1))
        raise ArgumentTypeError(f"no option is called {format_value(name)}{hint}")
    return options[name]


def is_cacheable(value: Any) -> bool:
    """Return True if an option's `value` is immutable and small, so that it can be a part of a cache key."""
    if isinstance(value, WordSet):
        return value.is_cacheable
    if type(value) is tuple:
        return len(value) <= MAX_CACHED_LIST_WORDS
    return isinstance(value, str) or not isinstance(value, Iterable)


def check_options(options: Mapping[str, Any]) -> Any:
    """Return the given options in their normal forms, which can be hashed and read more than once."""
    return {name: get_option(name).check(value) for name, value in options.items()}
