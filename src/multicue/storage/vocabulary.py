"""A file's vocabulary. Ids are in descending order of frequency, with ties in code point order."""

from array import array
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import Final

from marisa_trie import Trie

from multicue.kernels.words import Words
from multicue.storage.container import Container, ContainerWriter
from multicue.storage.vocabulary_id import compute_vocabulary_id
lazy from multicue.text.inflection import InflectionLinks

# Each item of the "traits" array packs these flags, then the word's last byte, first byte and length, which
# serve as a prefilter for pattern matching.
PARTS_OF_SPEECH: Final = {"noun": 1, "verb": 2, "adjective": 4, "adverb": 8}
NAME, OFFENSIVE, STOPWORD, FUNCTION_WORD = 16, 32, 64, 128
LAST_BYTE_SHIFT, FIRST_BYTE_SHIFT, LENGTH_SHIFT = 8, 16, 24
MAX_LENGTH = 255

ARRAY_NAMES = (
    "trie",
    "trie_ids",
    "spellings",
    "spelling_offsets",
    "frequencies",
    "traits",
    "lemmas",
    "variant_offsets",
    "variants",
)


def get_part_of_speech_names(flags: int) -> tuple[str, ...]:
    """Return the names of the parts of speech that are set in a word's `flags`, in `PARTS_OF_SPEECH` order.

    >>> get_part_of_speech_names(PARTS_OF_SPEECH["verb"] | PARTS_OF_SPEECH["noun"] | STOPWORD)
    ('noun', 'verb')
    """
    return tuple([name for name, flag in PARTS_OF_SPEECH.items() if flags & flag])


def write_vocabulary(
    writer: ContainerWriter,
    words: Sequence[str],
    frequencies: Sequence[int],
    flags: Sequence[int],
    links: InflectionLinks,
    keys: Mapping[str, int] | None = None,
) -> None:
    """Write the vocabulary arrays.

    `keys` maps each normalized lookup key ("x ray") to a word id. By default, each word is its own key.
    """
    trie = Trie(words if keys is None else keys)
    trie_ids = array("I", bytes(4 * len(trie)))
    for word_id, key in enumerate(words) if keys is None else zip(keys.values(), keys, strict=True):
        trie_ids[trie[key]] = word_id
    spellings = [word.encode() for word in words]
    packed_flags = (
        flag | text[-1] << LAST_BYTE_SHIFT | text[0] << FIRST_BYTE_SHIFT | min(len(word), MAX_LENGTH) << LENGTH_SHIFT
        for flag, text, word in zip(flags, spellings, words, strict=True)
    )
    writer.add("trie", trie.tobytes())
    writer.add("trie_ids", trie_ids)
    text, offsets = _concatenate_spellings(spellings)
    writer.add("spellings", text)
    writer.add("spelling_offsets", offsets)
    writer.add("frequencies", array("Q", frequencies))
    writer.add("traits", array("I", packed_flags))
    writer.add("lemmas", array("I", links.lemmas))
    writer.add("variant_offsets", array("I", links.variant_offsets))
    writer.add("variants", array("I", links.variants))
    writer.manifest["vocabulary"] = {
        "id": compute_vocabulary_id(text, offsets),
        "size": len(words),
        "longest_term": max(key.count(" ") for key in keys or words) + 1,
        "has_parts_of_speech": any(flag & sum(PARTS_OF_SPEECH.values()) for flag in flags),
    }


def compute_words_id(words: Sequence[str]) -> str:
    """Return the vocabulary id that a sidecar must record to match a model with `words`."""
    return compute_vocabulary_id(*_concatenate_spellings([word.encode() for word in words]))


def _concatenate_spellings(spellings: Sequence[bytes]) -> tuple[bytes, array[int]]:
    return b"".join(spellings), array("I", accumulate(map(len, spellings), initial=0))


def copy_vocabulary(source: Container, writer: ContainerWriter) -> None:
    for name in ARRAY_NAMES:
        writer.add(name, source.get_array(name))
    writer.manifest["vocabulary"] = source.manifest["vocabulary"]


class Vocabulary(Words):
    """A memory-mapped vocabulary. `Words` provides the lookups between words and ids."""

    def __init__(self, container: Container) -> None:
        trie_bytes = container.get_array("trie")  # The trie holds no reference to this buffer, so Words keeps one.
        self.trie = Trie().map(trie_bytes)
        super().__init__(container, self.trie, trie_bytes)
        self.content_id = container.content_id
        self.frequencies = container.get_array("frequencies", "Q")
        self.flags = container.get_array("traits", "I")
        self.max_term_words: int = container.manifest["vocabulary"]["longest_term"]
        self.has_parts_of_speech: bool = container.manifest["vocabulary"]["has_parts_of_speech"]

    @cached_property
    def all_words(self) -> list[str]:
        return list(map(self.get_word, range(self.size)))
