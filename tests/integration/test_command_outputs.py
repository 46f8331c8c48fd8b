"""Tests of overwrite protection for table and plot outputs, and of error handling on the standard streams."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from multicue import OutputError
from multicue.text.settings import TextSettings

requires_posix = pytest.mark.skipif(os.name != "posix", reason="requires a POSIX shell and signals")
MULTICUE = f'"{sys.executable}" -m multicue'
ESCAPES = "\x1b[2J\x9b31m\x07"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch, index):
    monkeypatch.chdir(tmp_path)
    Path("x.index").write_bytes(index.path.read_bytes())
    Path("items.csv").write_text("target,cue1,cue2\ncoffee,dark,cup\n")
    Path("norms.csv").write_text("sea,wave,3\n")


def run_in_shell(command):
    return subprocess.run(f"{MULTICUE} {command}", shell=True, capture_output=True, text=True)


@pytest.mark.parametrize(
    "command",
    [
        "export -i x.index -o out.tsv",
        "export -i x.index --measure g2 -o out.csv",
        "export -i x.index -o out.npz",
        "items norms.csv --cues 1 -o out.tsv",
        "eval items.csv -i x.index --results out.csv",
        "eval items.csv -i x.index --plot out.png",
        "eval items.csv -i x.index --plot out.pdf",
        "eval items.csv -i x.index --histogram out.svg",
        "judge sample items.csv -i x.index -o out.csv",
        "judge sample items.csv -i x.index -o out.tsv",
    ],
)
def test_command_overwrites_only_its_own_output_kind(cli, command):
    *_, output_name = arguments = command.split()
    Path(output_name).write_text("a,b\nmy,notes\n")
    status, _, message = cli(*arguments)
    assert (status, "--force" in message, Path(output_name).read_text()) == (1, True, "a,b\nmy,notes\n")
    assert cli(*arguments, "--force")[0] == cli(*arguments)[0] == 0
    Path(output_name).chmod(0o444)
    assert "read-only" in cli(*arguments)[2]


def test_python_api_applies_same_overwrite_rule(index):
    for write_output in (index.export, index.compile):
        with pytest.raises(OutputError, match="exists and is not"):
            write_output("norms.csv")
        with pytest.raises(OutputError, match="also an input"):
            write_output(index.path, force=True)
    assert Path("norms.csv").read_text() == "sea,wave,3\n"


@pytest.mark.parametrize("rating_text", ["OK", "not sure", ",a note"])
def test_edited_rating_sheet_is_not_overwritten(cli, rating_text):
    command, sheet_path = ["judge", "sample", "items.csv", "-i", "x.index", "-o", "sheet.csv"], Path("sheet.csv")
    cli(*command)
    sheet_path.write_text(edited_text := sheet_path.read_text().rstrip() + rating_text)
    assert "is not a sheet with no ratings" in cli(*command)[2]
    assert sheet_path.read_text() == edited_text


def test_control_characters_are_escaped(cli, build, monkeypatch):
    # Tokenizer version 1 preserves control characters.
    monkeypatch.setattr(TextSettings.__new__, "__defaults__", ("words", False, "en", 1))
    index = build([f"dark {ESCAPES} cup", "other words"] * 3, tokens="whitespace", keep_case=True)
    commands = ["ngrams *", "associates dark", "export -o -", "find dark", "find dark --explain"]
    for command in [*commands, f"associates {ESCAPES}x{ESCAPES} -i{ESCAPES}"]:
        name, *arguments = command.split()
        output = "".join(cli(name, "-i", index.path, *arguments)[1:])
        assert "\\u001b[2J" in output
        assert output.replace("\t", "").replace("\n", "").isprintable()
    output = cli("ngrams", "*", "--json", "-i", index.path)[1]
    assert output.strip().isprintable()
    assert ESCAPES in [entry["ngram"] for entry in json.loads(output)]


@requires_posix
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("ngrams dark -i x.index >&-", "multicue: standard output is closed\n"),
        ("export -i x.index -o - >&-", "multicue: standard output is closed\n"),
        ("find --batch - -i x.index <&-", "multicue: standard input is closed\n"),
        ("build - -o y.index <&-", "multicue: standard input is closed\n"),
        ("ngrams dark -i x.index 1<items.csv", "multicue: cannot write to standard output: Bad file descriptor\n"),
        ("export -i x.index -o - 1<items.csv", "multicue: cannot write -: Bad file descriptor\n"),
        ("ngrams dark -i missing 2>&-", ""),
    ],
)
def test_closed_stream_prints_one_line_error(command, message):
    process = run_in_shell(command)
    assert (process.returncode, process.stdout, process.stderr) == (1, "", message)


@requires_posix
def test_unused_streams_may_be_closed():
    assert run_in_shell("export -i x.index -o out.tsv <&- >&- 2>&-").returncode == 0
    assert Path("out.tsv").read_text().startswith("a\tb\tjoint\n")


@requires_posix
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_stop_signal_leaves_no_temporary_file(cli, monkeypatch, name):
    initial_paths, signal_number = set(Path().iterdir()), getattr(signal, name)
    monkeypatch.setattr(os, "fsync", lambda _: signal.raise_signal(signal_number))
    original_handler = signal.signal(signal_number, signal.SIG_DFL)
    try:
        assert cli("export", "-i", "x.index", "-o", "out.tsv") == (130, "", "multicue: interrupted\n")
        assert set(Path().iterdir()) == initial_paths
        signal.signal(signal_number, signal.SIG_IGN)  # nohup sets the disposition to SIG_IGN.
        assert cli("export", "-i", "x.index", "-o", "out.tsv")[0] == 0
    finally:
        signal.signal(signal_number, original_handler)
