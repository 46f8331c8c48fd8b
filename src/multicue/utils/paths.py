"""The type of path arguments, and the package data directory."""

import os
from pathlib import Path

type StrPath = str | os.PathLike[str]

DATA_DIRECTORY = Path(__file__).parents[1] / "data"
