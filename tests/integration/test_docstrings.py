"""Runs the doctests. A module's doctests run in source order and share a namespace and working directory."""

import doctest
import pkgutil
from importlib import import_module

import pytest

import multicue


def find_doctests(name):
    doctests = doctest.DocTestFinder().find(import_module(name))
    return sorted((test for test in doctests if test.examples), key=lambda test: test.lineno or 0)


MODULES = [
    module.name for module in pkgutil.walk_packages(multicue.__path__, "multicue.") if "__main__" not in module.name
]


@pytest.mark.parametrize("name", list(filter(find_doctests, ["multicue", *MODULES])))
def test_doctests_pass(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = vars(import_module(name)) | {"multicue": multicue}
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
    for test in find_doctests(name):
        test.globs = namespace
        assert not runner.run(test, clear_globs=False).failed
