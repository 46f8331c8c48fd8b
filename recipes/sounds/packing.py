"""Writes the arrays of a `.sounds` file."""

from collections.abc import Buffer, Iterable, Sequence

from multicue.phonetics.index import build_table_arrays
from multicue.storage.container import ContainerWriter


def write_sounds(
    writer: ContainerWriter,
    pronunciations: Iterable[Sequence[bytes]],
    chunks: bytes,
    layers: Sequence[Sequence[Buffer]],
) -> None:
    """Write `pronunciations`, which is indexed by word id, and the `chunks` and `layers` arguments of `G2PModel`."""
    phonemes, lengths, word_keys = build_table_arrays(pronunciations)
    writer.add("phonemes", phonemes)
    writer.add("lengths", lengths)
    writer.add("owners", word_keys)
    writer.add("chunks", chunks)
    for depth, layer in enumerate(layers):
        for name, values in zip(("weights", "scales", "biases"), layer, strict=True):
            writer.add(f"{name}{depth}", values)
