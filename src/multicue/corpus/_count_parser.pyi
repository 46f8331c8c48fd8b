from enum import IntEnum

from multicue.text._word_table import WordTable

class Syntax(IntEnum):
    COUNT = 0
    YEAR = 1
    TRIPLES = 2

def count_lines(block: bytes) -> int: ...

class CountParser:
    spellings: WordTable
    def parse_block(self, block: bytes, syntax: Syntax, delimiter: int, is_tagged: bool) -> list[tuple[int, bytes]]: ...
    def pop_results(self) -> tuple[dict[int, bytes], list[int], list[int], int, int]: ...
