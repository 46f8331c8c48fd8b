"""Runs the examples in README.md and in every page under docs/.

The `python`, `pycon`, `console` and `cython` blocks of a page run in order, in one directory and one namespace.
A block is skipped if the line before it is `<!-- not run: REASON -->`. In a `console` block, every command must exit
with status 0, and any output shown must match the actual output line by line. `...` matches any text within a line, or
any number of lines if it is the whole line. Runs of spaces and tabs are equivalent.
"""

import doctest
import os
import re
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import multicue
from tests.helpers.samples import generate_topical_text

ROOT = Path(__file__).parents[2]
CODE_BLOCK = re.compile(r"^(<!-- not run: [^\n]+ -->\n+)?```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
RUNNABLE_LANGUAGES = ("python", "pycon", "console", "cython")
COMMAND_TIMEOUT_SECONDS = 600


def extract_runnable_blocks(markdown):
    blocks = CODE_BLOCK.findall(markdown)
    return [(language, code) for marker, language, code in blocks if language in RUNNABLE_LANGUAGES and not marker]


def find_example_pages():
    paths = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    return [path.relative_to(ROOT).as_posix() for path in paths if extract_runnable_blocks(path.read_text("utf-8"))]


def normalize_lines(text):
    return [" ".join(line.split()) + "\n" for line in text.strip().splitlines()]


def is_output_match(expected, actual):
    patterns = [
        r"(?:.*\n)*" if line == "...\n" else ".*".join(map(re.escape, line.split("...")))
        for line in normalize_lines(expected)
    ]
    return bool(re.fullmatch("".join(patterns), "".join(normalize_lines(actual))))


def run_console_block(code):
    assert code.startswith("$ "), f"code of a console block must start with '$ ', not {code!r}"
    environment = os.environ | {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    for command, expected in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE):
        process = subprocess.run(
            command,
            shell=True,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=COMMAND_TIMEOUT_SECONDS,
        )
        assert process.returncode == 0, f"{command!r} must exit with 0, not {process.returncode}:\n{process.stdout}"
        if expected.strip():
            assert is_output_match(expected, process.stdout), (
                f"{command!r} must print:\n{expected}not:\n{process.stdout}"
            )


def reject_connection(_socket, address):
    pytest.fail(f"an example connected to address {address!r}: put <!-- not run: REASON --> before its block")


@pytest.mark.skipif(os.name != "posix", reason="the examples require a POSIX shell")
@pytest.mark.parametrize("page", find_example_pages())
def test_page_examples_pass(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(socket.socket, "connect", reject_connection)
    Path("corpus").mkdir()
    for name, seed in (("monday", 0), ("tuesday", 1)):
        Path(f"corpus/{name}.txt").write_text("\n".join(generate_topical_text(seed=seed)), encoding="utf-8")
    multicue.build("corpus", "wiki.index")

    namespace = {"multicue": multicue}
    for language, code in extract_runnable_blocks((ROOT / page).read_text("utf-8")):
        if language == "console":
            run_console_block(code)
        elif language == "cython":  # The first line is a comment with the file name.
            Path(re.match(r"# (\S+)", code)[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(code, namespace)
        else:
            test = doctest.DocTestParser().get_doctest(code, namespace, page, page, 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert not runner.run(test, clear_globs=False).failed
            namespace = test.globs


def test_page_discovery_includes_readme_and_docs():
    pages = find_example_pages()
    assert "README.md" in pages
    assert any(page.startswith("docs/") for page in pages)


def test_marker_skips_only_the_next_block():
    markdown = "<!-- not run: requires a server -->\n```python\na\n```\n\n```sh\nb\n```\n\n```python\nc\n```\n"
    assert extract_runnable_blocks(markdown) == [("python", "c\n")]


@pytest.mark.parametrize(
    ("expected", "is_match"),
    [
        ("tea   1.5\ncup   0.5\n", True),
        ("tea ...\ncup ...\n", True),
        ("tea 1.5\n...\n", True),
        ("...\ntea 1.5\ncup 0.5\n", True),
        ("cup 0.5\ntea 1.5\n", False),
        ("tea 1.6\ncup 0.5\n", False),
        ("tea 1.5\n", False),
        ("tea\ncup\n", False),
        ("tea ...\n", False),
        ("t.* 1.5\ncup 0.5\n", False),
    ],
)
def test_output_comparison_checks_order_numbers_and_whole_lines(expected, is_match):
    assert is_output_match(expected, "tea\t1.5\ncup\t0.5\n") == is_match
