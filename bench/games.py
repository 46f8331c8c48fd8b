"""Plays Codenames against a spymaster built on MiniLM, and counts the groups that `group_words` recovers.

Codenames is played by one team: 9 words of the team, 8 of the opponents, 7 bystanders and an assassin. The guesser
picks the clue's count of words by cosine, and stops at its first error. A lost game counts as 25 turns.
"""

import csv
import random
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import product
from pathlib import Path
from statistics import mean, median, stdev
from typing import NamedTuple

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors import safe_open
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

import multicue
from bench.measuring import format_markdown_table
from bench.peers.sentences import ENCODER
from multicue.games import ClueRules, find_clues, group_words
from multicue.games.board import MAX_CANDIDATE_RANK
from multicue.games.codenames import MIN_CLUE_LENGTH
from recipes.english.word_vectors import build_word_vector_table

type Board = Mapping[str, str]  # Maps each word that has not been guessed to its role.
type Spymaster = Callable[[Board, Sequence[str]], tuple[str, int] | None]  # Maps (board, earlier clues) to a clue.

ROLE_COUNTS = {"team": 9, "opponents": 8, "bystanders": 7, "assassins": 1}
MAX_TURNS = 25
BOARD_WORD_RANKS = range(500, 8000)
FIRST_TUNING_SEED = 1000
BASELINE_CANDIDATES_PER_WORD = 300
# The minimum cosine of an intended word, its margin over the other words, and its additional margin over the assassin.
BASELINE_GRID = list(product((0.2, 0.3, 0.4, 0.5), (0.02, 0.05, 0.1), (0.05, 0.1, 0.2, 0.3)))
TIMED_BOARD_COUNT = 20
GPT2 = "openai-community/gpt2"


class GameOutcome(NamedTuple):
    turn_count: int
    is_won: bool
    has_hit_assassin: bool

    @property
    def score(self) -> int:
        return self.turn_count if self.is_won else MAX_TURNS


