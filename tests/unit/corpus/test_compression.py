import pytest
from xopen import xopen

from multicue.errors import InputError
from tests.helpers.corpus_reading import LINES, PROSE, read_file


@pytest.fixture(params=["gz", "bz2", "xz", "zst"])
def path(request, tmp_path):
    path = tmp_path / f"a.txt.{request.param}"
    with xopen(path, "wb", threads=0) as file:
        file.write(LINES.encode())
    return path


def make_corrupt_streams(stream):
    return [stream[:1], stream[:100], stream[:-1], stream[:4] + b"\xff" * 40 + stream[44:], b"?" + stream[1:]]


@pytest.mark.parametrize("padding", [0, 4, 200_000])
def test_every_stream_is_read(path, padding):
    stream = path.read_bytes() + bytes(padding)
    assert read_file(path, stream * 3) == PROSE * 3
    assert read_file(path.with_name("no-suffix"), stream * 3) == PROSE * 3


@pytest.mark.parametrize("valid_stream_count", [0, 1])
def test_corruption_in_any_stream_raises(path, valid_stream_count):
    stream = path.read_bytes()
    for content in (
        b"",
        *(stream * valid_stream_count + tail for tail in [*make_corrupt_streams(stream), b"appended text\n"]),
    ):
        with pytest.raises(InputError, match=f"{path.name}: the file is truncated or corrupt"):
            read_file(path, content)


def test_text_with_bzip2_prefix_is_not_decompressed(tmp_path):
    assert read_file(tmp_path / "a.txt", "BZh is Brittany") == ["BZh is Brittany"]
