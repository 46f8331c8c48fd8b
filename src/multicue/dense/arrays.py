"""Size validation for arrays that compiled code reads without bounds checks."""

from typing import Any

from multicue.errors import FormatError
from multicue.storage.container import Container, ItemType


def read_sized_array(container: Container, name: str, item_type: ItemType, expected_size: int) -> memoryview[Any]:
    array = container.get_array(name, item_type)
    if len(array) != expected_size:
        raise FormatError(
            f"{container.name} is damaged: array {name!r} must have {expected_size:,} items, got {len(array):,}"
        )
    return array
