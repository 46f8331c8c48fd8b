"""The test items and the stimulus list, from the Edinburgh Associative Thesaurus."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from multicue import InputError
from multicue.evaluation import items_from_norms
from multicue.evaluation.items import Item
from multicue.evaluation.norms_reader import read_norms

SKIPPED_ITEM_COUNT = 2000  # The number of items that precede the test items in the output of `items_from_norms`.
TEST_ITEM_COUNT = 2000


def read_eat(path: Path) -> tuple[list[Item], list[str]]:
    """Return the test items and the alphabetic stimuli. `path` is ea-thesaurus.json, or a file for `multicue items`."""
    with TemporaryDirectory() as directory:
        norms_path = _convert_json(path, Path(directory, "eat.tsv")) if path.suffix == ".json" else path
        items, stimuli = items_from_norms(norms_path), sorted(filter(str.isalpha, read_norms([norms_path])))
    if len(items) < (min_count := SKIPPED_ITEM_COUNT + TEST_ITEM_COUNT):
        raise InputError(f"{path} gives {len(items):,} items, expected at least {min_count:,} from the whole of EAT")
    return items[SKIPPED_ITEM_COUNT:min_count], stimuli


def _convert_json(path: Path, output_path: Path) -> Path:
    """Convert `path` to TSV at `output_path`. Responses are sorted in EAT's EBCDIC collation: letters before digits."""
    try:
        records = [
            (stimulus.lower(), response.lower(), int(count))
            for stimulus, responses in json.loads(path.read_bytes()).items()
            for entry in responses
            for response, count in entry.items()
        ]
    except (ValueError, AttributeError, TypeError) as error:
        raise InputError(f'{path} must be JSON of the form {{"TEA": [{{"CUP": "12"}}]}}: {error}') from error
    records.sort(key=lambda record: record[1].encode("cp037", errors="replace"))
    rows = ("\t".join(map(str, record)) + "\n" for record in [("stimulus", "response", "count"), *records])
    output_path.write_text("".join(rows), encoding="utf-8")
    return output_path
