"""Writes a small download in the format of the Leipzig Corpora Collection."""

WORDS = [",", "Paris", "paris", "city", "New York", "e-mail"]


def write_download(directory, co_s, co_n, has_extra_column=False):
    tables = {
        "words": [(i, word, *[word] * has_extra_column, 20 + i) for i, word in enumerate(WORDS, 1)],
        "sentences": [(i, "Paris, city") for i in range(1, 51)],
        "co_s": [
            (*pair, joint_count, significance_hundredths / 100)
            for pair, (joint_count, significance_hundredths) in co_s.items()
        ],
        "co_n": [
            (*pair, joint_count, significance_hundredths / 100)
            for pair, (joint_count, significance_hundredths) in co_n.items()
        ],
    }
    directory.mkdir(exist_ok=True)
    for name, rows in tables.items():
        (directory / f"eng-{name}.txt").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    return directory
