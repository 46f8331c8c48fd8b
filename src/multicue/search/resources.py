"""A memory-mapped file, with its lazily loaded sidecar files and derived data."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache, partial
from typing import Any, ClassVar, NamedTuple

from multicue._core import FilterBitset, Rows, StoredRows
from multicue.errors import ArgumentError
from multicue.lexicon.term_lookup import TermLookup
from multicue.search.content_policy import ContentPolicy
from multicue.storage.container import Container
from multicue.storage.dictionary import Definition, Dictionary, Relation
from multicue.storage.vocabulary import Vocabulary
from multicue.text.settings import TextSettings
from multicue.utils.paths import DATA_DIRECTORY
lazy from multicue.dense._encoder import Encoder
lazy from multicue.dense.retriever import DenseRetriever
lazy from multicue.lexicon.spelling_correction import SpellingCorrector
lazy from multicue.methods import Method, to_method
lazy from multicue.phonetics.index import PhoneticIndex
lazy from multicue.storage.tables import Tables

BUNDLED_MODEL = DATA_DIRECTORY / "english.model"
METHOD_CACHE_SIZE = 32


class Ranking(NamedTuple):
    """The rows, rules and calibration of one method on one file."""

    rows: Rows
    rules: Mapping[str, int]
    calibration: Sequence[float]


class ModelResources:
    """Owns the memory mappings. Closing a file only releases a reference, so queries in progress remain valid."""

    vocabulary_type: ClassVar[type[Vocabulary]] = Vocabulary
    settings_type: ClassVar[type[TextSettings]] = TextSettings

    def __init__(self, container: Container) -> None:
        self.container = container
        self.vocabulary = self.vocabulary_type(container)
        self.lookup = TermLookup(self.vocabulary, self.settings_type.from_manifest(container.manifest["text"]))
        self.is_english = self.lookup.text.language == "en"
        self.expansion_terms: FilterBitset | None = None  # Set by the first SearchContext that uses query expansion.

    @cached_property
    def tables(self) -> Tables:
        return Tables(self.container, self.vocabulary)

    @cached_property
    def sidecars(self) -> dict[str, Container]:
        containers = {kind: self.container.open_sidecar(kind) for kind in ("dictionary", "encoder", "sounds")}
        return {kind: container for kind, container in containers.items() if container is not None}

    @cached_property
    def dictionary(self) -> Dictionary | None:
        return Dictionary(self.sidecars["dictionary"]) if "dictionary" in self.sidecars else None

    @cached_property
    def policy(self) -> ContentPolicy:
        return ContentPolicy(self.lookup, self.dictionary)

    @cached_property
    def retriever(self) -> DenseRetriever:
        return DenseRetriever(self.sidecars["encoder"], self.vocabulary)

    @property
    def encoder(self) -> Encoder:
        """The file's own sentence encoder or, for English, that of the bundled model."""
        if "encoder" in self.sidecars:
            return self.retriever.encode
        if not self.is_english or "encoder" not in get_bundled_resources().sidecars:
            raise ArgumentError(
                f"{self.container.name} has no sentence encoder: it requires the bundled encoder and the language "
                f"'en', and the file's language is {self.lookup.text.language!r}"
            )
        return get_bundled_resources().encoder

    @cached_property
    def sounds(self) -> PhoneticIndex | None:
        """The PhoneticIndex from the file's `sounds` sidecar, or None if it has no such sidecar."""
        return PhoneticIndex(self.sidecars["sounds"], self.vocabulary) if "sounds" in self.sidecars else None

    @cached_property
    def phonetic_index(self) -> PhoneticIndex:
        """`sounds` or, for an English file without it, an index built from the bundled model, which takes seconds."""
        if self.sounds is not None:
            return self.sounds
        if (bundled_index := get_bundled_resources().sounds if self.is_english else None) is None:
            raise ArgumentError(
                f"{self.container.name} has no pronunciations: they require the bundled pronunciations and the "
                f"language 'en', and the file's language is {self.lookup.text.language!r}"
            )
        return bundled_index.build_for_vocabulary(self.vocabulary)

    @cached_property
    def corrector(self) -> SpellingCorrector:
        return SpellingCorrector(self.vocabulary, self.policy.withheld_ids, self.misspelling_ids)

    @cached_property
    def misspelling_ids(self) -> frozenset[int]:
        """The terms of an English dictionary that are never suggested. An index keeps its corpus's spellings."""
        if self.dictionary is None or not self.is_english:
            return frozenset()
        lines = (DATA_DIRECTORY / "misspellings.txt").read_text(encoding="utf-8").splitlines()
        return frozenset(map(self.lookup.get_term_id, (line for line in lines if line[0] != "#"))) - {-1}

    @cached_property
    def default_mask(self) -> bytes:
        """The words that a query may suggest with `offensive=False`."""
        return self.make_mask(self.policy.withheld_ids | self.misspelling_ids, is_member_allowed=False)

    @cached_property
    def offensive_mask(self) -> bytes:
        """The words that a query may suggest with `offensive=True`."""
        return self.make_mask(self.misspelling_ids, is_member_allowed=False)

    @property
    def english_source(self) -> ModelResources:
        """The source of English lexical data: the bundled model for an English file with no dictionary, else `self`."""
        return self if self.dictionary is not None or not self.is_english else get_bundled_resources()

    def make_mask(self, word_ids: Iterable[int], *, is_member_allowed: bool) -> bytes:
        """Return a filter's mask, which has a 1 for each allowed word. A negative id is skipped."""
        mask = bytearray([not is_member_allowed]) * self.vocabulary.size
        for word_id in word_ids:
            if word_id >= 0:
                mask[word_id] = is_member_allowed
        return bytes(mask)

    def get_definitions(self, word_id: int, offensive: bool) -> Sequence[Definition]:
        return self.policy.get_definitions(word_id, offensive)

    def find_form_ids(self, word: str) -> Iterator[int]:
        """Yield the ids of the spelling variants of `word` and of their inflections."""
        lookup, vocabulary = self.lookup, self.vocabulary
        spelling_ids = {lookup.get_exact_id(word), *lookup.get_variant_ids(lookup.text.make_key(word))} - {-1}
        yield from spelling_ids
        for lemma_id in spelling_ids.intersection(map(vocabulary.get_lemma_id, spelling_ids)):
            for word_id in spelling_ids:
                yield from (
                    form_id
                    for form_id in vocabulary.get_form_ids(word_id)
                    if vocabulary.get_lemma_id(form_id) == lemma_id
                )

    def get_ranking(self, method: Method | str | None) -> Ranking:
        manifest = self.container.manifest
        if manifest["kind"] != "model":
            return self._bind_method(to_method(method))  # type: ignore[no-any-return]
        compiled_method = manifest["method"]
        if (
            method is not None
            and method != compiled_method["name"]
            and getattr(method, "settings", None) != compiled_method
        ):
            raise ArgumentError(
                f"{self.container.path.name} is a model, fixed to the {compiled_method['name']} method as compiled:"
                f" other settings need an index, and method is {method!r}"
            )
        return self._stored_ranking

    def get_related_ids(self, word_id: int, relation: Relation, offensive: bool = False) -> list[int]:
        """Return a word's synonyms or antonyms, strongest first. An English file may use the bundled dictionary."""
        source = self.english_source
        if source.dictionary is None:
            return []
        if source is self:
            return self.policy.filter_words(source.dictionary.get_related_ids(word_id, relation, offensive), offensive)
        if (source_id := source.lookup.get_id(self.vocabulary.get_word(word_id))) < 0:
            return []
        words = map(source.vocabulary.get_word, source.get_related_ids(source_id, relation, offensive))
        return [related_id for related_id in map(self.lookup.get_exact_id, words) if related_id >= 0]

    @cached_property
    def _bind_method(self) -> Any:
        return lru_cache(METHOD_CACHE_SIZE)(partial(_bind_method, self.tables))

    @cached_property
    def _stored_ranking(self) -> Ranking:
        container = self.container
        rows = StoredRows(
            self.vocabulary,
            container.open_lazy_array("rows"),
            container.get_array("row_starts", "Q"),
            container.get_array("scales", "f"),
            container.get_array("curve", "f"),
            container.get_array("prior", "f") if "prior" in container else None,
        )
        return Ranking(rows, container.manifest["rules"], container.manifest["calibration"])


def _bind_method(tables: Tables, method: Method) -> Ranking:
    return Ranking(method.create_rows(tables), method.rules._asdict(), method.get_calibration(tables))


@cache
def get_bundled_resources() -> ModelResources:
    """Return the bundled English model, which supplies its dictionary and sounds to other English files."""
    return ModelResources(Container(BUNDLED_MODEL))
