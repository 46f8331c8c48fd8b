"""Writes the fused ranker's weights file."""

import json
from collections.abc import Mapping
from typing import Any

from multicue.methods import fused


def update_weights(arrays: Mapping[str, list[Any]]) -> None:
    """Replace `arrays` in the file at `fused.WEIGHTS_PATH`, and keep its other arrays."""
    weights = json.loads(fused.WEIGHTS_PATH.read_bytes()) | dict(arrays)
    lines = (f'"{name}": {json.dumps(values)}' for name, values in weights.items())
    fused.WEIGHTS_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    fused.load_bundled_weights.cache_clear()
