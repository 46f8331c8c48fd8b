"""Coverage-guided fuzzing of the tokenizer, readers, kernels, parser and queries. `fuzz/run` builds and starts it."""

import sys
import tempfile
import warnings
from contextlib import suppress
from itertools import batched
from pathlib import Path

import multicue
from fuzz.libfuzzer import Target, run_fuzzer
from multicue.corpus import FORMATS, Corpus
from multicue.query.english import CONNECTIVES, GRAMMAR
from multicue.text.settings import TextSettings
from tests.helpers import damage
from tests.helpers.samples import generate_topical_text

SETTINGS = [
    TextSettings(tokens, keep_case, language)
    for tokens in ("words", "technical", "whitespace")
    for keep_case in (False, True)
    for language in ("en", "fr", "tr")
]
PATCH_SIZE = 5  # A patch is a 1-byte array index, a 3-byte offset and a 1-byte value.


def make_tokenizer_target(directory: Path) -> Target:
    def fuzz_tokenizer(data: bytes) -> None:
        if data:
            # Repeat the input to reach the word and paragraph length limits.
            text = data[1:] * (300 if data[0] > 240 else 1)
            settings = SETTINGS[data[0] % len(SETTINGS)]
            tokenizer = settings.create_tokenizer([("a", "b"), ("a", "b", "c", "d")])
            tokenizer.feed(text)
            tokenizer.feed(text + b"\n")
            settings.split_words(text.decode(errors="replace"))

    return fuzz_tokenizer


def make_reader_target(directory: Path) -> Target:
    formats = list(FORMATS)

    def fuzz_reader(data: bytes) -> None:
        if data:
            (directory / "corpus").write_bytes(data[1:])
            with suppress(multicue.InputError):
                list(Corpus([directory / "corpus"], format=formats[data[0] % len(formats)]).iter_blocks(directory, int))

    return fuzz_reader


def make_kernel_target(directory: Path) -> Target:
    """Return a target that applies `data` as patches to a valid file, recomputes the checksums and runs queries."""
    index = multicue.build(texts=generate_topical_text(150), out=directory / "index")
    finders = index, index.compile(directory / "model")

    def fuzz_kernels(data: bytes) -> None:
        finder = finders[len(data) % 2]
        content, arrays = bytearray(finder.path.read_bytes()), list(finder.manifest["arrays"].values())
        for start in range(0, len(data) - PATCH_SIZE + 1, PATCH_SIZE):
            array, offset = arrays[data[start] % len(arrays)], int.from_bytes(data[start + 1 : start + 4], "little")
            content[array["offset"] + offset % max(array["size"], 1)] = data[start + 4]
        damage.rewrite_checksums(finder.path, content, directory / "patched")
        damage.run_queries(directory / "patched")

    return fuzz_kernels


def make_parser_target(directory: Path) -> Target:
    """Return a target that maps each byte pair to a grammar word or a character, since random bytes rarely parse."""
    model = multicue.load()
    extra_tokens = ["big", "cat", "ice cream", "leters", "-ing", "un-", "m?ch?", "//tac", "[ae]", "___", "'s", "w/o"]
    words = [*sorted(GRAMMAR.get_literals() | CONNECTIVES), *extra_tokens * 8, *"abeis456" * 8, *",.:()" * 12]
    characters = [*map(chr, range(128)), *"…“”’–é\u200b\u00adİſ٣\udce9"]

    def fuzz_parser(data: bytes) -> None:
        token_codes = [int.from_bytes(pair) for pair in batched(data[:80], 2, strict=False)]
        text = "".join(
            f" {words[token_code // 4 % len(words)]}"
            if token_code % 4
            else characters[token_code // 4 % len(characters)]
            for token_code in token_codes
        )
        corrects_spelling = len(data) % 8 == 0  # Correcting spelling takes far longer than parsing.
        with suppress(multicue.MulticueError):
            clauses = model.read(text, correct=corrects_spelling).clauses
            assert all(clause.label and clause.text == text[slice(*clause.span)] for clause in clauses), text
            if clauses:
                model.read(text, correct=corrects_spelling, ignore_clauses=[token_codes[0] % len(clauses)])

    return fuzz_parser


def make_query_target(directory: Path) -> Target:
    """Return a target that queries the bundled model with `data`, to cover the pattern, phonetic and encoder code."""
    model = multicue.load()

    def fuzz_query(data: bytes) -> None:
        text, _, value = data[1:].decode(errors="replace").partition("\n")
        option = (None, None, "pattern", "sounds_like", "rhymes_with")[data[0] % 5] if data else None
        with suppress(multicue.MulticueError):
            suggestions = model.find(text, **({option: value} if option else {}))
            model.define([word for word, _ in suggestions[:2]], text)

    return fuzz_query


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    target_factories = {
        "tokenizer": make_tokenizer_target,
        "readers": make_reader_target,
        "kernels": make_kernel_target,
        "parser": make_parser_target,
        "queries": make_query_target,
    }
    with tempfile.TemporaryDirectory() as temporary_directory:
        target = target_factories[sys.argv.pop(1)](Path(temporary_directory))
        run_fuzzer(target, str(Path(multicue.__file__).parent), sys.argv)
