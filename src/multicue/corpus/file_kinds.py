"""Classifies by name the files in a directory that contain no prose. The kinds are stored in the manifest."""

import re
from pathlib import PurePath

# Suffixes that are also language codes (.cs, .ml, .pl) are omitted, because parallel corpora use them.
_SUFFIXES_BY_KIND = {
    "image": "ai avif bmp eps gif heic ico icns jpeg jpg png psd svg svgz tif tiff webp drawio excalidraw",
    "audio or video": "avi flac m4a mkv mov mp3 mp4 ogg ogv wav webm",
    "font": "eot otf ttf woff woff2",
    "archive": "7z deb dmg iso jar rar rpm whl zip",
    "PDF": "pdf",
    "Office document": "doc docx epub odp ods odt ppt pptx rtf xls xlsx",
    "source code": "bash bat c cc cjs cmake cmd cpp css dot go h hpp ipynb j2 java jinja jinja2 js jsx kt less lua map "
    "mjs patch diff php ps1 puml pxd py pyc pyi pyx rb rs sass scss sh sql swift sty tmpl ts tsx vue",
    "settings": "cfg conf env ini lock properties toml webmanifest yaml yml",
    "translation catalogue": "mo po pot",
    "log": "log",
}
_KIND_BY_SUFFIX = {f".{suffix}": kind for kind, suffixes in _SUFFIXES_BY_KIND.items() for suffix in suffixes.split()}
_NON_PROSE_NAME = re.compile(
    r"(?P<licence>(?:LICEN[CS]E|COPYING)(?:[-.].*)?)|(?P<source_code>Makefile|Dockerfile|CMakeLists\.txt)"
    r"|(?P<settings>CNAME|Gemfile|(?:requirements|robots)\.txt)"
)


def get_non_prose_kind(path: PurePath) -> str | None:
    """Return the kind of `path` if its name identifies a non-prose file, else None."""
    if match := _NON_PROSE_NAME.fullmatch(path.name):
        return str(match.lastgroup).replace("_", " ")
    return _KIND_BY_SUFFIX.get(path.suffix.lower())
