"""Compiles an index into a model: computes one method's row for every cue, and stores the rows."""

from functools import partial
from itertools import chain

import numpy as np

from multicue.indexing.model_writer import write_rows
from multicue.methods import Method
from multicue.search.resources import Ranking
from multicue.storage.container import Container, write_container
from multicue.storage.vocabulary import copy_vocabulary
from multicue.utils.atomic import Output
from multicue.utils.parallel import open_thread_pool
from multicue.utils.progress import Progress, report_progress

BATCH_SIZE = 64


def compile_model(
    index: Container, method: Method, ranking: Ranking, output: Output, size: int, threads: int, progress: Progress
) -> None:
    """Write a model of at most `size` bytes. `ranking` is `method` applied to `index`."""
    rows, rules, calibration = ranking
    cue_ids = range(index.manifest["vocabulary"]["size"])[::-1]
    batches = [cue_ids[start : start + BATCH_SIZE] for start in range(0, len(cue_ids), BATCH_SIZE)]
    index.verify()  # Otherwise corrupt data would get valid checksums in the model.
    with write_container(output) as writer, open_thread_pool(threads) as workers:
        copy_vocabulary(index, writer)
        writer.manifest |= {
            "text": index.manifest["text"],
            "corpus": index.manifest["corpus"],
            "sources": index.manifest["sources"],
            "versions": index.manifest.get("versions", {}),
            "inflections": index.manifest["settings"]["inflections"],
            "method": method.settings,
            "rules": dict(rules),
            "calibration": list(calibration),
        }
        prior = None if rows.prior is None else np.asarray(rows.prior)
        row_batches = report_progress(
            workers.map(partial(rows.read_rows, in_order=False), batches), "compiling", len(batches), progress
        )
        write_rows(writer, chain.from_iterable(row_batches), prior, size, method.codebook_exponent)
