"""Tests of the virtual environments in which the benchmarks install baseline libraries and earlier releases."""

import subprocess
import zipfile
from pathlib import Path

import pytest

pytestmark = pytest.mark.tools

# This PEP 517 backend has no build requirements, so installing the test package needs no package index.
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
BACKEND = """import shutil
def build_wheel(wheel_directory, config_settings=None, metadata_directory=None):
    shutil.copy("peer-1-py3-none-any.whl", wheel_directory)
    return "peer-1-py3-none-any.whl"
"""


@pytest.fixture
def report():
    from bench.measuring import Report

    return Report()


def commit_package(repository, message):
    """Commit to `repository` a package whose `peer` module prints `message`."""
    (repository / "pyproject.toml").write_text(PYPROJECT)
    (repository / "backend.py").write_text(BACKEND)
    with zipfile.ZipFile(repository / "peer-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("peer.py", f"print({message!r})")
        wheel.writestr("peer-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: peer\nVersion: 1\n")
        wheel.writestr("peer-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr("peer-1.dist-info/RECORD", "")
    git = ["git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", message]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


def test_install_commit_installs_revision_and_reuses_environment(report, tmp_path, monkeypatch):
    from bench import releases

    (repository := tmp_path / "repository").mkdir()
    commit_package(repository, "first")
    commit_package(repository, "second")
    monkeypatch.setattr(releases, "REPOSITORY", repository)

    python = releases.install_commit("HEAD~1", tmp_path, report)
    assert subprocess.check_output([python, "-m", "peer"], text=True) == "first\n"
    (sentinel := Path(python).with_name("sentinel")).touch()
    assert releases.install_commit("HEAD~1", tmp_path, report) == python
    assert sentinel.exists()


def test_peer_is_skipped_without_working_interpreter(report, tmp_path, monkeypatch):
    from bench.environments import prepare_environment

    (shim := tmp_path / "python3.12").write_text("#!/bin/sh\nexit 127\n")
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))

    assert prepare_environment("peer", "peer", ["3.13", "3.12"], tmp_path, report) is None
    report.write(tmp_path)
    assert "Skipped peer: expected Python 3.13 or 3.12 on PATH, found none." in (tmp_path / "results.md").read_text()


def test_peer_is_skipped_if_installation_fails(report, tmp_path):
    from bench.environments import CURRENT_PYTHON_VERSION, prepare_environment

    requirement = str(tmp_path / "missing-1-py3-none-any.whl")
    assert prepare_environment("peer", requirement, [CURRENT_PYTHON_VERSION], tmp_path, report) is None
    [notice], [log_path] = report.notices, tmp_path.glob("environments/*/pip.log")
    assert notice.startswith("Skipped peer: pip failed")
    assert notice.endswith(f"see {log_path}.")
    assert requirement in log_path.read_text()