class CachedModel(multicue.Model):
    """A `Model` that memoizes `entry` and the text embeddings of `compute_similarity`."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.entry = cache(self.entry)
        self._encode_text = cache(lambda text: self.encode_texts([text])[0])

    def compute_similarity(self, texts: Sequence[str], other_texts: Sequence[str]) -> np.ndarray:
        return np.array(list(map(self._encode_text, texts))) @ np.array(list(map(self._encode_text, other_texts))).T


class Embeddings:
    def __init__(self, words: Sequence[str], vectors: np.ndarray) -> None:
        self.words, self._rows = words, {word: row for row, word in enumerate(words)}
        self.vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)

    def get_vector(self, word: str) -> np.ndarray:
        return self.vectors[self._rows[word]]

    def rank_words(self, clue: str, words: Iterable[str]) -> list[str]:
        return sorted(words, key=lambda word: -self.get_vector(word) @ self.get_vector(clue))


class ThresholdSpymaster:
    """Gives the clue that covers the most team words above a threshold, with ties broken by the margin."""

    def __init__(self, embeddings: Embeddings, model: multicue.Model) -> None:
        self._words, self._model = embeddings.words, model
        self._get_cosines = cache(lambda word: embeddings.vectors @ embeddings.get_vector(word))
        self._get_neighbors = cache(
            lambda word: np.argsort(-self._get_cosines(word))[:BASELINE_CANDIDATES_PER_WORD].copy()
        )
        self._get_rules = cache(lambda word: ClueRules([word], model))
        self._is_legal = cache(lambda word, clue: self._get_rules(word).is_legal(clue))

    def give_clue(
        self, settings: tuple[float, float, float], board: Board, earlier_clues: Sequence[str]
    ) -> tuple[str, int] | None:
        threshold, margin, assassin_margin = settings
        roles = np.array(list(board.values()))
        rows = np.unique([self._get_neighbors(word) for word in board if board[word] == "team"])
        cosines = np.array([self._get_cosines(word)[rows] for word in board])
        cosines[roles == "assassins"] += assassin_margin
        max_other_cosines, team_cosines = cosines[roles != "team"].max(axis=0), -np.sort(-cosines[roles == "team"], 0)
        counts = (team_cosines > np.maximum(threshold, max_other_cosines + margin)).sum(axis=0)
        margins = team_cosines[np.maximum(counts, 1) - 1, np.arange(len(rows))] - max_other_cosines
        earlier_lemmas = {self._model.entry(clue).lemma for clue in earlier_clues}
        for index in np.lexsort((-margins, -counts)):
            clue = self._words[rows[index]]
            if (
                all(self._is_legal(word, clue) for word in board)
                and self._model.entry(clue).lemma not in earlier_lemmas
            ):
                return clue, max(int(counts[index]), 1)
        return None


def give_clue(model: multicue.Model, board: Board, earlier_clues: Sequence[str]) -> tuple[str, int] | None:
    words_by_role = {role: [word for word in board if board[word] == role] for role in ROLE_COUNTS}
    clues = find_clues(**words_by_role, exclude=earlier_clues, model=model).clues
    return (clues[0].word, clues[0].count) if clues else None


def play_game(spymaster: Spymaster, guesser: Embeddings, initial_board: Board) -> GameOutcome:
    board, clues = dict(initial_board), []
    for turn_count in range(1, MAX_TURNS + 1):
        if (clue := spymaster(board, clues)) is None:
            break
        clues.append(clue[0])
        for word in guesser.rank_words(clue[0], board)[: clue[1]]:
            role = board.pop(word)
            if role != "bystanders" and role not in board.values():
                return GameOutcome(turn_count, role == "team", role == "assassins")
            if role != "team":
                break
    return GameOutcome(MAX_TURNS, is_won=False, has_hit_assassin=False)


def generate_codenames_boards(model: multicue.Model, seeds: Iterable[int]) -> list[Board]:
    """Return a board for each of `seeds`, sampled from frequent unlabeled lemmas whose first sense is a noun."""
    nouns = [
        entry.word
        for entry in map(model.entry, model.words(BOARD_WORD_RANKS))
        if is_clue_spelling(entry.word) and entry.lemma == entry.word and not entry.labels
        if entry.definitions and entry.definitions[0].part_of_speech == "noun"
    ]
    roles = [role for role, count in ROLE_COUNTS.items() for _ in range(count)]
    return [dict(zip(random.Random(seed).sample(nouns, len(roles)), roles, strict=True)) for seed in seeds]


def is_clue_spelling(word: str) -> bool:
    return word.isalpha() and len(word) >= MIN_CLUE_LENGTH


def read_gpt2_vectors(words: Sequence[str]) -> np.ndarray:
    """Return the centred mean of GPT-2's input embeddings of each word's tokens."""
    tokenizer = Tokenizer.from_file(hf_hub_download(GPT2, "tokenizer.json"))
    with safe_open(hf_hub_download(GPT2, "model.safetensors"), "numpy") as tensors:
        table = tensors.get_tensor("wte.weight")
    vectors = np.array([table[tokenizer.encode(f" {word}").ids].mean(axis=0) for word in words])
    return vectors - vectors.mean(axis=0)


def evaluate_spymasters(
    model: multicue.Model,
    baseline: ThresholdSpymaster,
    guesser: Embeddings,
    boards: Sequence[Board],
    tuning_boards: Sequence[Board],
) -> Iterator[list[object]]:
    def play_games(spymaster: Spymaster, game_boards: Sequence[Board]) -> list[GameOutcome]:
        return [play_game(spymaster, guesser, board) for board in game_boards]

    settings = min(
        BASELINE_GRID,
        key=lambda values: mean(game.score for game in play_games(partial(baseline.give_clue, values), tuning_boards)),
    )
    spymasters = {"multicue": partial(give_clue, model), f"MiniLM {settings}": partial(baseline.give_clue, settings)}
    for name, spymaster in spymasters.items():
        games = play_games(spymaster, boards)
        scores, won_turn_counts = [game.score for game in games], [game.turn_count for game in games if game.is_won]
        yield [
            name,
            f"{mean(scores):.2f} ± {stdev(scores) / len(scores) ** 0.5:.2f}",
            f"{mean(won_turn_counts):.2f}" if won_turn_counts else "none",
            len(won_turn_counts),
            sum(game.has_hit_assassin for game in games),
        ]


def generate_group_boards(rows: Sequence[Sequence[str]], board_count: int) -> Iterator[dict[frozenset[str], str]]:
    """Yield `board_count` boards of four disjoint `rows`. Each board maps a group's words to its title."""
    rng = random.Random(0)
    while board_count:
        sample = rng.sample(rows, 4)
        if len({word for row in sample for word in row[1:]}) == 16 and len({row[0] for row in sample}) == 4:
            board_count -= 1
            yield {frozenset(words): title for title, *words in sample}


