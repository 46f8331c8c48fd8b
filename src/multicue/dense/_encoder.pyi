from array import array

from multicue.dense.wordpiece import WordPieceTokenizer
from multicue.storage.container import Container

WINDOW_SIZE: int
WEIGHT_ZERO_POINT: int
PANEL_ROWS: int
PANEL_COLUMNS: int

class Encoder:
    @property
    def dimensions(self) -> int: ...
    @property
    def tokenizer(self) -> WordPieceTokenizer: ...
    @property
    def array_names(self) -> list[str]: ...
    def __init__(self, container: Container) -> None: ...
    def __call__(self, text: str) -> array[float]: ...
