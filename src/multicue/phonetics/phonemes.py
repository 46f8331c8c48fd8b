"""The ARPAbet. A pronunciation is `bytes` with one code per phoneme. A vowel has a code for each stress level."""

CONSONANTS = "B CH D DH F G HH JH K L M N NG P R S SH T TH V W Y Z ZH".split()  # noqa: SIM905
VOWELS = "AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW".split()  # noqa: SIM905
UNSTRESSED, PRIMARY_STRESS, SECONDARY_STRESS = range(3)
SYMBOLS = ("", *CONSONANTS, *(f"{vowel}{stress}" for vowel in VOWELS for stress in range(3)))  # Code 0 is no phoneme.
FIRST_VOWEL = 1 + len(CONSONANTS)
CODES = {symbol: code for code, symbol in enumerate(SYMBOLS)}


def encode_arpabet(arpabet: str) -> bytes:
    return bytes(CODES[symbol] for symbol in arpabet.split())


def decode_arpabet(phonemes: bytes) -> str:
    return " ".join(SYMBOLS[code] for code in phonemes)


def get_stress(code: int) -> int | None:
    return (code - FIRST_VOWEL) % 3 if code >= FIRST_VOWEL else None


def count_syllables(phonemes: bytes) -> int:
    return len(_get_stresses(phonemes))


def _get_stresses(phonemes: bytes) -> bytes:
    return phonemes.translate(_STRESS_TABLE, _CONSONANT_CODES)


_STRESS_TABLE, _CONSONANT_CODES = bytes(get_stress(code) or 0 for code in range(256)), bytes(range(FIRST_VOWEL))
# Rhyme keys merge primary and secondary stress, and the reduced vowels of "rabbit" and "abbot".
_NORMALIZATION_TABLE = bytes.maketrans(
    encode_arpabet(" ".join([*(f"{vowel}2" for vowel in VOWELS), "IH0"])),
    encode_arpabet(" ".join([*(f"{vowel}1" for vowel in VOWELS), "AH0"])),
)
_IY_R, _IH_R = encode_arpabet("IY1 R"), encode_arpabet("IH1 R")  # CMUdict uses both for the same sound.
_REDUCIBLE_FINAL_VOWELS = encode_arpabet("IY2 OW2")


def make_sort_key(phonemes: bytes) -> bytes:
    """Return the reversed, normalized phonemes. Homophones have equal keys, and rhymes have a common prefix."""
    # CMUdict often marks secondary stress on a final vowel, as in "potato", which would then rhyme with "go".
    if phonemes[-1] in _REDUCIBLE_FINAL_VOWELS and _get_stresses(phonemes).endswith(
        bytes([PRIMARY_STRESS, SECONDARY_STRESS])
    ):
        phonemes = phonemes[:-1] + bytes([phonemes[-1] - SECONDARY_STRESS])
    return phonemes.translate(_NORMALIZATION_TABLE).replace(_IY_R, _IH_R)[::-1]


def make_rhyme_key(phonemes: bytes) -> bytes:
    """Return the prefix that the sort keys of all perfect rhymes share, up to the last stressed vowel."""
    key = make_sort_key(phonemes)
    return key[: next((index + 1 for index, code in enumerate(key) if get_stress(code)), len(key))]


_LOT_THOUGHT_SWAP = bytes.maketrans(encode_arpabet("AA1 AA2 AO1 AO2"), encode_arpabet("AO1 AO2 AA1 AA2"))
_LOT_CLOTH_CONSONANTS = encode_arpabet("F G N NG S SH TH")


def expand_lot_cloth_variants(phonemes: bytes) -> set[bytes]:
    """Return `phonemes`, and its variant with AA and AO swapped in the last stressed syllable if that is valid.

    Before the consonants of the lot-cloth split, American accents and dictionaries vary word by word: CMUdict has AO in
    "dog" and AA in "frog". Elsewhere the vowels stay distinct, as in "car" and "core".
    """
    onset_length = len(phonemes) - len(make_rhyme_key(phonemes))
    onset, vowel, coda = (
        phonemes[:onset_length],
        phonemes[onset_length : onset_length + 1],
        phonemes[onset_length + 1 :],
    )
    if coda and coda[0] in _LOT_CLOTH_CONSONANTS:
        return {phonemes, onset + vowel.translate(_LOT_THOUGHT_SWAP) + coda}
    return {phonemes}


def _build_class_table(groups: str) -> bytes:
    """Map each code to the 1-based index of its group in `groups`, or 0. A vowel with no digit matches any stress."""
    class_ids = {symbol: class_id for class_id, group in enumerate(groups.split(","), 1) for symbol in group.split()}
    return bytes(class_ids.get(symbol) or class_ids.get(symbol.rstrip("012"), 0) for symbol in SYMBOLS)


_CONSONANT_CLASSES = "P B, T D, K G, F V, TH DH, S Z, SH ZH CH JH, M, N NG, L, R, W, Y, HH"
SIMILAR_PHONEME_CLASSES = _build_class_table(
    f"{_CONSONANT_CLASSES}, AA AO AW, AH IH0 EH0 AE0 AA0, IH IY, EH AE, EY, AY OY, OW, UH UW"
)
# Equivalence classes of phonemes for each longest-common-subsequence feature.
SIMILARITY_CLASSES = {
    "phonemes": _build_class_table(",".join(CONSONANTS + VOWELS)),
    "manners": _build_class_table(f"P B T D K G, F V TH DH S Z SH ZH CH JH HH, M N NG, L R W Y, {' '.join(VOWELS)}"),
    "consonants": _build_class_table(_CONSONANT_CLASSES),
    "stressed vowel": _build_class_table(",".join(f"{vowel}1" for vowel in VOWELS)),
}
