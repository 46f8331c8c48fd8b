"""Turns restrictions on the answer into a `Filter`, which the kernels apply to every candidate before the top k."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_
from typing import Any, NamedTuple

from multicue.errors import ArgumentError
from multicue.kernels.filters import Filter
from multicue.search.options import DEFAULTS, MAX_PATTERN_CHARS, WordSet
from multicue.search.resources import ModelResources
from multicue.storage.vocabulary import FIRST_BYTE_SHIFT, LAST_BYTE_SHIFT, NAME, PARTS_OF_SPEECH
lazy from multicue.lexicon.inflection_table import INFLECTIONS, get_table_forms, load_table
lazy from multicue.lexicon.patterns import PatternPart, compile_pattern, escape_pattern, parse_pattern
lazy from multicue.query.clauses import Ranges

NOUN_CAPITALIZING_LANGUAGES = ("de", "lb")
ALL_FLAGS = 2**32 - 1

_INVERT_MASK = bytes.maketrans(b"\0\1", b"\1\0")


class Restriction(NamedTuple):
    """A predicate on single words, from an option or a clause. `kind` and `value` are as in `Clause`."""

    kind: str
    value: Any
    negated: bool = False


def get_option_restrictions(options: Mapping[str, Any]) -> tuple[Restriction, ...]:
    """Return the restrictions that checked `options` set."""
    converters: dict[str, Callable[[Any], Restriction]] = {
        "pattern": lambda pattern: Restriction("letters", (pattern,)),
        "rhymes_with": lambda word: Restriction("rhyme", (word,)),
        "syllables": lambda count: Restriction("syllables", ((count, count),)),
        "sounds_like": lambda word: Restriction("sound", word),
        "pos": lambda names: Restriction("part_of_speech", tuple(names.split(","))),
        "inflection": lambda name: Restriction("inflection", (name, None)),
        "within": lambda words: Restriction("within", words),
        "exclude": lambda words: Restriction("exclusion", words),
        "commonest": lambda count: Restriction("commonest", count),
    }
    return tuple(convert(options[name]) for name, convert in converters.items() if options[name] is not None)


def make_filter(resources: ModelResources, options: Mapping[str, Any], restrictions: Iterable[Restriction]) -> Filter:
    """Build the Filter for `restrictions`, which must include those of `get_option_restrictions(options)`."""
    if not options["names"] and resources.lookup.text.language in NOUN_CAPITALIZING_LANGUAGES:
        raise ArgumentError(
            "names=False needs a language that capitalises only names, "
            f"not {resources.lookup.text.language!r}, which capitalises nouns"
        )
    builder = FilterBuilder(resources)
    builder.masks.append(resources.offensive_mask if options["offensive"] else resources.default_mask)
    builder.forbidden_flags |= NAME * (not options["names"])
    for restriction in restrictions:
        builder.add_restriction(restriction)
    return builder.build_filter(
        avoid_cues=options["avoid_cues"], one_per_lemma=options["one_per_lemma"], offensive=options["offensive"]
    )


def make_expansion_filter(resources: ModelResources) -> Filter:
    """Return a Filter for query expansion terms. It excludes offensive words, and names if they are identifiable."""
    allows_names = resources.lookup.text.language in NOUN_CAPITALIZING_LANGUAGES
    return make_filter(resources, DEFAULTS | {"names": allows_names}, ())


def make_prefix_filter(resources: ModelResources, prefix: str, offensive: bool) -> Filter:
    normalized_prefix = " ".join(f"{prefix[:MAX_PATTERN_CHARS]}*".split())[
        :-1
    ]  # Preserves a trailing space in `prefix`.
    options = DEFAULTS | {"offensive": offensive, "one_per_lemma": False}
    return make_filter(resources, options, [Restriction("letters", (escape_pattern(normalized_prefix) + "*",))])


def find_pattern_matches(resources: ModelResources, pattern: str, max_count: int) -> list[int]:
    """Return the ids of the `max_count` most frequent words that match `pattern`, ignoring the content policy."""
    builder = FilterBuilder(resources)
    builder.add_restriction(Restriction("letters", (pattern,)))
    return builder.build_filter().get_most_frequent(max_count)


class FilterBuilder:
    """Collects three kinds of predicate, in order of cost: word flags, id masks and spelling patterns."""

    def __init__(self, resources: ModelResources) -> None:
        self.resources = resources
        self.forbidden_flags = 0  # A word must have none of these flags.
        self.required_flags = ALL_FLAGS  # A word must have at least one of these flags.
        self.id_limit = resources.vocabulary.size
        self.masks: list[bytes] = []
        self.pattern_parts: list[PatternPart] = []

    def add_restriction(self, restriction: Restriction) -> None:
        resources, (kind, value, negated) = self.resources, restriction
        match kind:
            case "letters":
                self._add_patterns(value, negated)
            case "definition":
                self._add_patterns([escape_pattern(value)], negated=False)
            case "length":
                self._add_counts(value, lambda count: ("?",) * count)
            case "word_count":
                self._add_counts(value, lambda count: ("*", " ") * (count - 1))
            case "syllables":
                get_mask = resources.phonetic_index.get_syllable_mask
                self._add_mask(
                    [get_mask(min_count, max_count or MAX_PATTERN_CHARS) for min_count, max_count in value],
                    negated=False,
                )
            case "rhyme":
                self._add_mask(list(map(resources.phonetic_index.get_rhyme_mask, value)), negated)
            case "sound":  # This adds no predicate. It only validates that `value` has a pronunciation.
                resources.phonetic_index.get_comparator(value)
            case "part_of_speech":
                self._add_parts_of_speech(value, negated)
            case "inflection":
                self._add_mask([_get_inflection_mask(resources, value[0])], negated)
            case "within" | "exclusion":
                self.masks.append(_get_word_list_mask(resources, kind, value))
            case "commonest":
                self.id_limit = min(self.id_limit, value)

    def build_filter(self, *, avoid_cues: bool = False, one_per_lemma: bool = False, offensive: bool = True) -> Filter:
        flag_mask, expected_flags = self.forbidden_flags, 0
        parts: Sequence[tuple[bytes, bool, bool]] = ()
        extra_characters: Sequence[int] = ()
        if self.pattern_parts:
            parts, extra_characters, first_literal, last_literal = compile_pattern(self.pattern_parts)
            for shift, byte in (
                (FIRST_BYTE_SHIFT, first_literal.encode(errors="replace")[:1]),
                (LAST_BYTE_SHIFT, last_literal.encode(errors="replace")[-1:]),
            ):
                if byte:
                    flag_mask, expected_flags = flag_mask | 0xFF << shift, expected_flags | byte[0] << shift
        return Filter(
            self.resources.vocabulary,
            flags={"fixed": flag_mask, "expected": expected_flags, "any_of": self.required_flags},
            limit=self.id_limit,
            parts=parts,
            extra_code_points=extra_characters,
            masks=self.masks,
            avoid_cues=avoid_cues,
            one_per_lemma=one_per_lemma,
            offensive=offensive,
        )

    def _add_patterns(self, patterns: Sequence[str], negated: bool) -> None:
        """Require a match of any of `patterns`, or of none of them if `negated`."""
        resources, settings = self.resources, self.resources.lookup.text
        parsed_patterns = [
            parse_pattern(pattern if settings.keep_case else settings.lower(pattern)) for pattern in patterns
        ]
        if not negated and len(parsed_patterns) == 1:
            self.pattern_parts += parsed_patterns[0]
        elif negated and all(len(parts) == 1 for parts in parsed_patterns):
            self.pattern_parts += (PatternPart(steps, not must_match) for [(steps, must_match)] in parsed_patterns)
        else:
            size = resources.vocabulary.size
            matching_ids = (
                word_id for pattern in patterns for word_id in find_pattern_matches(resources, pattern, size)
            )
            self.masks.append(resources.make_mask(matching_ids, is_member_allowed=not negated))

    def _add_counts(self, ranges: Ranges, make_steps: Callable[[int], tuple[str, ...]]) -> None:
        """Require a count in `ranges`. `make_steps(n)` followed by * matches the words with a count of at least n."""
        min_count, max_count = ranges[0][0], ranges[-1][1]
        if min_count > 1:
            self.pattern_parts.append(PatternPart((*make_steps(min_count), "*")))
        if max_count is not None:
            self.pattern_parts.append(PatternPart((*make_steps(max_count + 1), "*"), must_match=False))
        for (_, gap_start), (gap_end, _) in pairwise(ranges):
            self.pattern_parts += (
                PatternPart(make_steps(count), must_match=False) for count in range((gap_start or 0) + 1, gap_end)
            )

    def _add_mask(self, alternatives: Sequence[bytes], negated: bool) -> None:
        size = self.resources.vocabulary.size
        mask = (
            alternatives[0]
            if len(alternatives) == 1
            else reduce(or_, map(int.from_bytes, alternatives), 0).to_bytes(size)
        )
        self.masks.append(mask.translate(_INVERT_MASK) if negated else mask)

    def _add_parts_of_speech(self, names: Sequence[str], negated: bool) -> None:
        if not self.resources.vocabulary.has_parts_of_speech:
            raise ArgumentError(
                f"{self.resources.container.name} has no parts of speech: filtering by {', '.join(names)} "
                "requires a file built with English inflections"
            )
        flags = sum({PARTS_OF_SPEECH[name] for name in names})
        if negated:
            self.forbidden_flags |= flags
        elif self.required_flags == ALL_FLAGS:
            self.required_flags = flags
        else:
            self.masks.append(bytes(bool(word_flags & flags) for word_flags in self.resources.vocabulary.flags))


def _get_inflection_mask(resources: ModelResources, inflection: str) -> bytes:
    """Return a mask of the words that LemmInflect lists as the `inflection` of another word."""
    lemmas = load_table()[INFLECTIONS[inflection][0]]
    forms = (form for lemma in lemmas for form in get_table_forms(lemma, inflection) if form != lemma)
    return resources.make_mask(map(resources.lookup.get_term_id, forms), is_member_allowed=True)


def _get_word_list_mask(resources: ModelResources, kind: str, words: WordSet | tuple[str, ...]) -> bytes:
    word_set = words if isinstance(words, WordSet) else WordSet(words)
    key = (resources.vocabulary.content_id, kind)
    if key not in word_set.masks:
        if kind == "within":
            word_ids: Iterable[int] = map(resources.lookup.get_id, word_set)
        else:
            word_ids = (form for word in word_set for form in resources.find_form_ids(word))
        word_set.masks[key] = resources.make_mask(word_ids, is_member_allowed=kind == "within")
    return word_set.masks[key]
