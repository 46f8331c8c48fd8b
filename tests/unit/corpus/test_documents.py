"""Tests the readers for Markdown, reStructuredText, HTML and XHTML."""

import pytest

from multicue.errors import InputError
from tests.helpers.corpus_reading import read_file, read_from_pipe, read_paragraphs, write_file

MARKDOWN_PAGE = """---
title: Kettles
layout: post
---
# Green tea {#green .wide}

Brew [strong](https://example.org/strong.html "A title") *gre*en
tea &amp; `milk` in a [pot][kettles].[^1] ![Picture](img/pot.png)

<!-- YAML
added: v1.0
-->

```python
import kettle
```

    indented(code)

| Leaf | Water |
|---|---|
| sencha | warm |

- [x] Boil<br>Pour

<table><tr><td>Raw</td><td>cells</td></tr></table>

[kettles]: kettles.md
[^1]: A footnote.
"""


def test_markdown_yields_rendered_text(tmp_path, monkeypatch):
    expected = ["Green tea", "Brew strong green tea & milk in a pot.", "Leaf | Water", "sencha | warm"]
    expected += ["Boil | Pour", "Raw | cells", "A footnote."]
    assert read_file(tmp_path / "a.md", MARKDOWN_PAGE) == expected
    assert read_paragraphs(read_from_pipe(monkeypatch, MARKDOWN_PAGE)) == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ('+++\ntitle = "Kettles"\n+++\nTea', ["Tea"]),
        ('!!! tip "Hot"\n\n    Warm the pot.\n\n        code()\n', ["Hot", "Warm the pot."]),
        ("??? note\n    Warm the pot.\n", ["Warm the pot."]),
        ('=== "Green"\n\n    Warm the pot.\n', ["Green", "Warm the pot."]),
        ("import Tabs from '@theme/Tabs';\n\n:::note\nWarm the pot.\n:::\n", ["Warm the pot."]),
        ("{% highlight c %}\nint a;\n{% endhighlight %}\n{{< figure src=a >}}\n{% raw %}Tea", ["Tea"]),
        ("Call {func}`brew` :material-tea: at 10:30:00 on node:fs:now", ["Call brew at 10:30:00 on node:fs:now"]),
        ("See the [kettle][defined.elsewhere].", ["See the kettle."]),
        ("It costs $5 or $10, so $x^2 \\alpha$ grows", ["It costs $5 or $10, so | grows"]),
        ("Sum $n$ and\n$$\na + b\n$$\nnow", ["Sum | and | now"]),
        (
            "````{note} Hot\n:class: x\nWarm it.\n```{tip}\nPour.\n```\n```c\nx\n```\n````\nJam",
            ["Hot", "Warm it.", "Pour.", "Jam"],
        ),
        ("```{r}\nplot(x)\n```\n```{figure} pot.png\nA pot.\n```", ["A pot."]),
        (":::tip Hot water\nPour.\n:::", ["Hot water", "Pour."]),
        ("---\n# note\ntags:\n- a\ntitle: >\n  b\n---\nimport {A} from 'a'\nimport 'b.css';\n\nTea", ["Tea"]),
        ("Tea <button>Buy</button> jam\n\n<script>\nrun()\n</script>\n\n<main>Milk</main>", ["Tea jam", "Milk"]),
    ],
)
def test_markdown_extensions_are_removed(tmp_path, source, expected):
    assert read_file(tmp_path / "a.md", source) == expected


RST_PAGE = """:orphan:

.. _green-tea:

Green tea
=========

Brew **strong** `green
tea <https://example.org/tea>`_ with :func:`~kitchen.pot.brew`, as :ref:`the
guide <guide-label>` says [1]_. See :doc:`api/kettles` too::

    <html><body>literal</body></html>

.. code-block:: python
    :caption: kettle.py

    import kettle

.. toctree::

   api/index

.. versionadded:: 2.0
   Warm the pot
   first.

.. py:function:: pour(cup)
    :noindex:

    Fill a cup.

    :param cup: A clean one.

    .. unheard-of::

        Nested text.

.. image:: pot.png

.. A comment.

======  =====
Leaf    Water
======  =====

.. [1] A footnote.
"""


@pytest.mark.parametrize("name", ["a.rst", "a.rst.txt", "a.txt"])
def test_rst_yields_rendered_text(tmp_path, name):
    assert read_file(tmp_path / name, RST_PAGE) == [
        "Green tea",
        "Brew strong green tea with brew, as the guide says . See | too:",
        *("Warm the pot first.", "pour(cup)", "Fill a cup.", "A clean one.", "Nested text."),
        *("Leaf", "Water", "A footnote."),
    ]


