"""Tests of `multicue find`, including `--batch`."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from multicue import Suggestion, Suggestions
from multicue.protocol.command_syntax import parse_arguments, parse_line
from multicue.protocol.json_encoding import encode_response
from tests.helpers.interfaces import assert_interfaces_agree, get_words, run_batch


@pytest.fixture
def terminal(monkeypatch, capfd):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda self: True, raising=False)


@pytest.mark.parametrize(
    ("line", "query"),
    [
        ("a meal eaten at 12:00", None),
        ("verse John 3:16", None),
        ("odds of 2:1 or a ratio: 2", None),
        ("dogs' food bowl", None),
        ('a 5" nail -- or a pin', None),
        ("http://example.org:80/x", None),
        ("bank river:2 mp3:.5 sea:-1e0", {"bank": 1, "river": 2, "mp3": 0.5, "sea": -1}),
        ("lunch at 12:00 --not tea --not=cake:2", {"lunch at 12:00": 1, "tea": -1, "cake": -2}),
        (
            """'ice cream':2 "hot dog:3" dogs' --not "new york" """,
            {"ice cream": 2, "hot dog": 3, "dogs'": 1, "new york": -1},
        ),
    ],
)
def test_colon_is_weight_only_after_word(line, query):
    assert parse_line(line) == (query or line)
    if query is None:
        assert parse_arguments([line]) == parse_arguments(line.split()) == line


def test_quoting_does_not_change_weighted_cues():
    assert parse_arguments(["bee sweet:2 hive"]) == parse_arguments(["bee", "sweet:2", "hive"])


def test_unquoted_sentence_is_parsed_as_description(english):
    assert get_words(assert_interfaces_agree(english, "the young of a sheep", 1)) == ["lamb"]


def test_unquoted_suffix_is_not_parsed_as_flag(cli, model):
    assert cli("find", "boats", "ends", "in", "-ing", "-i", model.path)[1].split()[0] == "fishing"


def test_corrections_and_unknown_cues_are_reported(cli, model):
    expected = cli("find", "dark", "coffee", "-i", model.path)[1]
    message = "multicue: read as cues dark, coffee; corrected cofee to coffee\n"
    assert cli("find", "dark", "cofee", "-i", model.path) == (0, expected, message)
    assert cli("find", "dark", "cofee:1", "-i", model.path) == (0, expected, message)
    status, output, stderr = cli("find", "dark", "cofee", "--no-correct", "-i", model.path)
    assert (status, stderr) == (0, "multicue: skipped the unknown cue 'cofee' (did you mean coffee?)\n")
    assert output.split()[::2] == get_words(model.find(["dark"]))


def test_explanation_rows_sum_to_score(cli, finder):
    arguments = ("find", "bank", "water", "--not", "money", "-k", 1, "--explain", "-i", finder.path)
    [entry] = json.loads(cli(*arguments, "--json")[1])
    assert entry["prior"] + sum(contribution["score"] for contribution in entry["shares"]) == pytest.approx(
        entry["score"], abs=1e-3
    )
    rows = [line.split("\t") for line in cli(*arguments)[1].splitlines()]
    assert rows[-1][2] == "(prior)"
    assert sum(float(row[3]) for row in rows) == pytest.approx(entry["score"], abs=0.005 * len(rows))


def test_explanation_has_bars_on_terminal(cli, index, terminal):
    assert "████████" in cli("find", "dark", "cup", "-k", 1, "--explain", "-i", index.path)[1]


