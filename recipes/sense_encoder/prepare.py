"""Collect the senses, glosses, descriptions and word frequencies that the experiments use into one file."""

import csv
import re
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path

from wordfreq import zipf_frequency
from xopen import xopen

from recipes.english.wordnet import read_wordnet
from recipes.sense_encoder.dataset import PARTS_OF_SPEECH, Dataset, Query, Sense, write_dataset
from recipes.written import draw_senses

WRITTEN_DIRECTORY = Path(draw_senses.__file__).parent
GRAMMAR_LABELS = re.compile(r"\w*transitive|(un)?countable|(not )?comparable|usually|sometimes|chiefly|often|also|_")
MAX_ZIPF_FREQUENCY = 5.0
MULTIWORD_PENALTY = 1.0  # The Zipf penalty per space. wordfreq gives a phrase nearly the frequency of its rarest word.


def read_table(path: Path) -> Iterator[dict[str, str]]:
    with xopen(path, encoding="utf-8") as lines:
        yield from csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)


def normalize_part_of_speech(name: str) -> str:
    return name if name in PARTS_OF_SPEECH else "other"


def convert_wikdict_sense(sense: draw_senses.Sense) -> Sense:
    """Separate the labels from the definition, and drop the grammatical ones."""
    labels = ", ".join(label for label in sense.labels.split(", ") if not GRAMMAR_LABELS.fullmatch(label))
    definition = sense.definition.removeprefix(f"({sense.labels})").strip()
    return Sense(sense.headword.lower(), normalize_part_of_speech(sense.part_of_speech), "wikdict", labels, definition)


def classify_inflection(form: str, part_of_speech: str) -> str:
    """Return the entry of INFLECTIONS for the inflected `form` of a noun or verb, or "base" if `form` is empty."""
    if not form:
        return "base"
    if part_of_speech == "noun":
        return "plural"
    return "present participle" if form.endswith("ing") else "third person" if form.endswith("s") else "past"


def compute_prior(word: str) -> float:
    zipf = min(zipf_frequency(word, "en"), MAX_ZIPF_FREQUENCY) - MULTIWORD_PENALTY * word.count(" ")
    return round(max(zipf, 0.0), 2)


def build_dataset(data_directory: Path, wordnet_directory: Path, written_directory: Path) -> Dataset:
    dictionary_directory = data_directory / "dictionary"
    wikdict = [draw_senses.Sense(**row) for row in read_table(dictionary_directory / "wikdict-definitions.tsv.xz")]
    sense_ids = {(sense.headword, sense.part_of_speech, sense.key): index for index, sense in enumerate(wikdict)}
    senses = [convert_wikdict_sense(sense) for sense in wikdict]
    senses += [
        Sense(word, "name" if word in synset.names else synset.part_of_speech, "wordnet", "", synset.text)
        for synset in read_wordnet(wordnet_directory)[0]
        for word in sorted(synset.term_weights)
    ]

    glosses = []
    for row in read_table(dictionary_directory / "wikdict-glosses.tsv.xz"):
        word = row["headword"].lower()
        if word not in row["gloss"].lower():
            glosses.append(Query(row["gloss"], word, "gloss", None, normalize_part_of_speech(row["part_of_speech"])))
    sense_descriptions = [
        Query(
            row["description"],
            row["headword"].lower(),
            row["kind"],
            sense_ids[row["headword"], row["part_of_speech"], row["sense"]],
            inflection=classify_inflection(row["form"], row["part_of_speech"]),
        )
        for row in read_table(written_directory / "sense-descriptions.tsv")
    ]
    return Dataset(
        {word: compute_prior(word) for word in sorted({sense.word for sense in senses})},
        senses,
        glosses,
        [query for path in sorted(written_directory.glob("descriptions-*.tsv")) for query in read_queries(path)],
        sense_descriptions,
        read_queries(data_directory / "items" / "descriptions-dev.tsv"),
    )


def read_queries(path: Path) -> list[Query]:
    return [Query(row["description"], row["target"].lower(), "word") for row in read_table(path)]


def main(argv: Sequence[str] | None = None) -> None:
    parser = ArgumentParser(prog="python -m recipes.sense_encoder.prepare", description=__doc__)
    parser.add_argument("data", type=Path, help="a directory with dictionary/wikdict-*.tsv.xz and items/")
    parser.add_argument("output", type=Path, help="the dataset to write, as xz-compressed JSON")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"), help="WordNet's database files")
    parser.add_argument("--written", type=Path, default=WRITTEN_DIRECTORY, help="the model-labelled descriptions")
    args = parser.parse_args(argv)
    write_dataset(build_dataset(args.data, args.wordnet, args.written), args.output)


if __name__ == "__main__":
    main()
