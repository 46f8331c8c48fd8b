"""Synthetic corpora for the tests."""

import random
from pathlib import Path

from hypothesis import strategies as st

DATA_DIRECTORY = Path(__file__).parents[1] / "data"

WORDS = ["the", "and", "or", "cat", "cats", "dog", "dogs", "run", "ran", "running", "café", "किताब", "milk", "bone"]
TOPICS = {
    "coffee": "dark beans mocha cup roast espresso drink drinks bitter Arabia",
    "river": "bank water boat boats fishing flows flowed bridge shore colour",
    "money": "bank loan loans pay paid interest account savings cash center",
    "bird": "wing wings winged nest feather feathers fly flies sky naïve",
}
INDONESIAN = ["Saya membaca buku dan majalah yang ada di rumah itu, atau dia akan baca koran dengan mereka."] * 30

_sentences = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)
_paragraphs = st.lists(_sentences, min_size=1, max_size=3).map(". ".join)
corpora = st.lists(_paragraphs, min_size=1, max_size=10)


def generate_topical_text(paragraph_count=1200, seed=0, rare_word_count=400):
    """Return `paragraph_count` single-topic lines, which also sample from `rare_word_count` low-frequency words."""
    rng = random.Random(seed)
    lines = []
    for _ in range(paragraph_count):
        topic = rng.choice(sorted(TOPICS))
        population = (
            [topic] * 4 + TOPICS[topic].split() + ["the", "the", "of", "and", f"w{rng.randrange(rare_word_count)}"]
        )
        lines.append(" ".join(" ".join(rng.choices(population, k=rng.randint(3, 9))) + "." for _ in range(2)))
    return lines
