"""End-to-end tests of recipes.papers and bench.papers on synthetic git repositories."""

import json
import runpy
import subprocess
from hashlib import sha256
from itertools import product

import pytest

from multicue.evaluation import read_items
from recipes.papers import corpora
from recipes.papers.__main__ import main
from tests.helpers.samples import TOPICS, generate_topical_text

pytestmark = pytest.mark.tools

PARAGRAPHS = [f"{paragraph.rstrip('.')}." for paragraph in generate_topical_text(300)]
BOOK = "PART ONE OF A BOOK\r\n\r\nIt was a _very_ dark\r\nnight--and cold.\r\n\r\nProduced by a large team.\r\n"


def format_article(title, *paragraphs):
    return "\n".join([f'<doc id="1" url="http://example.org" title="{title}">', title, "", *paragraphs, "</doc>\n"])


FILES = {
    "02807_Project": {
        "Data/Dataset1/AA/wiki_00": format_article("Tea", "Tea &amp; cake are <b>served</b> daily.", "Too short."),
        "AA/wiki_00": format_article("Other", "This file is outside the corpus."),
    },
    "wikiVisual": {
        "text/AA/wiki_00": format_article("Tea", "This is an older version of it.") + format_article("B", *PARAGRAPHS)
    },
    "document_similarity_using_tfidf": {
        "data/Café.txt": "This article is about the shop.\nA heading of five words\nIt sells tea and coffee.[12]\n"
    },
    "data": {"dump/a.txt": "It sells tea and coffee.\nA Book of Tea, ISBN 1234.\n" + "\n".join(PARAGRAPHS)},
    "FewShotAuthorClassificationMetaLearning": {
        "Gutenberg/txt/A Writer___Night.txt": BOOK,
        "Gutenberg/txt/Agatha Christie___Story.txt": "This author is not in the corpus.\n",
        "Gutenberg/txt/B Writer___Large.txt": "This file is too large to read.\n" + " " * (4 << 20),
        "Gutenberg/txt/C Writer___Topics.txt": "\n\n".join(PARAGRAPHS),
    },
}


def run_git(directory, *arguments):
    config_flags = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "core.autocrlf=false"]
    command = ["git", *config_flags, "-C", directory, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Return a directory with full repositories in `full/` and their bare partial clones in `partial/`."""
    root = tmp_path_factory.mktemp("sources")
    with pytest.MonkeyPatch.context() as patch:
        for corpus_name, recipe in corpora.CORPORA.items():
            repositories = []
            for repository in recipe.repositories:
                directory = repository.get_directory(root / "full")
                for name, text in FILES[directory.name].items():
                    (directory / name).parent.mkdir(parents=True, exist_ok=True)
                    (directory / name).write_bytes(text.encode())
                for command in ("init", "config uploadpack.allowFilter true", "add .", "commit -m Initial"):
                    run_git(directory, *command.split())
                clone_flags = ["--bare", "--filter=blob:limit=4m"]
                run_git(root, "clone", *clone_flags, directory.as_uri(), repository.get_directory(root / "partial"))
                repositories.append(repository._replace(commit=run_git(directory, "rev-parse", "HEAD")))
            patch.setitem(corpora.CORPORA, corpus_name, recipe._replace(repositories=repositories))
        yield root


@pytest.fixture
def run_recipe(monkeypatch):
    def run_recipe(*arguments):
        monkeypatch.setattr("sys.argv", ["recipes.papers", *map(str, arguments)])
        main()

    return run_recipe


@pytest.fixture
def run_benchmark(monkeypatch, capfd):
    def run_benchmark(*arguments):
        monkeypatch.setattr("sys.argv", ["bench.papers", *map(str, arguments)])
        runpy.run_module("bench.papers", run_name="__main__")
        return capfd.readouterr().out

    return run_benchmark


@pytest.mark.parametrize("clone_kind", ["full", "partial"])
def test_recipe_keeps_only_unique_prose(sources, run_recipe, tmp_path, clone_kind):
    run_recipe(sources / clone_kind, tmp_path)
    paragraphs = list(dict.fromkeys(paragraph for paragraph in PARAGRAPHS if len(paragraph.split()) >= 5))
    assert {path.name: path.read_text("utf-8").splitlines() for path in tmp_path.iterdir()} == {
        "wikipedia-core.txt": ["Tea & cake are served daily.", *paragraphs],
        "wikipedia-linked.txt": ["It sells tea and coffee.", *paragraphs],
        "books.txt": ["It was a very dark night—and cold.", *paragraphs],
    }
    with pytest.raises(SystemExit, match="use --force"):
        run_recipe(sources / clone_kind, tmp_path)
    run_recipe(sources / clone_kind, tmp_path, "--stride", 3, "--force")
    assert (tmp_path / "books.txt").read_text("utf-8") == "It was a very dark night—and cold.\n"


def test_recipe_output_runs_experiments(sources, run_recipe, run_benchmark, tmp_path):
    stimuli = ["".join(letters) for letters in product("bcdfghjklmnpqrst", repeat=3)]
    cues = sorted({word for word in next(iter(TOPICS.values())).lower().split() if word.isascii()})[:5]
    responses = ["10", *reversed(cues)]  # All counts are equal, and EAT sorts numbers last.
    norms = {stimulus.upper(): [{cue.upper(): "2"} for cue in responses] for stimulus in [*stimuli, "two words"]}
    (tmp_path / "eat.json").write_text(json.dumps(norms))
    run_recipe(sources / "partial", tmp_path, "--eat", tmp_path / "eat.json")
    assert (tmp_path / "eat-stimuli.txt").read_text().split() == stimuli
    expected_targets = sorted(stimuli, key=lambda stimulus: sha256(stimulus.encode()).digest())[2000:4000]
    assert read_items(tmp_path / "eat-test.tsv") == [(target, tuple(cues)) for target in expected_targets]

    (items := tmp_path / "few.tsv").write_text("".join((tmp_path / "eat-test.tsv").read_text().splitlines(True)[:20]))
    flags = ["--items", items, "--stimuli", tmp_path / "eat-stimuli.txt", "--only", "ets"]
    outputs = [
        run_benchmark(tmp_path, *(tmp_path / name for name in names), *flags)
        for names in (corpora.CORPORA, ["books.txt"])
    ]
    assert all("| stoplist and cutoff 10 |" in output for output in outputs)
    word_counts = [int(output.partition("ETS on ")[2].split()[0].replace(",", "")) for output in outputs]
    assert word_counts[0] > 2 * word_counts[1]  # The second run must not reuse the first one's cached index.


@pytest.mark.parametrize(
    ("content", "message"), [("[1]", "must be JSON of the form"), ('{"A": [{"B": "1"}]}', "gives 0 items")]
)
def test_recipe_rejects_invalid_eat(sources, run_recipe, tmp_path, content, message):
    (tmp_path / "eat.json").write_text(content)
    with pytest.raises(SystemExit, match=message):
        run_recipe(sources / "full", tmp_path, "--eat", tmp_path / "eat.json")


def test_missing_clones_are_listed_with_commands(run_recipe, tmp_path):
    with pytest.raises(SystemExit) as error:
        run_recipe(tmp_path, tmp_path / "out")
    assert str(error.value).count("git clone --bare") == len(FILES)


def test_missing_benchmark_inputs_name_recipe(run_benchmark, tmp_path):
    with pytest.raises(SystemExit, match=r"(?s)books\.txt, .*items\.tsv, .*python -m recipes\.papers"):
        run_benchmark(tmp_path, tmp_path / "books.txt", "--items", tmp_path / "items.tsv", "--stimuli", tmp_path / "s")
