"""Training indexes that vary in size, genre and resources, so that one set of weights generalises to any index."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import multicue
from multicue.corpus import Corpus

MIXED_PATHS = ("encyclopedia/simplewiki.txt.xz", "encyclopedia/openstax.txt.xz", "everyday")
ALL_PATHS = ("encyclopedia", "books", "everyday")
SAMPLE_RUN_LENGTH = 20  # Consecutive paragraphs sampled together, to keep a small corpus topically coherent.

# Each entry is (name, paths, sampling stride in runs, training item count, build settings).
CORPORA = (
    ("mixed-100k", MIXED_PATHS, 400, 4000, {}),
    ("mixed-1m", MIXED_PATHS, 40, 3000, {}),
    ("mixed-6m", MIXED_PATHS, 7, 2000, {}),
    ("mixed-41m", MIXED_PATHS, 1, 6000, {}),
    ("books-300k", ("books",), 600, 2000, {}),
    ("books-20m", ("books",), 10, 1500, {}),
    ("everyday-12m", ("everyday",), 1, 1500, {}),
    ("sentences-4m", ("everyday/tatoeba.txt.xz",), 1, 1000, {}),
    ("encyclopedia-60m", ("encyclopedia",), 3, 1500, {"min_pair_count": 5}),
    ("everything-396m", ALL_PATHS, 1, 1500, {}),
    ("unpruned", MIXED_PATHS, 3, 1000, {"min_count": 1, "min_pair_count": 1}),
    ("uninflected", MIXED_PATHS, 3, 1000, {"language": "none"}),
    ("bigram-paragraph", MIXED_PATHS, 3, 1000, {"resources": ["bigram", "paragraph"]}),
    ("bigram-sentence", MIXED_PATHS, 3, 1000, {"resources": ["bigram", "sentence"], "min_pair_count": 3}),
    ("window-conjunct", MIXED_PATHS, 10, 1000, {"resources": ["window", "conjunct"]}),
    *(
        (f"only-{name}", MIXED_PATHS, 3, 800, {"resources": [name]})
        for name in ("bigram", "window", "sentence", "paragraph")
    ),
)


def build_training_indexes(source_directory: Path, work_directory: Path) -> Iterator[tuple[multicue.Index, int]]:
    for name, paths, stride, item_count, settings in CORPORA:
        output_path = work_directory / f"{name}.index"
        if not output_path.exists():
            texts = _sample_paragraphs([source_directory / path for path in paths], stride, work_directory)
            multicue.build(texts=texts, out=output_path, layout="lines", order=1, memory="3G", **settings)
        yield multicue.Index(output_path), item_count


def _sample_paragraphs(paths: Sequence[Path], stride: int, work_directory: Path) -> Iterator[str]:
    line_count = 0
    for block in Corpus(paths).iter_blocks(work_directory, lambda size: None):
        lines = block.splitlines()
        yield b"\n".join(
            line for i, line in enumerate(lines, line_count) if i // SAMPLE_RUN_LENGTH % stride == 0
        ).decode()
        line_count += len(lines)