def test_rst_does_not_include_files_or_print(tmp_path, capfd):
    included_path = write_file(tmp_path / "other.txt", "secret")
    directives = [
        f".. include:: {included_path}",
        f".. raw:: html\n   :file: {included_path}",
        f".. csv-table::\n   :file: {included_path}",
    ]
    list_items = ["- " + directive.replace("\n", "\n  ") for directive in directives]
    assert read_file(tmp_path / "a.rst", "\n\n".join([*directives, *list_items, "*Tea"])) == ["*Tea"]
    assert capfd.readouterr() == ("", "")


def test_rst_accepts_long_line(tmp_path):
    assert read_file(tmp_path / "a.rst", "tea " * 5000) == [("tea " * 5000).strip()]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (
            "<title>Shop</title><style>p {}</style><p>Gr<b>ee</b>n\ntea&nbsp;&amp; <a href=x>milk<p>Jam",
            "Green tea & milk/Jam",
        ),
        ("<nav>Home</nav><script>a < b</script><!-- no --><div>Tea<div>Milk</div>Jam</div>", "Tea/Milk/Jam"),
        ("<div>Sidebar</div><div role=main><h1>Tea<a class=headerlink>link</a></h1></div>", "Tea"),
        ("<header>Shop</header><article><header>Tea</header></article><footer>Rights</footer>", "Tea"),
        ("<ul><li>Tea<li>Milk</ul><table><tr><td>Hot<td>Cold<tr><td>A<br>B</table>", "Tea/Milk/Hot | Cold/A | B"),
        ("Run<pre><code>brew()</code></pre>it<div class=highlight><pre>pour()</pre></div>", "Run/it"),
        ("<pre>How doth the little\ncrocodile</pre>", "How doth the little crocodile"),
        ("<main hidden>Wait</main><main>Tea</main><div>Menu</div><main>Jam</main>", "Tea/Jam"),
        ("<div hidden><main>Wait</main></div><main> </main><p>Tea", "Tea"),
        (
            "<body style='display:none'><p>Tea<p style='top:0; DISPLAY : none'>Ad</p><i style=visibility:hidden>x</i>",
            "Tea",
        ),
        (
            "<div aria-hidden=true>Tea</div><p hidden=until-found>Jam</p><p hidden role=tabpanel>Milk</p>",
            "Tea/Jam/Milk",
        ),
        (
            "<p>Tea<sup><a href=#a>12</a></sup> pot<a href=#b><sup>[b]</sup></a> cup<sup>3</sup> 1<sup>st</sup>",
            "Tea pot cup 3 1st",
        ),
        ("<p>Tea<sup><a href=x> and more prose</a></sup>", "Tea and more prose"),
        ("<title/><script src='a'/><p>Tea", "Tea"),
        ("<nav>Home<p>Tea", "Home/Tea"),
        ("<pre class=poem>Tea</pre><pre class=language-c>x</pre><h3><button>Why?</button></h3>", "Tea/Why?"),
        ("<?xml version='1.0'?><html><p>Tea<br>Jam", "Tea | Jam"),
        ("<frameset><frame src=a></frameset>", ""),
    ],
)
def test_html_yields_rendered_text(tmp_path, source, expected):
    assert "/".join(read_file(tmp_path / "a.html", source)) == expected


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("<title>Shop<p>Tea", "unclosed <title>"),
        ("<p>Tea<textarea><p>Jam", "unclosed <textarea>"),
        ("<p>Tea<!-- x <p>Jam", "unclosed comment"),
        ("<div hidden>Tea</div><noscript>Jam</noscript>", "all text is in hidden"),
    ],
)
def test_html_raises_instead_of_dropping_text(tmp_path, source, cause):
    with pytest.raises(InputError, match=cause):
        read_file(tmp_path / "a.html", source)


@pytest.mark.parametrize("name", ["a.html", "no-suffix"])
@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [
        ("ISO-8859-1", "cp1252", "thé’s"),
        ("utf-8", "utf-8", "thé’s"),
        ("hex", "utf-8", "thé’s"),
        ("utf-16", "utf-8", "thé’s"),
        ("koi8-r", "utf-16", "thé’s"),
        ("gb2312", "gbk", "喆茶"),
        ("shift_jis", "cp932", "髙茶"),
        ("euc-kr", "cp949", "똠차"),
        ("iso-8859-9", "cp1254", "ığdır’ın"),
    ],
)
def test_html_uses_first_declared_whatwg_encoding(tmp_path, name, label, codec, text):
    declaration = f"<meta http-equiv=Content-Type content='text/html; charset={label}'>"
    source = f"<html><!-- <meta charset=big5> -->{declaration}{'<meta charset=koi8-u>' * (label != 'hex')}<p>{text}"
    assert read_file(tmp_path / name, source.encode(codec)) == [text]


