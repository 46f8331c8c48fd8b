"""Pronunciations, syllable counts, rhymes, homophones and phonetic similarity. See docs/reference/sounds.md."""
