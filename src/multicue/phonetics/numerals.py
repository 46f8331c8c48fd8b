"""Text normalization of numerals: cardinals, ordinals, decimals, years and decades, in American English."""

import re

_UNITS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen""".split()  # noqa: SIM905
_TENS = dict(enumerate("twenty thirty forty fifty sixty seventy eighty ninety".split(), 2))  # noqa: SIM905
_SCALES = {10**12: "trillion", 10**9: "billion", 10**6: "million", 1000: "thousand", 100: "hundred"}
_IRREGULAR_ORDINALS = {
    "one": "first",
    "two": "second",
    "three": "third",
    "five": "fifth",
    "eight": "eighth",
    "nine": "ninth",
    "twelve": "twelfth",
}
NUMBER_WORDS = frozenset([*_UNITS, *_TENS.values(), *_SCALES.values(), *_IRREGULAR_ORDINALS.values()])
MAX_CARDINAL_DIGITS = 15  # Longer numerals are read digit by digit.
YEAR_NUMERAL_RANGE = range(1100, 2100)
_NUMERAL = re.compile(
    r"(?P<integer>\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.(?P<fraction>\d+))?"
    r"(?:(?P<ordinal>st|nd|rd|th)\b|(?P<plural>'?s)\b|(?P<percent> ?%))?"
)


def expand_numerals(text: str) -> str:
    """Replace each numeral in the lower-case `text` with its words, surrounded by spaces."""
    return _NUMERAL.sub(lambda match: f" {' '.join(_spell_numeral(match))} ", text)


def _spell_numeral(match: re.Match[str]) -> list[str]:
    digits = match["integer"].replace(",", "")
    can_be_year = len(match["integer"]) == 4 and match.lastgroup in ("integer", "plural")
    if len(digits) > MAX_CARDINAL_DIGITS or int(digits[0]) == 0:
        words = _spell_digits(digits)
    elif can_be_year and int(digits) in YEAR_NUMERAL_RANGE:
        words = _spell_year(int(digits))
    else:
        words = _spell_cardinal(int(digits))
    if match["fraction"]:
        words += ["point", *_spell_digits(match["fraction"])]
    if match["ordinal"]:
        words[-1] = _IRREGULAR_ORDINALS.get(words[-1]) or re.sub("y$", "ie", words[-1]) + "th"
    elif match["plural"]:
        words[-1] = re.sub("x$", "xe", re.sub("y$", "ie", words[-1])) + "s"
    elif match["percent"]:
        words.append("percent")
    return words


def _spell_digits(digits: str) -> list[str]:
    return [_UNITS[int(digit)] for digit in digits]


def _spell_cardinal(number: int) -> list[str]:
    """Return the words of `number`, or an empty list for 0."""
    for scale, name in _SCALES.items():
        if number >= scale:
            return [*_spell_cardinal(number // scale), name, *_spell_cardinal(number % scale)]
    if number >= len(_UNITS):
        return [_TENS[number // 10], *_spell_cardinal(number % 10)]
    return [_UNITS[number]] if number else []


def _spell_year(year: int) -> list[str]:
    century, remainder = divmod(year, 100)
    if remainder >= 10:
        return [*_spell_cardinal(century), *_spell_cardinal(remainder)]
    if century % 10 == 0:
        return _spell_cardinal(year)
    return [*_spell_cardinal(century), *(["oh", _UNITS[remainder]] if remainder else ["hundred"])]