def test_batch_responds_before_end_of_input(model):
    command = [sys.executable, "-m", "multicue", "find", "--batch", "-", "--pattern", "co*e", "-i", model.path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def send_request(line):
            process.stdin.write(line)
            process.stdin.flush()
            response = json.loads(process.stdout.readline())
            return response.get("error") or ([entry["word"] for entry in response["suggestions"]], response["unknown"])

        assert (
            send_request(b"\xef\xbb\xbfdark cup\r\n")
            == send_request(b'["dark", "cup"]\n')
            == send_request(b"dark\rcup\n")
            == (["coffee"], [])
        )
        assert send_request(b'dark:2 "the cup" don\'t --not money\n') == (["coffee"], ["don't"])
        assert send_request(b'{"cues": {"dark": 2}, "k": 5, "pattern": "moc*"}\n') == (["mocha"], [])
        for line, message in [
            (b"zzz", "no known cue"),
            (b'{"pattern": null}', "no positive cue"),
            (b"caf\xe9", "not UTF-8"),
            (b"{oops", "not valid JSON"),
            (b"[" * 100_000, "not valid JSON"),
            (b"dark --pattern m*", "where a cue is expected"),
            (b"dark --not", "needs a cue"),
            (b'{"cues": ["dark"], "kk": 1}', "no option"),
            (b'{"cues": ["dark"], "id": NaN}', "id must be"),
            (b'{"cues": 7}', "list of str"),
            (b'"' + b"dark " * 200_000 + b'":2', "at most 10,000"),
            (b"dark " * 300_000, "at most 1,048,576"),
        ]:
            assert message in send_request(line + b"\n")
        assert send_request(b"dark cup\n") == (["coffee"], [])


@pytest.mark.parametrize("terminator", [b"\n", b"\r\n", b"\r"])
def test_batch_accepts_any_line_terminator(model, terminator):
    responses = run_batch(terminator.join([b"dark cup", b"", b"boat", b""]), "-i", model.path, "-k", 1)
    assert [entry.get("error") or entry["suggestions"][0]["word"] for entry in responses] == [
        "coffee",
        "the query has no positive cue",
        model.find(["boat"])[0].word,
    ]


def test_batch_echoes_id_in_error_response(model):
    requests = [
        {"id": 0, "cues": ["dark"]},
        {"id": "é\x9b", "cues": ["zzz"]},
        {"id": 2.5, "k": "x"},
        {"cues": ["dark"]},
    ]
    responses = run_batch(map(json.dumps, requests), "-i", model.path)
    assert [(entry.get("id"), "error" in entry) for entry in responses] == [
        (0, False),
        ("é\x9b", True),
        (2.5, True),
        (None, False),
    ]


def make_clause(kind, value, label, text, start):
    fields = {"kind": kind, "value": value, "label": label, "text": text}
    return fields | {"negated": False, "span": [start, start + len(text)], "status": "applied"}


def test_batch_response_includes_parsed_query(model):
    [response] = run_batch(["dark cofee, starts with m"], "-i", model.path)
    assert response["corrected"] == {"cofee": "coffee"}
    assert response["reading"] == {
        "summary": "cues dark, coffee; pattern m*; corrected cofee to coffee",
        "cues": {"dark": 1, "coffee": 1},
        "description": None,
        "relation": None,
        "constraints": [{"option": "pattern", "value": "m*", "phrase": "starts with m"}],
        "clauses": [
            make_clause("correction", ["cofee", "coffee"], "cofee corrected to coffee", "cofee", 5),
            make_clause("description", "dark coffee", "dark coffee", "dark cofee", 0),
            make_clause("letters", ["m*"], "starts with m", "starts with m", 12),
        ],
    }


@given(st.lists(st.tuples(st.text(), st.floats(-1e20, 1e20), st.none() | st.floats(0, 1))), st.lists(st.text()))
def test_response_is_json_without_control_characters(suggestions, unknown):
    line = encode_response(Suggestions([Suggestion(*entry) for entry in suggestions], [*unknown, "\x1b\x7f\x9b"]))
    assert not {"\x1b", "\x7f", "\x9b"} & set(line.decode())
    response = json.loads(line)
    assert response["unknown"] == [*unknown, "\x1b\x7f\x9b"]
    assert [(entry["word"], entry["score"], entry.get("confidence")) for entry in response["suggestions"]] == [
        (word, pytest.approx(score, abs=1e-4), pytest.approx(confidence, abs=1e-4))
        for word, score, confidence in suggestions
    ]
