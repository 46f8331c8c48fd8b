"""Converts the Markdown extensions of site generators to CommonMark. Ambiguous syntax is preserved as text."""

import re

from multicue.text.characters import SENTENCE_BREAK

_FRONT_MATTER = re.compile(
    r"""\s*+(?:
        ---[ ]*\n (?:[ ]*(?:\#.*)?\n)*+ (?=["']?[\w.$-]++["']?[ ]*:\s)       # YAML starts with a key,
        (?:(?: ["']?[\w.$-][\w .$-]*+["']?:(?:[ \t].*)?                      # and each line is a key,
             | (?:[ \t\#\]}]|-[ ]).* | -? )\n)*+ (?:---|\.\.\.)              # a continuation, a comment or blank.
      | \+\+\+[ ]*\n (?:[ ]*(?:\#.*)?\n)*+ (?=[ ]*(?:\[|[\w."-]++[ ]*=))   # TOML starts with a key or a table.
        (?:.*\n)*? \+\+\+
    )[ ]*(?:\n|\Z)""",
    re.VERBOSE,
)
_MYST_PROSE_DIRECTIVES = (
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|warning|todo|topic|sidebar|margin"
    r"|epigraph|highlights|pull-quote|rubric|glossary|dropdown|toggle|card|grid[\w-]*|tab(?:-set|-item|bed|s)?"
    r"|(?:list-|csv-)?table|exercise|solution|prf:\w+"
    r"|(?P<no_title>figure|container|div|only|version\w+|deprecated)"
)
_MYST_DIRECTIVE = re.compile(
    rf"^(?P<indent> *+)(?P<fence>`{{3,}}+|~{{3,}}+) *\{{(?:{_MYST_PROSE_DIRECTIVES})\}}(?P<title>.*)\n"
    r"(?: *:[\w-]+:(?: .*)?\n)*+(?P<body>(?:.*\n)*?)(?: *(?P=fence) *$|(?=.*\Z))",
    re.MULTILINE,
)
_MAX_MYST_DEPTH = 10
_ESM_STATEMENT = (
    r"""import (?:(?:[\w$]++,? )?(?:\{[^{}]*+\} |\* as \w++ )?from )?(?:"[^"\s]++"|'[^'\s]++');? *"""
    r"|export (?:const [\w$]++ *=|default (?:function\b.*\(|[({]|[\w$]++;)).*"
)
# Each rule is (prefilter substrings, pattern, replacement). Every match contains one of the substrings.
_REWRITE_RULES = [
    # MkDocs admonitions and tabs become list items, so that their indented content is not parsed as code.
    (
        ("!!! ", "???", "==="),
        re.compile(
            r'^( *+)(?:(?:!!!|\?\?\?\+?) +[\w -]++(?="|\n\s*?^\1(?: {4}|\t))|===\+?!? +(?="))(?:"(.*)")? *$',
            re.MULTILINE,
        ),
        r"\1-   &#32;\2\n",
    ),
    # Remove Docusaurus and Pandoc container markers, and preserve the title after the type.
    ((":::",), re.compile(r"^( *+):{3,}+ *(?:\{[^{}\n]*\}|[\w.-]*+)(.*)", re.MULTILINE), r"\1\2\n"),
    # Remove MDX import and export statements that start a block.
    (("port ",), re.compile(rf"\n\n(?:(?:{_ESM_STATEMENT})(?:\n|\Z))++\n?"), "\n\n"),
    (("{%",), re.compile(r"\{% *highlight\b.*|\{% *endhighlight *%\}"), "```"),  # Fence Jekyll code blocks.
    (("{",), re.compile(r"\{\{[^{}\n]*+\}\}|\{%[^{}]*?%\}"), ""),  # Remove template tags and shortcodes.
    (("{",), re.compile(r"\{(?::| *+(?:[.#][a-z]|[\w-]++=))[^{}\n]*+\}"), ""),  # Remove attribute lists.
    (("{",), re.compile(r"\{[a-z:]++\}(?=`)"), ""),  # Remove MyST roles.
    ((":",), re.compile(r":(?<![\w:]:)[a-z][a-z\d_+-]*+:(?![\w:])"), ""),  # Remove emoji shortcodes (:smile:).
    # "[Ann]: Hello!" is dialogue, although CommonMark parses it as a link reference definition.
    (("]:",), re.compile(r"^(\[(?!\^)[^\[\]\n]++\]):(?= *[^\W\d_]++[.!?…]* *$)", re.MULTILINE), r"\\\1:"),
]
_FORMULA_BODY = r"(?:[^$`~\n\\]|\\.|~(?!~)|\n(?![ ]*\n))++"
# The leading character class lets the regex engine skip ahead quickly.
_FORMULA = re.compile(
    rf"""[`\\$](?:
        (?<=`)(?P<ticks>`*+)(?:[^`]*+`(?P=ticks))?                                 # A code span, which is skipped.
      | (?<=\\)\$                                                                  # An escaped dollar sign, likewise.
      | (?<=\$)\$(?P<display>{_FORMULA_BODY})\$\$(?!\$)
      | (?<=\$)(?<![a-zA-Z\d$]\$)(?=\S)(?P<inline>{_FORMULA_BODY})(?<=\S)\$(?!\d)  # Pandoc's rule.
    )""",
    re.VERBOSE,
)
_TEX_SYNTAX = re.compile(r"[\\^_{=]")
_SPACED_WORD = re.compile(r"\s[^\W\d_]{2,}|[^\W\d_]{2}\s|[^\x00-\u0dff]{2}")


def convert_to_commonmark(source: str) -> str:
    if front_matter := _FRONT_MATTER.match(source):
        source = source[front_matter.end() :]
    source = "\n\n" + source  # A blank line now precedes every block, including the first.
    for _ in range(_MAX_MYST_DEPTH if "```" in source or "~~~" in source else 0):
        source, directive_count = _MYST_DIRECTIVE.subn(_unwrap_directive, source)
        if not directive_count:
            break
    for substrings, pattern, replacement in _REWRITE_RULES:
        if any(substring in source for substring in substrings):
            source = pattern.sub(replacement, source)
    return _FORMULA.sub(_replace_formula, source) if "$" in source else source


def _unwrap_directive(directive: re.Match[str]) -> str:
    title = "" if directive["no_title"] else directive["title"].strip()
    return f"\n{directive['indent']}{title}\n\n{directive['body']}"


def _replace_formula(match: re.Match[str]) -> str:
    """Return SENTENCE_BREAK for a formula. Words without TeX syntax between dollar signs are preserved."""
    body = match["display"] or match["inline"]
    if not body or (_SPACED_WORD.search(body) and not _TEX_SYNTAX.search(body)):
        return match[0]
    return SENTENCE_BREAK
