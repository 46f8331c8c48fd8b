import pytest

from multicue.cli import COMMANDS


def get_words(output):
    return [line.split("\t")[0] for line in output.splitlines()]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("build {directory}/missing.txt -o {directory}/out", "missing.txt"),
        ("build {directory}/empty.txt -o {directory}/out", "corpus is empty"),
        ("build {directory}/empty.txt -o {directory}/nowhere/out", "cannot write"),
        ("find zzzz -i {index}", "no known cue: 'zzzz'"),
        ("find dark -i {directory}/truncated", "is truncated"),
        ("find dark -i {directory}/missing", "cannot open"),
        ("find dark:nan -i {index}", "weight of 'dark'"),
        ("find dark -k many -i {index}", "k must be an integer"),
        ("find dark --stem --method ets -i {index}", "--stem is not a setting"),
        ("find dark --method ets -i {model}", "need an index"),
        ("find --not dark -i {index}", "at least one positive cue"),
        ("find --batch {directory}/missing -i {index}", "cannot read"),
        ("eval {directory}/missing", "cannot read"),
        ("eval {directory}/missing --compare --bogus", "in --compare '--bogus': unrecognized"),
        ("eval {directory}/missing --compare", "--compare requires a string of flags"),
        ("eval {directory}/missing --results {directory}/a.png --plot {directory}/a.png", "must be distinct paths"),
        ("fnid dark", "invalid choice"),
    ],
)
def test_failure_prints_one_line(cli, index, model, tmp_path, arguments, message):
    (tmp_path / "empty.txt").touch()
    (tmp_path / "truncated").write_bytes(index.path.read_bytes()[:5000])
    status, output, stderr = cli(
        *(word.format(directory=tmp_path, index=index.path, model=model.path) for word in arguments.split())
    )
    assert (status != 0, output, stderr.count("\n")) == (True, "", 1)
    assert message in stderr
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help(cli, command, capfd):
    with pytest.raises(SystemExit, match="0"):
        cli(command, "--help")
    assert capfd.readouterr().out.startswith(f"usage: multicue {command}")


@pytest.mark.parametrize("content", ["coffee mocha\n", "target\ncoffee\nmocha\n", "word, coffee\nmocha\n"])
def test_exclude_applies_to_every_list_entry(cli, model, tmp_path, content):
    (tmp_path / "words.txt").write_text(content)
    command = ["find", "dark", "cup", "-k", 100, "-i", model.path]
    assert {"coffee", "mocha"} <= set(get_words(cli(*command)[1]))
    assert {"coffee", "mocha"}.isdisjoint(get_words(cli(*command, "--exclude", tmp_path / "words.txt")[1]))
