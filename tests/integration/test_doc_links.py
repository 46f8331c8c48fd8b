"""Checks that every relative link, image and anchor in the Markdown files resolves."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyromark
import pytest
from selectolax.lexbor import LexborHTMLParser

ROOT = Path(__file__).resolve().parents[2]
PAGE_GLOBS = ("*.md", "docs/**/*.md", "bench/**/*.md", "recipes/**/*.md")
PAGES = sorted(path.relative_to(ROOT).as_posix() for pattern in PAGE_GLOBS for path in ROOT.glob(pattern))


@cache
def parse_page(path):
    return LexborHTMLParser(pyromark.html(path.read_text("utf-8"), options=pyromark.Options.ENABLE_TABLES))


def collect_anchors(path):
    """Return the anchors that GitHub generates for the headings of `path`. A repeated anchor gets a numeric suffix."""
    headings = parse_page(path).css("h1, h2, h3, h4, h5, h6")
    slug_counts = Counter(re.sub(r"[^\w -]", "", heading.text().lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{index}" if index else slug for slug, count in slug_counts.items() for index in range(count)}


def is_broken_link(path, link):
    url = urlsplit(link)
    if url.scheme or url.netloc:
        return False
    target = (path.parent / unquote(url.path)).resolve() if url.path else path
    if not target.exists():
        return True
    return bool(url.fragment) and (target.suffix != ".md" or unquote(url.fragment) not in collect_anchors(target))


def find_broken_links(path):
    links = (node.attributes.get("href") or node.attributes["src"] for node in parse_page(path).css("a[href], img"))
    return [link for link in links if is_broken_link(path, link)]


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_resolve(page):
    assert find_broken_links(ROOT / page) == []


def test_page_discovery_includes_nested_directories():
    assert {"README.md", "docs/README.md", "docs/reference/limits.md"} <= set(PAGES)


def test_missing_files_and_anchors_are_reported(tmp_path):
    (tmp_path / "other.md").write_text("# Datamuse's `max`\n\n## Notes\n\n## Notes\n\n```\n# Comment\n```\n")
    (page := tmp_path / "page.md").write_text(
        "# Title\n\n"
        "[a](#title) [b](other.md#datamuses-max) [c](other.md#notes-1) [d](https://example.org/#e) `[f](code.md)`\n\n"
        "[g](missing.md) [h](#notes) [i](other.md#comment) [j](other.md#notes-2) ![k](missing.png)\n"
    )
    assert find_broken_links(page) == ["missing.md", "#notes", "other.md#comment", "other.md#notes-2", "missing.png"]
