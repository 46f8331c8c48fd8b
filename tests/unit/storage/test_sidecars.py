"""Tests the discovery and validation of a model's sidecar files."""

import os
import shutil

import pytest

import multicue
from multicue import FormatError
from multicue.storage.container import Container, write_sidecar

KINDS = ["dictionary", "encoder", "sounds"]
UNRELATED_CONTENTS = {
    "empty": b"",
    "word list": b"aardvark\nabacus\n" * 20,
    "text that starts with the magic number": b"MULTICUE notes\n" * 20,
    "binary": bytes(range(256)),
    "zeros": bytes(256),
}
CORRUPTIONS = {
    "magic number": lambda content: b"X" + content[1:],
    "version": lambda content: content[:8] + b"\0" + content[9:],
    "size field": lambda content: content[:24] + b"\xff" * 8 + content[32:],
    "manifest": lambda content: content[:-2] + b"xx",
    "truncated header": lambda content: content[:20],
    "truncated manifest": lambda content: content[:-1],
    "appended bytes": lambda content: content + b"\n",
}


@pytest.fixture
def model_path(model, tmp_path):
    return shutil.copy(model.path, tmp_path / "my.model")


def assert_queries_are_unaffected(model_path, expected_model):
    with multicue.load(model_path) as actual_model:
        for query in (["dark", "beans"], "a dark drink made of the beans"):
            assert actual_model.find(query) == expected_model.find(query)
        assert actual_model.entry("coffee") == expected_model.entry("coffee")
        assert actual_model.info() == expected_model.info()
        actual_model.verify()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", UNRELATED_CONTENTS)
def test_unrelated_file_is_ignored(model, model_path, kind, name):
    model_path.with_suffix(f".{kind}").write_bytes(UNRELATED_CONTENTS[name])
    assert_queries_are_unaffected(model_path, model)


def test_directory_index_and_model_are_ignored(index, model, model_path):
    model_path.with_suffix(".dictionary").mkdir()
    shutil.copy(index.path, model_path.with_suffix(".encoder"))
    shutil.copy(model.path, model_path.with_suffix(".sounds"))
    assert_queries_are_unaffected(model_path, model)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="requires os.mkfifo")
def test_named_pipe_is_not_opened(model, model_path):
    os.mkfifo(model_path.with_suffix(".dictionary"))
    assert_queries_are_unaffected(model_path, model)


@pytest.mark.parametrize("name", CORRUPTIONS)
def test_corrupt_sidecar_raises_format_error(model, model_path, name):
    with write_sidecar(model_path, "dictionary", model.manifest["vocabulary"]["id"]):
        pass
    path = model_path.with_suffix(".dictionary")
    path.write_bytes(CORRUPTIONS[name](path.read_bytes()))
    with pytest.raises(FormatError, match=r"my\.dictionary"):
        multicue.load(model_path).entry("coffee")


def test_sidecar_must_match_kind_and_vocabulary_id(model, model_path):
    container = Container(model_path)
    assert container.open_sidecar("notes") is None
    with write_sidecar(model_path, "notes", model.manifest["vocabulary"]["id"]) as writer:
        writer.add("text", b"content")
    assert bytes(container.open_sidecar("notes").get_array("text")) == b"content"
    shutil.copy(model_path.with_suffix(".notes"), model_path.with_suffix(".sounds"))
    with pytest.raises(FormatError, match="kind must be 'sounds', not 'notes'"):
        container.open_sidecar("sounds")
    with write_sidecar(model_path, "notes", "0123"):
        pass
    with pytest.raises(FormatError, match="vocabulary id 0123 does not match"):
        container.open_sidecar("notes")
