"""Progress callbacks for long-running operations. The library itself does not print."""

from collections.abc import Callable, Iterable, Iterator

# Arguments: the stage name, the completed work units of the stage, and its total work units or None if unknown.
type Progress = Callable[[str, int, int | None], object]


def ignore_progress(stage: str, completed_count: int, total: int | None) -> None:
    pass


def report_progress[Item](items: Iterable[Item], stage: str, total: int, progress: Progress) -> Iterator[Item]:
    """Yield `items`, and report each one as completed when the consumer requests the next."""
    progress(stage, 0, total)
    for completed_count, item in enumerate(items, 1):
        yield item
        progress(stage, completed_count, total)
