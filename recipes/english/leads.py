"""Extracts the lead sentences of Wikipedia articles, which define names and recent terms.

The corpora have one paragraph on each line and no titles. An article boundary is inferred where a paragraph matches a
copular definition whose subject occurs in the following paragraphs but not in the preceding ones.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from multicue.lexicon.spelling_variants import strip_accents
from multicue.text import languages
from recipes.english.corpora import CaseCounts
from recipes.english.senses import TERM_PATTERN, Sense, read_lines, truncate_definition

# These thresholds were tuned by inspecting samples of the extracted leads.
PRECEDING_PARAGRAPHS, FOLLOWING_PARAGRAPHS = 2, 40  # The context window sizes, in paragraphs.
MAX_DEFINITION_LENGTH = 220
MIN_CORPUS_COUNT = 30  # The minimum corpus count of a term that no dictionary defines.
CORPUS_COUNT_PER_MENTION = 150
MIN_FULL_NAME_FRACTION = 0.1
ADDITIONAL_SENSE_WEIGHT = 0.6  # Weight of a lead whose term has other senses.

PARENTHETICAL = re.compile(r" ?(?:\([^()]*\)|\[[^\[\]]*\])")
LEAD_PATTERN = re.compile(
    r"(?:In [\w ]{3,30}, )?(?P<article>(?:[Tt]he|[Aa]n?) )?(?P<subject>\"?[^\W\d_][\w.'\"-]*(?: [\w.'\"-]+){0,5}?)"
    r"(?P<other_names>,[^.]{2,140}?| or [^.]{2,70}?)?,? (?:is|was|are|were) (?P<text>(?:an?|the|one of) .+)"
)
SENTENCE_END = re.compile(r"(?<! [A-Z])(?<!\.[A-Z])(?<!\b(?:St|Mr|Dr|Jr|Mt))\.(?:\"? +(?=[A-Z\"])|\"?$)")
PRONOUN_START = re.compile(r"(?:He|She|It|They) ")
ALIAS_PATTERN = re.compile(r"known (?:\w+ )?(?:as|by \w+ \w+ name) (?:the )?\"?((?:[A-Z][\w'-]+ ?){1,3})")
NICKNAME = re.compile(r'"(\w+)" \w')
NAME_PARTICLES = {"of", "the", "and", "de", "da", "van", "von", "in", "on", "a", "la", "del", "bin", "to", "for"}
PERSON_PATTERN = re.compile(r"an? (?:former |retired )?[A-Z][\w-]+ (?:[a-z-]+ ){0,3}[a-z-]+(?:er|or|ist|ian|ess)\b")
NO_DEFINITION = re.compile(
    r"(?:an?|the) (?:\w+ ){0,3}(?:list of|surname|given name|commune|municipality|census-designated|unincorporated)"
    r"|.{0,70}\b(?:County|[Dd]epartment|[Dd]istrict of)\b"
)
HONORIFICS = re.compile(r"^(?:Sir|Dame) | (?:Jr|Inc|Ltd|Co)\.?$")


class Lead(NamedTuple):
    terms: tuple[str, ...]  # Name variants of the subject.
    text: str
    is_name: bool
    mention_count: int  # The number of following paragraphs that contain the subject, which is low for a stub article.


def read_leads(directory: Path) -> list[Lead]:
    leads = []
    for path in sorted(directory.glob("*wiki*")):
        paragraphs = list(read_lines(path))
        leads += filter(None, (_parse_lead(paragraphs, index) for index in range(len(paragraphs))))
    return leads


def _parse_lead(paragraphs: Sequence[str], index: int) -> Lead | None:
    lead_text = PARENTHETICAL.sub("", PARENTHETICAL.sub("", paragraphs[index][:900]))
    if not (match := LEAD_PATTERN.match(lead_text)):
        return None
    subject = HONORIFICS.sub("", match["subject"])
    words = subject.replace('"', "").split()
    head_word = words[-1].lower()
    if any(head_word in paragraph.lower() for paragraph in paragraphs[max(index - PRECEDING_PARAGRAPHS, 0) : index]):
        return None
    following_paragraphs = [lead_text[match.end("subject") :], *paragraphs[index + 1 : index + FOLLOWING_PARAGRAPHS]]
    if len(words) > 1 or match["article"]:
        is_name = all(word[0].isupper() or word in NAME_PARTICLES for word in words)
    else:  # A single word may be capitalised only because it is sentence-initial.
        remaining_text = " ".join(following_paragraphs)
        is_name = remaining_text.count(f" {head_word}") <= len(
            re.findall(rf"[a-z,] {re.escape(words[0])}", remaining_text)
        )
    names = _generate_name_variants(subject, match["other_names"] or "") if is_name else [" ".join(words)]
    terms = tuple(dict.fromkeys(name.lower() for name in names if TERM_PATTERN.fullmatch(name)))
    mention_count = sum(head_word in paragraph or words[-1] in paragraph for paragraph in following_paragraphs)
    text = _extract_definition(match["text"], is_name)
    return Lead(terms, text, is_name, mention_count) if terms and text else None


def _generate_name_variants(subject: str, other_names: str) -> Iterator[str]:
    """Yield the full name and its short forms, such as "Bill Clinton" for 'William Jefferson "Bill" Clinton'."""
    words = subject.replace('"', "").split()
    yield " ".join(words)
    words = words[:-1] if words[-1] in ("II", "III", "IV") else words
    if len(words) > 2 and NAME_PARTICLES.isdisjoint(words):
        yield from (f"{first_name} {words[-1]}" for first_name in (words[0], *NICKNAME.findall(subject)))
    yield from map(str.strip, ALIAS_PATTERN.findall(other_names))


def _extract_definition(remaining_text: str, is_name: bool) -> str:
    """Return the first sentence of `remaining_text`. If `is_name`, append the second, up to MAX_DEFINITION_LENGTH."""
    sentences = SENTENCE_END.split(remaining_text, 2)[:-1]
    if not sentences:
        return ""
    if (
        is_name
        and PRONOUN_START.match(sentences[-1])
        and len(joined_text := ". ".join(sentences)) <= MAX_DEFINITION_LENGTH
    ):
        return joined_text
    return truncate_definition(sentences[0], MAX_DEFINITION_LENGTH)


def convert_leads_to_senses(
    leads: Sequence[Lead], dictionary_senses: Sequence[Sense], case_counts: Mapping[str, CaseCounts]
) -> list[Sense]:
    """Return a sense for each well-attested subject from its longest article. A surname gets its dominant referent."""
    defined_terms = {term for sense in dictionary_senses for term in sense.term_weights}
    non_noun_terms = {term for sense in dictionary_senses if sense.part_of_speech for term in sense.term_weights}
    non_noun_terms -= {
        term for sense in dictionary_senses if sense.part_of_speech == "noun" for term in sense.term_weights
    }
    lead_by_term: dict[str, Lead] = {}
    for lead in sorted(leads, key=lambda lead: -lead.mention_count):
        term = max(lead.terms, key=lambda term: case_counts[term].total)
        is_plural = term not in defined_terms and re.sub("ies$", "y", term).removesuffix("s") in defined_terms
        if not (is_plural or term in non_noun_terms) and _is_valid_definition(
            lead, term, term in defined_terms, case_counts[term]
        ):
            lead_by_term.setdefault(term, lead)

    senses, assigned_terms = [], set(lead_by_term)
    for term in sorted(lead_by_term, key=lambda term: -case_counts[term].total):
        lead, surname = lead_by_term[term], term.rpartition(" ")[2]
        term_weights = {strip_accents(term): ADDITIONAL_SENSE_WEIGHT if strip_accents(term) in defined_terms else 1}
        is_dominant_referent = case_counts[term].total > MIN_FULL_NAME_FRACTION * case_counts[surname].total > 0
        if (
            PERSON_PATTERN.match(lead.text)
            and is_dominant_referent
            and surname not in defined_terms
            and surname not in assigned_terms
        ):
            term_weights[strip_accents(surname)] = ADDITIONAL_SENSE_WEIGHT
            assigned_terms.add(surname)
        names = frozenset(term_weights if lead.is_name else ())
        senses.append(Sense("wikipedia", lead.text, term_weights, part_of_speech="noun", names=names))
    return senses


def _is_valid_definition(lead: Lead, term: str, is_defined: bool, counts: CaseCounts) -> bool:
    words = term.split()
    if len(term) < 3 or languages.get_function_words("en").issuperset(words) or NO_DEFINITION.match(lead.text):
        return False
    if not lead.is_name:
        is_term = counts.lower >= MIN_CORPUS_COUNT and languages.get_function_words("en").isdisjoint(words)
        return lead.mention_count >= 3 if is_defined else lead.mention_count >= 5 and is_term
    # A stub article may describe a rare referent of `term`, so `min_mentions` increases with the corpus count.
    min_mentions = max(1 if len(words) > 1 else 3, min(counts.total / CORPUS_COUNT_PER_MENTION, 10))
    return (
        lead.mention_count >= min_mentions
        and counts.capital > counts.lower
        and (is_defined or counts.total >= MIN_CORPUS_COUNT)
    )
