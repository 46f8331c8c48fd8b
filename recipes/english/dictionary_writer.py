"""Writes the dictionary file, whose layout `multicue.storage.dictionary` describes."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from multicue.storage.container import ContainerWriter
from multicue.storage.dictionary import (
    COUNT_BITS,
    MODEL_LABELED,
    OFFENSIVE,
    PART_OF_SPEECH_SHIFT,
    PARTS_OF_SPEECH,
    Definition,
    Relation,
)


def write_dictionary(
    writer: ContainerWriter,
    definitions: Sequence[Sequence[Definition]],
    relations: Mapping[Relation, Sequence[Sequence[tuple[int, bool]]]],
    slurs: Mapping[int, Iterable[int]] = {},
    people: Iterable[int] = (),
) -> None:
    """Write the definitions, relations and content policy arrays.

    `definitions` and each value of `relations` are indexed by word id. A related word is a `(word_id, is_offensive)`
    pair. `slurs` maps the id of a group's name to its slurs. `people` has the ids of words that mark a query as being
    about people.
    """
    # Sorting `texts` improves the compression ratio.
    texts = sorted({definition.text for entries in definitions for definition in entries})
    lines = [" ".join(text.split()).encode() + b"\n" for text in texts]
    offsets = dict(zip(texts, accumulate(map(len, lines), initial=0), strict=False))
    writer.add("texts", b"".join(lines))

    def pack_definition(definition: Definition) -> int:
        flags = MODEL_LABELED * definition.model_labelled | OFFENSIVE * definition.offensive
        return (
            offsets[definition.text] | PARTS_OF_SPEECH.index(definition.part_of_speech) << PART_OF_SPEECH_SHIFT | flags
        )

    _write_lists(writer, "definition", (tuple(map(pack_definition, entries)) for entries in definitions))
    for relation, lists in relations.items():
        _write_lists(
            writer,
            relation,
            (tuple(word_id | OFFENSIVE * is_offensive for word_id, is_offensive in entries) for entries in lists),
        )
    pairs = sorted((cue_id, word_id) for cue_id, word_ids in slurs.items() for word_id in word_ids)
    writer.add("slur.cues", array("I", (cue_id for cue_id, _ in pairs)))
    writer.add("slur.words", array("I", (word_id for _, word_id in pairs)))
    writer.add("people", array("I", sorted(people)))


def _write_lists(writer: ContainerWriter, name: str, lists: Iterable[tuple[int, ...]]) -> None:
    spans, items = array("I"), array("I")
    span_by_entries: dict[tuple[int, ...], int] = {(): 0}
    for entries in lists:
        if entries not in span_by_entries:
            truncated_entries = entries[: (1 << COUNT_BITS) - 1]
            span_by_entries[entries] = len(items) << COUNT_BITS | len(truncated_entries)
            items.extend(truncated_entries)
        spans.append(span_by_entries[entries])
    writer.add(f"{name}.spans", spans)
    writer.add(f"{name}.items", items)
