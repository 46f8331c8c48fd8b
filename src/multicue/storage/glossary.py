"""A glossary's spellings and definitions.

Its vocabulary stores each term in lower case, for the filters, and `display_spellings` stores it as it was written.
The rows of term i are those from `row_offsets[i]` to `row_offsets[i + 1]`, in the order of the table.
"""

from array import array
from collections.abc import Iterable, Sequence
from itertools import accumulate

from multicue.storage.container import Container, ContainerWriter
from multicue.storage.dictionary import Definition
from multicue.storage.vocabulary import Vocabulary

KIND = "glossary"
FORMAT_VERSION = 3  # Releases without glossary support reject this format version.


def write_terms(writer: ContainerWriter, terms: Sequence[str], definitions: Sequence[Sequence[str]]) -> None:
    """Write `terms`, and for each of them its `definitions`."""
    _write_strings(writer, "display_spellings", terms)
    _write_strings(writer, "definitions", (text for texts in definitions for text in texts))
    writer.add("row_offsets", array("I", accumulate(map(len, definitions), initial=0)))
    writer.add("row_terms", array("I", (term_id for term_id, texts in enumerate(definitions) for _ in texts)))


def _write_strings(writer: ContainerWriter, name: str, strings: Iterable[str]) -> None:
    encoded_strings = list(map(str.encode, strings))
    writer.add(name, b"".join(encoded_strings))
    writer.add(f"{name}.offsets", array("Q", accumulate(map(len, encoded_strings), initial=0)))


class StringTable:
    def __init__(self, container: Container, name: str) -> None:
        self._content, self._offsets = container.open_lazy_array(name), container.get_array(f"{name}.offsets", "Q")

    def __getitem__(self, index: int) -> str:
        return str(self._content.read_range(self._offsets[index], self._offsets[index + 1]), "utf-8", "replace")


class GlossaryVocabulary(Vocabulary):
    def __init__(self, container: Container) -> None:
        super().__init__(container)
        self._display_spellings = StringTable(container, "display_spellings")
        self._definitions = StringTable(container, "definitions")
        self._row_offsets = container.get_array("row_offsets", "I")

    def get_word(self, word_id: int) -> str:
        if not 0 <= word_id < self.size:
            raise IndexError(f"word_id must be at least 0 and below {self.size}, got {word_id}")
        return self._display_spellings[word_id]

    def get_definition(self, word_id: int, row_index: int) -> Definition | None:
        """Return the definition in row `row_index` of term `word_id`, or None if that definition is empty."""
        text = self._definitions[self._row_offsets[word_id] + row_index]
        return Definition(text) if text else None

    def get_definitions(self, word_id: int) -> list[Definition]:
        row_indexes = range(self._row_offsets[word_id + 1] - self._row_offsets[word_id])
        return [definition for index in row_indexes if (definition := self.get_definition(word_id, index))]
