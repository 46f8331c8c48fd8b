"""Sends one query through every interface, and asserts that the results are equal."""

import io
import json
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import multicue
from multicue.cli import main
from multicue.server import create_app
from tests.helpers.serving import serve_app


def to_pairs(suggestions):
    return list(map(tuple, suggestions))


def get_words(suggestions):
    return [word for word, _ in suggestions]


def assert_python_calls_agree(finder, query, k=10, **options):
    """Assert that all Python entry points of `finder` return the same suggestions for `query`, and return them."""
    suggestions = finder.find(query, k, **options)
    for batch_result in finder.find_many([query] * 3, k, threads=2, **options):
        assert (batch_result, batch_result.unknown, batch_result.reading) == (
            suggestions,
            suggestions.unknown,
            suggestions.reading,
        )
    if isinstance(query, list) and query:
        assert finder.find(iter(query), k, **options) == suggestions  # An iterator bypasses the fast path.
        if not suggestions.unknown:
            assert finder.find(dict.fromkeys(query, 1), k, **options) == suggestions
    if not isinstance(query, str) and suggestions.reading is None and not isinstance(finder, multicue.Ensemble):
        weights = [*(query.values() if isinstance(query, dict) else [1] * len(query)), 1]
        ids, scores = finder.find_many(np.array([[*finder.ids(query), -1]]), k, weights=weights, **options)
        assert list(zip(finder.words(ids[0]), scores[0].tolist(), strict=False)) == to_pairs(suggestions)
    return suggestions


def assert_interfaces_agree(finder, query, k=10, **options):
    """Assert that Python, the CLI, `--batch` and HTTP return the same suggestions for `query`, and return them."""
    suggestions = assert_python_calls_agree(finder, query, k, **options)
    expected = [
        {name: pytest.approx(value, abs=1e-4) for name, value in suggestion._asdict().items() if value is not None}
        for suggestion in suggestions
    ]
    request = {"cues": query, "k": k} | options
    with tempfile.TemporaryDirectory() as directory:
        input_flags = [part for member in getattr(finder, "members", [finder]) for part in ("-i", str(member.path))]
        flags = [*input_flags, "-k", str(k), *_format_flags(options, Path(directory))]
        if not isinstance(query, str) and "correct" not in options:
            flags.append("--no-correct")  # Python corrects only str queries by default.
        argument_lists = _format_query_arguments(query)
        for arguments in argument_lists:
            assert json.loads(run_command(["find", *flags, "--json", *arguments])) == expected, arguments
        lines = [" ".join(f'"{part}"' if " " in part else part for part in arguments) for arguments in argument_lists]
        responses = run_batch([line for line in lines if '""' not in line], *flags) + run_batch(
            [json.dumps(request)], *input_flags
        )
    for response in [*responses, *_query_http(finder, request)]:
        assert (response.get("suggestions"), response.get("unknown")) == (expected, list(suggestions.unknown)), response
        assert response.get("corrected", {}) == suggestions.corrected
    return suggestions


def run_batch(lines, *flags):
    """Return the decoded `--batch` responses to `lines`, which is an iterable of str or the raw input bytes."""
    data = lines if isinstance(lines, bytes) else "".join(line + "\n" for line in lines).encode()
    return list(map(json.loads, run_command(["find", "--batch", "-", *map(str, flags)], data).split(b"\n")[:-1]))


def run_command(arguments, stdin=b""):
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.TextIOWrapper(io.BytesIO(), "utf-8")
    input_stream = io.TextIOWrapper(io.BufferedReader(io.BytesIO(stdin)), "utf-8")
    with redirect_stdout(stdout), redirect_stderr(stderr), mock.patch.object(sys, "stdin", input_stream):
        status = main(arguments)
    stdout.flush()
    stderr.flush()
    assert status == 0, stderr.buffer.getvalue()
    return stdout.buffer.getvalue()


def _format_query_arguments(query):
    """Return the equivalent argument lists for `query`. A str query has a quoted and an unquoted form."""
    if isinstance(query, str):
        has_flag = any(word.startswith("-") for word in query.split())
        return [[query]] if has_flag else [[query], query.split()]
    weights = query if isinstance(query, dict) else dict.fromkeys(query, 1)
    cue_arguments = [
        [f"{cue}:{weight}"] if weight >= 0 else ["--not", f"{cue}:{-weight}"] for cue, weight in weights.items()
    ]
    return [[part for parts in cue_arguments for part in parts]]


def _format_flags(options, directory):
    for name, value in options.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif name in ("within", "exclude"):
            (directory / name).write_text("".join(word + "\n" for word in value), encoding="utf-8")
            yield f"--{flag}={directory / name}"
        else:
            yield f"--{flag}={','.join(map(str, value)) if isinstance(value, list) else value}"


def _query_http(finder, request):
    with serve_app(create_app(finder, offensive=request.get("offensive", False))) as client:
        responses = client.post("/api/find", json=[request]).json()
        cues = request["cues"]
        if isinstance(cues, str) or (isinstance(cues, list) and len(cues) > 1):
            responses.append(client.get_json("/api/find", **request))
    return responses