@pytest.mark.parametrize("source", [b"<meta charset=utf-8><p>th\xe9 ", b"<meta charset=iso-2022-kr><p>tea"])
def test_html_rejects_undecodable_content(tmp_path, source):
    with pytest.raises(InputError, match="--encoding"):
        read_file(tmp_path / "a.html", source)


XHTML_DOCTYPE = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.1//EN" "absent.dtd">'


@pytest.mark.parametrize("name", ["a.xhtml", "a.html"])
@pytest.mark.parametrize("doctype", ["", "<!DOCTYPE html>", XHTML_DOCTYPE])
def test_xhtml_is_parsed_as_xml(tmp_path, name, doctype):
    source = (
        f'<?xml version="1.0" encoding="windows-1251"?>{doctype}<html><head><title/><script src="a"/></head><body>'
        '<div hidden=""/><p>чай&nbsp;th&eacute; <![CDATA[1 < 2]]><a epub:type="noteref">3</a></p>'
        "<h:p>Jam</h:p></body></html>"
    )
    assert read_file(tmp_path / name, source.encode("cp1251")) == ["чай thé 1 < 2", "Jam"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("<html>\n<p>Tea</html>", "not well-formed.*line 2"),
        ("<p>&teapot;</p>", "&teapot; is undefined"),
        ('<!DOCTYPE p [<!ENTITY a SYSTEM "chapter.txt">]><p>&a;</p>', "external entity 'chapter.txt' is not loaded"),
        (f'<!DOCTYPE p [<!ENTITY a "{"x" * 2000}">]><p>{"&a;" * 1000}</p>', "exceeds the memory budget"),
    ],
    ids=["malformed", "undefined", "external", "expansion"],
)
def test_invalid_xhtml_reports_cause(tmp_path, source, cause):
    write_file(tmp_path / "chapter.txt", "Jam")
    with pytest.raises(InputError, match=cause):
        read_file(tmp_path / "a.xhtml", source, memory=1)


@pytest.mark.parametrize(
    "source",
    [
        "Tea is $3 a cup ($9 a pot).",
        "It was US$ 3 or CA$4, and 5$ or 6$.",
        "Cafes rated $$ are cheap, and $$$ are not.",
        "Pay $5/cup or about 20$ a pot.",
        'Shops\nimport tea from "Assam"\nand\nexport default blends',
        'import duties are called "tariffs"',
        "!!! Do not boil",
        "[Ann]: Tea?",
    ],
)
def test_markdown_preserves_prose_that_resembles_syntax(tmp_path, source):
    assert read_file(tmp_path / "a.md", source) == [source.replace("\n", " ")]


@pytest.mark.parametrize("prefix", ["", "Jam\n\n"])
@pytest.mark.parametrize("rule", ["---", "+++"])
def test_markdown_section_between_rules_is_not_front_matter(tmp_path, prefix, rule):
    assert "Pour tea." in read_file(tmp_path / "a.md", f"{prefix}{rule}\n## Note: hot\n\nPour tea.\n\n{rule}\n")


@pytest.mark.parametrize("tag", ["select", "script", "title", "textarea", "template", "nav", "button", "svg"])
def test_markdown_unclosed_tag_hides_no_text(tmp_path, tag):
    source = f"Open <{tag}> first.\n\nPour tea.\n\nEnd with </{tag}> last."
    assert read_file(tmp_path / "a.md", source) == ["Open first.", "Pour tea.", "End with last."]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("A |Pot| now\n\n.. |pot| replace:: *red* |kind|\n.. |kind| replace:: :class:`kettle`", "A red kettle now"),
        ("A |a| or |b| now\n\n.. |a| replace:: pot |a|", "A pot | or | now"),
        (".. deprecated:: 2.1 Use a kettle.", "Use a kettle."),
        (".. testimonial:: Fine tea.", "Fine tea."),
        ("- .. unheard-of::\n\n     Fine tea.", "Fine tea."),
        ("===  ===\nGreen tea\n===  ===", "Green tea"),
    ],
)
def test_rst_preserves_substitutions_and_invalid_constructs(tmp_path, source, expected):
    assert [text for text in read_file(tmp_path / "a.rst", source) if text.strip("= ")] == [expected]


def test_rst_bounds_substitution_expansion(tmp_path):
    definitions = "".join(f".. |s{n}| replace:: |s{n + 1}| |s{n + 1}|\n" for n in range(40))
    with pytest.raises(InputError, match="exceeds the memory budget"):
        read_file(tmp_path / "a.rst", f"|s0|\n\n{definitions}.. |s40| replace:: {'tea ' * 99}", memory=1)
