"""Tests the reader for SubRip, WebVTT and SBV subtitles."""

import pytest

from multicue.errors import InputError
from tests.helpers.corpus_reading import read_file

SUBRIP = """1
00:00:01,000 --> 00:00:03,500
{\\an8}<i>I would like some green</i>

2
00:00:03,600 --> 00:00:05,000 X1:10
tea with my cake
- We have none

3
00:01:00,000 --> 00:01:02,000
Goodbye.
"""
WEBVTT = """WEBVTT
Kind: captions

NOTE made by a machine

STYLE
::cue { color: red }

opening
00:01.000 --> 00:03.500 align:start
<v Ann>I would<00:00:02.000><c> like some green</c>

00:03.600 --> 00:05.000
I would like some green
tea with my cake
- We have none

01:00.000 --> 01:02.000
Goodbye.
"""


@pytest.mark.parametrize("content", [SUBRIP, WEBVTT], ids=["srt", "vtt"])
def test_subtitles_omit_timings_markup_and_metadata(tmp_path, content):
    expected = ["I would like some green tea with my cake | - We have none", "Goodbye."]
    assert read_file(tmp_path / "a.txt", content) == expected


def test_subtitles_without_timings_are_rejected(tmp_path):
    with pytest.raises(InputError, match="expected a cue timing"):
        read_file(tmp_path / "a.srt", "Green tea.")


def make_subrip(*texts):
    cues = (f"{n}\n00:00:{n:02},000 --> 00:00:{n + 1:02},000\n{text}\n\n" for n, text in enumerate(texts, 1))
    return "".join(cues)


@pytest.mark.parametrize("newline", ["\n", "\r\r\n", "\n\n"])
@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["Tea\n\nand cake", "now"], "Tea and cake now"),
        (["Room\n101", "7", "it is\n3"], "Room 101 7 it is 3"),
        (["Yes", "Yes", "Yes"], "Yes Yes Yes"),
        (["green\\Ntea\\hand\\ncake<br>now"], "green tea and cake now"),
        (["<ruby>tea<rp>(</rp><rt>cha</rt><rp>)</rp></ruby> <ruby>pot<rt>kyusu</ruby>"], "tea pot"),
        (['<font color="red">if a < b or c > d</font> <whispers softly>'], "if a < b or c > d <whispers softly>"),
        (["One.", "One.\nTwo.", "Two.", "Two.\nTwo.", "Two.\nThree."], "One. Two. Two. Three."),
    ],
)
def test_cue_text_is_preserved(tmp_path, texts, expected, newline):
    assert read_file(tmp_path / "a.srt", make_subrip(*texts).replace("\n", newline)) == [expected]


@pytest.mark.parametrize(
    "content",
    [
        "1\n00:00:01 --> 00:00:02\nGreen\n2\n00:00:02 --> 00:00:03\ntea 42\n",
        "00:01.000 --> 00:02.000\nGreen tea\n\n00:02.000 --> 00:03.000\n42\n",
        "0:00:01.000,0:00:02.000\nGreen\n\n0:00:02.000,0:00:03.000\ntea[br]42\n",
        "[00:01.000 --> 00:02.000]  Green\n[00:02.000 --> 00:03.000]  tea 42\n",
        "WEBVTT\n\n00:01.000 --> 00:02.000\nGreen\n\ntea\n\nNOTE x\ny\n\nname\n00:02.000 --> 00:03.000\n42\n",
        "Episode 1\nSubtitles\n\n" + make_subrip("Green", "tea 42"),
    ],
)
def test_timing_variants_are_detected(tmp_path, content):
    assert read_file(tmp_path / "a.txt", content) == ["Green tea 42"]


def test_prose_before_first_cue_is_preserved(tmp_path):
    assert read_file(tmp_path / "a.txt", "Ann wrote this.\n\n" + make_subrip("Tea")) == ["Ann wrote this.", "Tea"]


def test_malformed_timing_reports_line_number(tmp_path):
    with pytest.raises(InputError, match="line 6: expected a timing"):
        read_file(tmp_path / "a.srt", make_subrip("Tea") + "2\n00:00:05,000 -> 00:00:06,000\nJam\n")
