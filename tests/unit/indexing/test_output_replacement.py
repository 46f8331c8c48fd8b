import errno
import gc
import os
from itertools import permutations
from pathlib import Path

import pytest

import multicue
from multicue import OutputError
from multicue.indexing.budget import Budget
from multicue.indexing.shards import ShardCounter
from multicue.storage.container import Container
from tests.helpers.leipzig_download import write_download
from tests.helpers.small_budget import shrink_budget

COMMANDS = ("build", "merge", "import", "compile")
TEXTS = [f"dark coffee number {number}" for number in range(30)]
PROCESS_MAPS = Path("/proc/self/maps")


@pytest.fixture
def writers(tmp_path, build):
    """Return a dict from command name to a function that takes `output_path` and keyword options."""
    index, download = build(TEXTS), write_download(tmp_path / "eng", {(2, 4): (3, 700), (4, 5): (3, 700)}, {})
    return {
        "build": lambda output_path, **options: multicue.build(
            texts=TEXTS, out=output_path, language="en", threads=1, **options
        ),
        "merge": lambda output_path, **options: multicue.merge([index.path], output_path, threads=1, **options),
        "import": lambda output_path, **options: multicue.import_leipzig(
            download, output_path, language="en", **options
        ),
        "compile": lambda output_path, **options: index.compile(output_path, threads=1, **options),
    }


@pytest.fixture
def windows_rename(monkeypatch):
    """Make `Path.replace` fail for a memory-mapped file, as on Windows. Disable GC, which could unmap the file."""
    if not PROCESS_MAPS.exists():
        pytest.skip("requires /proc/self/maps")

    def replace_unmapped_file(source, target):
        if any(line.endswith((str(source), str(target))) for line in PROCESS_MAPS.read_text().splitlines()):
            raise PermissionError(errno.EACCES, "Access is denied")
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace_unmapped_file)
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize(("first_command", "second_command"), list(permutations(COMMANDS, 2)))
def test_replacing_output_of_other_command_requires_force(writers, tmp_path, first_command, second_command):
    output_path = tmp_path / "out"
    expected = writers[first_command](output_path).path.read_bytes()
    with pytest.raises(OutputError, match=r"exists and is not.*--force"):
        writers[second_command](output_path)
    assert output_path.read_bytes() == expected
    assert writers[second_command](output_path, force=True).path.read_bytes() != expected


@pytest.mark.usefixtures("windows_rename")
@pytest.mark.parametrize("command", COMMANDS)
def test_target_is_not_mapped_at_rename(writers, tmp_path, command):
    output_path = tmp_path / "out"
    expected = writers[command](output_path).content_id
    with writers[command](output_path) as finder:
        assert finder.find([finder.words()[1]], within=finder.words())
    assert writers[command](output_path).content_id == expected


@pytest.mark.usefixtures("windows_rename")
def test_open_target_error_says_to_close_it_and_preserves_both_files(tmp_path):
    output_path = tmp_path / "out.index"
    index = multicue.build(texts=["dark coffee"], out=output_path)
    with pytest.raises(OutputError, match="has it open, close it first") as error:
        multicue.build(texts=["green tea"], out=output_path)
    [preserved_path] = set(tmp_path.iterdir()) - {output_path}
    assert str(error.value).endswith(str(preserved_path))
    assert (index.words(), multicue.load(preserved_path).words()) == (["coffee", "dark"], ["green", "tea"])


@pytest.mark.usefixtures("windows_rename")
def test_rerun_task_does_not_replace_mapped_run(writers, tmp_path, monkeypatch):
    spill_counts, mapped_runs = ShardCounter.spill_counts, []

    def spill_counts_twice(counter, task):
        mapped_runs.append(Container(spill_counts(counter, task)))
        return spill_counts(counter, task)

    expected = writers["build"](tmp_path / "expected").content_id
    shrink_budget(monkeypatch, shard_tokens=50)
    monkeypatch.setattr(ShardCounter, "spill_counts", spill_counts_twice)
    assert writers["build"](tmp_path / "out").content_id == expected
    assert len(mapped_runs) == 3


@pytest.mark.parametrize(
    ("command", "file_prefix"),
    [("build", "tokens"), ("build", "ids-"), ("build", ".multicue"), ("merge", ".multicue"), ("import", "sorted-")],
)
def test_full_spill_disk_error_names_spill_directory(writers, tmp_path, monkeypatch, command, file_prefix):
    spill_directory, open_path = tmp_path / "spill", Path.open

    def open_on_full_disk(path, *arguments, **options):
        if path.is_relative_to(spill_directory) and path.name.startswith(file_prefix):
            raise OSError(errno.ENOSPC, "No space left on device")
        return open_path(path, *arguments, **options)

    spill_directory.mkdir()
    shrink_budget(monkeypatch, shard_tokens=50)
    monkeypatch.setattr(Budget, "sort_buffer_bytes", 1)
    monkeypatch.setattr(Path, "open", open_on_full_disk)
    with pytest.raises(OutputError, match=r"^cannot write spill files in .*spill.*: No space left.* Set spill_dir"):
        writers[command](tmp_path / "out", spill_dir=spill_directory)
    assert not (tmp_path / "out").exists()
    assert not any(spill_directory.iterdir())
