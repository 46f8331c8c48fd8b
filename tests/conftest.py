import os
from itertools import count
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import multicue
from multicue.cli import main
from tests.helpers.samples import generate_topical_text

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Return a function that builds an index from paragraphs, with no pruning by default."""
    directory, file_numbers = tmp_path_factory.mktemp("indexes"), count()

    def build_index(texts, **options):
        defaults = {"min_count": 1, "min_pair_count": 1, "layout": "lines", "language": "en", "threads": 1}
        return multicue.build(texts=texts, out=directory / f"{next(file_numbers)}.index", **defaults | options)

    return build_index


@pytest.fixture(scope="session")
def index(build):
    return build(generate_topical_text())


@pytest.fixture(scope="session")
def model(index):
    return index.compile(index.path.with_suffix(".model"))


@pytest.fixture(scope="session")
def english():
    return multicue.load()


@pytest.fixture(params=["index", "model"])
def finder(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def cli(capfd):
    """Return a function that runs a command in-process and returns its exit status, stdout and stderr."""

    def run_command(*arguments):
        status = main(list(map(str, arguments)))
        return status, *capfd.readouterr()

    return run_command


@pytest.fixture(scope="session")
def data():
    if "MULTICUE_DATA" not in os.environ:
        pytest.skip("MULTICUE_DATA is not set")
    return Path(os.environ["MULTICUE_DATA"])
