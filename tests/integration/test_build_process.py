import os
import signal
import subprocess
import sys
import time

import pytest

import multicue
from tests.helpers.samples import generate_topical_text

requires_posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


def test_large_vocabulary_round_trips(build):
    words = [f"{i:x}" for i in range(300_000)]
    texts = [" ".join(words[start : start + 5]) for start in range(0, len(words), 5)]
    index = build(texts, language="none", resources=["bigram"], order=2)
    assert index.words() == sorted(words)
    assert index.count(words[-2:]) == 1


@requires_posix
def test_full_disk_preserves_existing_output(tmp_path):
    output_path = tmp_path / "out.index"
    output_path.write_bytes(b"old")
    command = f'ulimit -f 200; exec "{sys.executable}" -m multicue build - --force -o "{output_path}"'
    result = subprocess.run(
        command, shell=True, input="\n".join(generate_topical_text(2000)), capture_output=True, text=True
    )
    assert (result.returncode, result.stderr) == (1, f"multicue: cannot write {output_path}: File too large\n")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@requires_posix
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_signal_preserves_existing_output(tmp_path, signal_name):
    output_path = tmp_path / "out.index"
    output_path.write_bytes(b"old")
    command = [sys.executable, "-m", "multicue", "build", "-", "--force", "-o", output_path]

    def reset_signals():  # A background or nohup process inherits SIG_IGN for these signals.
        for signal_number in (signal.SIGINT, signal.SIGHUP):
            signal.signal(signal_number, signal.SIG_DFL)

    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, preexec_fn=reset_signals) as process:
        while not list(tmp_path.glob(".multicue-spill-*")):
            process.stdin.write(b"dark coffee beans\n" * 10_000)
            time.sleep(0.001)
        process.send_signal(getattr(signal, signal_name))
        stderr = process.communicate()[1]
    assert output_path.read_bytes() == b"old"
    if signal_name == "SIGKILL":
        [temporary_path] = tmp_path.glob("*.partial")
        with pytest.raises(multicue.FormatError):
            multicue.load(temporary_path)
    else:
        assert (stderr, list(tmp_path.iterdir())) == (b"multicue: interrupted\n", [output_path])


@requires_posix
@pytest.mark.parametrize("name", ["-", "/dev/stdout", "/dev/fd/1"])
def test_output_appends_to_redirected_stdout(tmp_path, name):
    log_path = tmp_path / "log"
    log_path.write_bytes(b"log\n")
    program = (
        f"from multicue.utils.atomic import *\nwith Output({name!r}, OutputKind('', bool)).open() as f: f.write(b'x')"
    )
    with log_path.open("ab") as file:
        subprocess.run([sys.executable, "-c", program], stdout=file, check=True)
    assert log_path.read_bytes() == b"log\nx"
