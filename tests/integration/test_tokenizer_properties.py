"""Property tests of the tokenizer on many generated texts."""

import unicodedata

from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.text.settings import TextSettings
from tests.helpers.tokenizing import split_paragraphs
from tests.reference import tokenizer as reference_tokenizer

any_character = st.characters(exclude_categories=["Cs"], exclude_characters="\n")

edge_cases = st.sampled_from(
    [
        *"aAsS .,1!?'’\")-+#_。\u00ad\u0301\ufeff\u202f\0\x1b\x1e\x1fİΣﬁ咖@[`{/:",
        *(". ", "Dr", "'s", "e.g", "000", "Abcdefg", "0z9Z", ", ", "the cat " * 7, "x" * 63, "é" * 600, "咖啡很"),
    ]
)

lines = st.lists(any_character | edge_cases | edge_cases, max_size=25).map("".join)


@settings(max_examples=500)
@given(st.lists(lines, max_size=3), st.sampled_from(["words", "technical"]), st.booleans())
def test_tokenizer_matches_reference(texts, tokens, keep_case):
    texts = [*texts, " " * 80, *texts]  # The fast path is disabled near the end of a block.
    expected = [
        sentences for text in texts if (sentences := reference_tokenizer.split_sentences(text, tokens, keep_case))
    ]
    assert split_paragraphs("\n".join(texts), tokens=tokens, keep_case=keep_case) == expected


@settings(max_examples=400)
@given(lines)
def test_nfc_and_nfd_text_give_equal_words(text):
    text = text.replace("é" * 600, "é")
    split_words = TextSettings().split_words
    assert split_words(unicodedata.normalize("NFD", text)) == split_words(unicodedata.normalize("NFC", text))


@settings(max_examples=200)
@given(
    lines,
    st.builds(
        TextSettings,
        st.sampled_from(["words", "whitespace"]),
        st.booleans(),
        st.sampled_from(["fr", "tr"]),
        st.integers(1, 2),
    ),
)
def test_fast_path_matches_slow_path_under_any_settings(text, text_settings):
    text = f"KIZ, {text}"[:20]  # 20 characters is below the fast path's minimum length.
    assert text_settings.split_words(text + " " * 99) == text_settings.split_words(text)