def evaluate_grouping(model: multicue.Model, path: Path, board_count: int) -> list[object]:
    """Return the `group_words` metrics on every second row of `path`. The other rows are the tuning set."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))[2::2]

    def get_lemma(word: str | None) -> str | None:
        return model.entry(word).lemma if word in model else word

    recovered_counts, correct_name_count, durations = [], 0, []
    for titles in generate_group_boards(rows, board_count):
        start = time.process_time()
        groups = group_words(sorted(word for words in titles for word in words), model=model).groups
        durations.append(time.process_time() - start)
        recovered_groups = [group for group in groups if frozenset(group.words) in titles]
        recovered_counts.append(len(recovered_groups))
        correct_name_count += sum(
            get_lemma(group.name) == get_lemma(titles[frozenset(group.words)]) for group in recovered_groups
        )
    return [
        f"{sum(recovered_counts)} of {4 * board_count}",
        f"{recovered_counts.count(4)} of {board_count}",
        correct_name_count,
        f"{1000 * median(durations):.0f}",
    ]


def measure_clue_milliseconds(model: multicue.Model, board: Board) -> float:
    start = time.process_time()
    give_clue(model, board, [])
    return 1000 * (time.process_time() - start)


def main() -> None:
    parser = ArgumentParser(prog="python -m bench.games", description=__doc__)
    parser.add_argument("--vectors", type=Path, help="the directory of spaCy's en_core_web_lg, for one guesser")
    parser.add_argument("--gpt2", action="store_true", help="download GPT-2, whose embeddings are another guesser")
    parser.add_argument("--categories", type=Path, help="a table with a title and four words in each row")
    parser.add_argument("--boards", type=int, default=200)
    parser.add_argument("--tuning-boards", type=int, default=150, help="for the settings of the MiniLM spymaster")
    args = parser.parse_args()
    model = multicue.load()

    if args.vectors or args.gpt2:
        cached_model = CachedModel(model.path)
        words = [
            word
            for word in model.words(range(MAX_CANDIDATE_RANK))
            if is_clue_spelling(word) and "offensive" not in cached_model.entry(word).labels
        ]
        guessers = {"spaCy": build_word_vector_table(args.vectors, words)} if args.vectors else {}
        guessers |= {"GPT-2": read_gpt2_vectors(words)} if args.gpt2 else {}
        minilm = Embeddings(words, SentenceTransformer(ENCODER, device="cpu").encode(words, batch_size=256))
        baseline = ThresholdSpymaster(minilm, cached_model)
        boards = generate_codenames_boards(cached_model, range(args.boards))
        tuning_seeds = range(
            max(FIRST_TUNING_SEED, args.boards), max(FIRST_TUNING_SEED, args.boards) + args.tuning_boards
        )
        tuning_boards = generate_codenames_boards(cached_model, tuning_seeds)
        rows = [
            [name, *row]
            for name, vectors in guessers.items()
            for row in evaluate_spymasters(cached_model, baseline, Embeddings(words, vectors), boards, tuning_boards)
        ]
        print(format_markdown_table(["Guesser", "Spymaster", "Turns", "Turns if won", "Won", "Assassins"], rows))
        durations = [measure_clue_milliseconds(model, board) for board in boards[:TIMED_BOARD_COUNT]]
        print(f"A clue for 25 words takes a median of {median(durations):.0f} ms of CPU time.\n")
    if args.categories:
        header = ["Groups recovered", "Boards solved", "Named by their title", "Median CPU ms"]
        print(format_markdown_table(header, [evaluate_grouping(model, args.categories, args.boards)]))


if __name__ == "__main__":
    main()
