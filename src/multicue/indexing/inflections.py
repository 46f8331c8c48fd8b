"""The source of an index's inflections: the language's dictionary, a user's file, or none."""

import os
from collections.abc import Sequence

from multicue.errors import ArgumentTypeError
from multicue.text.inflection import Analysis, Inflector, analyze_uninflected, get_inflector, make_table_inflector
from multicue.text.settings import TextSettings
from multicue.utils.paths import StrPath
lazy from multicue.utils.sheets import read_inflection_table


class Inflections:
    """The constructor reads a user's file, so that its errors are raised early. A dictionary is loaded lazily."""

    def __init__(self, source: StrPath, text: TextSettings, encoding: str | None) -> None:
        if not isinstance(source, str | os.PathLike):
            raise ArgumentTypeError(f"inflections must be auto, none or a path, not {type(source).__name__}")
        self.kind = str(source) if source in ("auto", "none") else "file"
        self.path = source if self.kind == "file" else None
        self._language = text.language
        self._inflector: Inflector = analyze_uninflected
        if self.path:
            self._inflector = make_table_inflector(
                [list(map(text.make_key, forms)) for forms in read_inflection_table(self.path, encoding=encoding)]
            )

    @property
    def libraries(self) -> list[str]:
        if self.kind != "auto" or self._language == "none":
            return []
        return ["lemminflect" if self._language == "en" else "simplemma"]

    @property
    def has_lemmatizer(self) -> bool:
        """True if every word gets a lemma, which needs more memory than a dictionary lookup."""
        return "simplemma" in self.libraries

    def analyze_words(self, words: Sequence[str]) -> list[Sequence[Analysis]]:
        return list(map(get_inflector(self._language) if self.kind == "auto" else self._inflector, words))
