"""Sample texts and helper functions for the corpus reader tests."""

import io
import json
import sys
import tempfile
import textwrap
from pathlib import Path

from multicue.corpus import Corpus
from multicue.text.characters import SENTENCE_BREAK

PROSE = [
    "The café on the corner roasts its own beans, and the smell of them drifts along the street every morning "
    "long before the shutters go up. Nobody who lives there needs a clock.",
    '"It’s mocha," she said.',
    "Coffee came to the port from the hills of Arabia, in sacks that were carried down by camel and then rowed "
    "out to the ships, which waited for the wind in the roads beyond the reef.",
]
LINES = "\n".join(PROSE) + "\n"
WRAPPED = "\n\n".join(textwrap.fill(paragraph, 60) for paragraph in PROSE) + "\n"


def read_paragraphs(corpus):
    """Return the paragraphs of `corpus`, with " | " in place of each SENTENCE_BREAK."""
    with tempfile.TemporaryDirectory() as spill_dir:
        blocks = list(corpus.iter_blocks(Path(spill_dir), lambda _: None))
        assert not any(Path(spill_dir).iterdir())
    assert all(block.endswith(b"\n") for block in blocks)
    lines = b"".join(blocks).decode().split("\n")
    paragraphs = ([" ".join(part.split()) for part in line.split(SENTENCE_BREAK) if part.strip()] for line in lines)
    return [" | ".join(parts) for parts in paragraphs if parts]


def read_file(path, content, **options):
    return read_paragraphs(Corpus([write_file(path, content)], **options))


def write_file(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def read_from_pipe(monkeypatch, content, **options):
    data = content.encode() if isinstance(content, str) else content
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    return Corpus(["-"], **options)


def to_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def make_table(delimiter):
    cells = [textwrap.fill(paragraph, 60).replace('"', '""') for paragraph in PROSE]
    return f"id{delimiter}Text\n" + "".join(f'{n}{delimiter}"{cell}"\n' for n, cell in enumerate(cells))


WIKI_RECORD = {"id": "7", "revid": "1", "url": "https://en.wikipedia.org/wiki?curid=7", "title": PROSE[0]}
SENTENCES = "".join(f"{n}\t{paragraph}\n" for n, paragraph in enumerate(PROSE, 1))
# Maps each (format, layout) pair to PROSE serialized in that format.
SAMPLES = {
    ("text", "lines"): LINES,
    ("text", "wrapped"): WRAPPED,
    ("jsonl", "records"): to_jsonl({"id": 1, "text": textwrap.fill(paragraph)} for paragraph in PROSE),
    ("csv", "records"): make_table(";"),
    ("tsv", "records"): make_table("\t"),
    ("wikiextractor", "lines"): f'<doc id="7" url="u" title="a "b" > c">\n{LINES}</doc>\n',
    ("leipzig", "lines"): SENTENCES,
    ("html", "blocks"): "<!DOCTYPE html>\n" + "".join(f"<p>{textwrap.fill(paragraph)}\n" for paragraph in PROSE),
    ("conllu", "tokens"): "".join(
        "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(paragraph.split(), 1)) + "\n"
        for paragraph in PROSE
    ),
    ("vertical", "tokens"): "".join("<s>\n" + "\tX\n".join(paragraph.split()) + "\tX\n</s>\n" for paragraph in PROSE),
    ("tagged", "lines"): "".join("_X ".join(paragraph.split()) + "_X\n" for paragraph in PROSE),
    ("subtitles", "cues"): "".join(
        f"{n}\n00:0{n}:00,000 --> 00:0{n}:09,000\n{textwrap.fill(paragraph)}\n\n" for n, paragraph in enumerate(PROSE)
    ),
}
