import os
import sys
from pathlib import Path

import pytest

from multicue.errors import ArgumentError, OutputError
from multicue.utils.atomic import Output, OutputKind

REPORT_KIND = OutputKind("a report", lambda path: path.read_bytes().startswith(b"report"))
requires_posix = pytest.mark.skipif(os.name != "posix", reason="requires POSIX links, named pipes and devices")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write_report(path, kind=REPORT_KIND, **options):
    with Output(path, kind, **options).open() as file:
        file.write(b"report 2")


def list_file_names():
    return [path.name for path in Path().iterdir()]


def create_file(content):
    Path("a.txt").write_bytes(content)
    return Path("a.txt")


@pytest.mark.parametrize(("content", "force"), [(b"report 1", False), (b"", False), (b"a novel", True)])
def test_same_kind_empty_or_forced_file_is_replaced(content, force):
    write_report(create_file(content), force=force)
    assert Path("a.txt").read_bytes() == b"report 2"
    assert list_file_names() == ["a.txt"]


@pytest.mark.parametrize("name", ["a.txt", "none/../a.txt"])
def test_other_file_is_preserved(name):
    path = create_file(b"a novel")
    with pytest.raises(OutputError, match=r"is not a report.*--force"):
        write_report(name)
    with pytest.raises(ArgumentError, match="force must be"):
        write_report(name, force="no")
    assert path.read_bytes() == b"a novel"


@requires_posix
@pytest.mark.parametrize("name", ["a.txt", "none/../a.txt", "soft", "hard"])
@pytest.mark.parametrize("source", ["a.txt", "-"])
def test_input_is_preserved_under_any_name_even_with_force(name, source, monkeypatch):
    path = create_file(b"report 1")
    Path("soft").symlink_to(path)
    Path("hard").hardlink_to(path)
    with path.open() as file:
        monkeypatch.setattr(sys, "stdin", file)
        with pytest.raises(OutputError, match="also an input"):
            write_report(name, inputs=[None, "missing", source], force=True)
    assert Path(name).resolve().read_bytes() == b"report 1"


def test_read_only_file_is_preserved_for_root(monkeypatch):
    path = create_file(b"report 1")
    path.chmod(0o444)
    monkeypatch.setattr(os, "access", lambda *_: True)  # os.access returns True for root.
    with pytest.raises(OutputError, match="read-only"):
        write_report(path, force=True)
    assert path.read_bytes() == b"report 1"


def test_failed_write_preserves_target_and_removes_temporary_file():
    path = create_file(b"report 1")
    with pytest.raises(KeyboardInterrupt), Output(path, REPORT_KIND).open():
        raise KeyboardInterrupt
    assert (list_file_names(), path.read_bytes()) == (["a.txt"], b"report 1")


def test_failed_rename_preserves_output_and_reports_its_path(monkeypatch):
    def raise_sharing_violation(*_):
        raise PermissionError(13, "the file is in use")

    path = create_file(b"report 1")
    monkeypatch.setattr(Path, "replace", raise_sharing_violation)
    with pytest.raises(OutputError, match=r"in use.*has it open, close it") as error:
        write_report(path)
    (preserved_name,) = set(list_file_names()) - {"a.txt"}
    assert str(error.value).endswith(preserved_name)
    assert (preserved_name[:2], Path(preserved_name).read_bytes(), path.read_bytes()) == (
        "a-",
        b"report 2",
        b"report 1",
    )


def test_file_created_during_write_is_preserved():
    with pytest.raises(OutputError, match="finished output is in"), Output("a.txt", REPORT_KIND).open():
        create_file(b"a novel")
    assert Path("a.txt").read_bytes() == b"a novel"


@requires_posix
@pytest.mark.parametrize(
    ("name", "cause"), [("loop", "symbolic links"), (".", "not a regular file"), ("none/a.txt", "No such file")]
)
def test_constructor_rejects_unwritable_path(name, cause):
    Path("loop").symlink_to("loop")
    with pytest.raises(OutputError, match=cause):
        Output(name, REPORT_KIND)


@requires_posix
def test_pipe_accepts_only_streamable_kind():
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_report("pipe")
        assert reader.read() == b"report 2"
    assert Path("pipe").is_fifo()
    with pytest.raises(OutputError, match="a report must be written to a regular file"):
        write_report("pipe", REPORT_KIND._replace(is_streamable=False))
