"""The word classes of the English grammar, whose rules are in `english.ebnf`."""

from collections.abc import Sequence
from pathlib import Path

from multicue.query._matcher import Token
from multicue.query.grammar import Grammar, TokenClass, read_rules
from multicue.query.keywords import make_word_set

_CARDINALS = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty"""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
NUMBERS = {word: number for number, word in enumerate(_CARDINALS.split(), 1)} | {str(n): n for n in range(1, 41)}
ORDINALS = {word: number for number, word in enumerate(_ORDINALS.split(), 1)} | {
    f"{n}{('st', 'nd', 'rd')[n - 1] if n < 4 else 'th'}": n for n in range(1, 13)
}
PARTS_OF_SPEECH = {
    form: name
    for name, abbreviation in (("noun", "noun"), ("verb", "verb"), ("adjective", "adj"), ("adverb", "adv"))
    for form in (name, f"{name}s", abbreviation)
}
WORD_NOUNS = make_word_set("word words term terms answer answers")
IDIOM_NOUNS = make_word_set("expression expressions phrase phrases idiom idioms saying sayings proverb proverbs")
RELATION_NOUNS = make_word_set("synonym synonyms syn syns antonym antonyms opposite opposites opp")
GRAMMAR_NOUNS = (WORD_NOUNS | IDIOM_NOUNS | RELATION_NOUNS).union(PARTS_OF_SPEECH)
INFLECTIONS = {
    word: name
    for name, words in {
        "plural": "plural plurals pl pluralize pluralise",
        "present_participle": "present ing gerund",
        "comparative": "comparative",
        "superlative": "superlative",
    }.items()
    for word in words.split()
}
ARTICLES = make_word_set("a an the")
POLITENESS_MARKERS = make_word_set("please pls plz thanks thx")
# TRAILING_WORDS may follow a short question.
TRAILING_WORDS = POLITENESS_MARKERS | make_word_set("again spelled spelt be is")
REGISTERS = make_word_set(
    """formal informal slang slangy casual colloquial technical medical scientific legal archaic literary poetic british
    american australian latin french fashioned"""
)
NEGATIONS = make_word_set(
    """not no never without nor neither nothing none non doesnt dont isnt arent cant cannot shouldnt mustnt wont didnt
    hasnt havent wasnt except excluding exclude avoid avoiding skip lacks lacking minus omit missing zero"""
)
# A negation before one of COGNITION_WORDS does not apply to the constraint: "not sure, but it starts with b".
COGNITION_WORDS = make_word_set("sure certain know remember recall idea positive")
# A preamble after content words starts at the first primary clause starter, or else at the first secondary one.
PRIMARY_CLAUSE_STARTERS = make_word_set("and but or nor that which whose it its itll thats theres i im")
SECONDARY_CLAUSE_STARTERS = NEGATIONS | make_word_set(
    "is has having with in of does must should maybe probably perhaps possibly definitely preferably ideally as where"
)
PREAMBLE_WORDS = (
    PRIMARY_CLAUSE_STARTERS
    | SECONDARY_CLAUSE_STARTERS
    | COGNITION_WORDS
    | WORD_NOUNS
    | make_word_set(
        """a an the any anything something one ones all only just also plus though yet then are be being was have got
        gotta do did can could might may will would to needs need want wants like think believe guess reckon swear feel
        pretty fairly quite almost really certainly absolutely exactly actually please pls there this make keep stick
        rather than instead apart aside from other kind sort kinda sorta if so either both id ive me give show out leave
        use uses using whose where those them"""
    )
)
# A segment that consists only of FILLER_WORDS contributes no cues.
FILLER_WORDS = PREAMBLE_WORDS | make_word_set(
    """hi hey hello ok okay um umm uh hmm oh well right quick question help thanks thank thx ty plz cheers sorry you we
    us anyone anybody someone ideas suggestions options what whats whatre which how tell find list get suggest name
    looking searching thinking trying forgot forget forgotten for on my some another other others more few good better
    nice best different single english tip tongue crossword clue wordle scrabble puzzle stuck possible else again lol
    far about here total long altogether overall too at least much now ugh argh yes yeah does sir kindly wondering mind
    after by poem song essay lyrics writing hint fits fit matches match matching pattern left goes somewhere anywhere am
    from come up driving crazy nuts mad used already tried ok fine work works allowed"""
)
# Before "word for", QUESTION_WORDS modify the requested word, and are not description text.
QUESTION_WORDS = (
    FILLER_WORDS
    | REGISTERS
    | make_word_set(
        """proper correct fancy fancier common special specific similar exact nicer stronger explain dictionary write
        spell short shorter longer simple simpler polite alternative alternate complete direct polar total true old less
        posh big cool related several"""
    )
)
_CONSTRAINT_STARTERS = make_word_set(
    """start starts starting begin begins beginning end ends ending rhyme rhymes rhyming sound sounds sounding contain
    contains containing includes anagram last final under over between max min maximum minimum fewer less more longer
    shorter somewhere anywhere matching besides except other excluding exactly plural past length meaning means for at
    please pls plz thanks though too only like whose without"""
)
BOUNDARY_WORDS = (
    PRIMARY_CLAUSE_STARTERS | SECONDARY_CLAUSE_STARTERS - {"of", "in"} | _CONSTRAINT_STARTERS | RELATION_NOUNS
).union(NUMBERS, ORDINALS, PARTS_OF_SPEECH)
CONNECTIVES = PREAMBLE_WORDS | BOUNDARY_WORDS
_CLAUSE_NOUNS = (WORD_NOUNS | RELATION_NOUNS).union(PARTS_OF_SPEECH, NUMBERS, ORDINALS)
_FIRST_PERSON_VERBS = COGNITION_WORDS | make_word_set("think believe guess need want dont cant")


def join_tokens(tokens: Sequence[Token]) -> str:
    return " ".join([token.text for token in tokens])


def is_boundary(tokens: Sequence[Token], index: int) -> bool:
    """Return True if a phrase can end before `tokens[index]`: at punctuation, or at the start of another clause."""
    token = tokens[index]
    if token.kind in ("punctuation", "pattern"):
        return True
    if token.word == "in":
        return tokens[index + 1].word in ("it", "there", "them", "the", "position", "all", "total")
    if token.word in ("a", "an", "another", "the"):
        return tokens[index + 1].word in _CLAUSE_NOUNS
    return token.word in BOUNDARY_WORDS and not is_hyphenated(tokens, index - 1)


def is_hyphenated(tokens: Sequence[Token], index: int) -> bool:
    """Return True if `tokens[index]` is joined to the next word, as the first part of "x-ray" is."""
    return (
        0 <= index < len(tokens) - 1
        and tokens[index].end == tokens[index + 1].start
        and tokens[index + 1].kind == "word"
    )


def is_letter(tokens: Sequence[Token], index: int) -> bool:
    """Return True if `tokens[index]` is a single letter that is not an article, a pronoun or part of a compound."""
    token = tokens[index]
    if len(token.text) != 1 or not token.text.isalpha() or token.word in ("with", "without"):
        return False
    if token.kind != "word":
        return True
    next_token = tokens[index + 1]
    if is_hyphenated(tokens, index):
        return len(next_token.text) == 1 or next_token.word in ("word", "words", "something")
    if token.word == "i":
        return next_token.word not in _FIRST_PERSON_VERBS
    return token.word != "a" or is_boundary(tokens, index + 1) or next_token.word in ("in", "somewhere", "anywhere")


def _is_segment_end(tokens: Sequence[Token], index: int) -> bool:
    """Return True if `tokens[index]` is punctuation, or starts a trailing "please" or "for me"."""
    if tokens[index].word == "for" and tokens[index + 1].word == "me":
        index += 2
    return tokens[index + (tokens[index].word in TRAILING_WORDS)].kind == "punctuation"


def _make_word_class(words: str) -> TokenClass:
    word_set = make_word_set(words)
    return TokenClass(predicate=lambda tokens, index: tokens[index].word in word_set)


TOKEN_CLASSES = {
    "BOUNDARY": TokenClass(predicate=is_boundary),
    "STOP": TokenClass(predicate=_is_segment_end),
    "LETTER": TokenClass("word quoted prefix suffix", is_letter, max_length=1),
    "CHARACTER": TokenClass("word quoted", lambda tokens, index: tokens[index].text.isalpha(), max_length=1),
    "SLOT": TokenClass(
        predicate=lambda tokens, index: (text := tokens[index].text).isalpha() or text in ("_", "?"), max_length=1
    ),
    "MARKED": TokenClass(
        "quoted prefix suffix pattern", lambda tokens, index: tokens[index].text.strip("*_").isalpha()
    ),
    "SPELLING": TokenClass("word", lambda tokens, index: tokens[index].text.isalpha()),
    "TERM": TokenClass("word quoted", lambda tokens, index: tokens[index].text[:1].isalnum()),
    "SHORT": TokenClass("word quoted", lambda tokens, index: _is_segment_end(tokens, index + 1)),
    "LETTERS": TokenClass("word", lambda tokens, index: "letters" in (tokens[index].word, tokens[index + 1].word)),
    "ING": TokenClass("word quoted suffix", lambda tokens, index: tokens[index].text == "ing", max_length=3),
    "PATTERN": TokenClass("pattern"),
    "AFFIX": TokenClass("prefix suffix"),
    "QUOTED": TokenClass("quoted"),
    "OPEN": _make_word_class("("),
    "CLOSE": _make_word_class(")"),
    "WHEN": _make_word_class("when"),
    "ARTICLE": _make_word_class("a an the that those"),
}

GRAMMAR = Grammar(
    read_rules(Path(__file__).with_name("english.ebnf"))
    | {
        "number": "/".join(NUMBERS),
        "ordinal_word": "/".join(ORDINALS),
        "part_of_speech_name": "/".join(PARTS_OF_SPEECH),
        "answer_noun": "/".join(WORD_NOUNS | IDIOM_NOUNS | {"name", "names", "slang"}),
    },
    TOKEN_CLASSES,
)
