import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from multicue.cli.commands import judge
from multicue.errors import InputError
from multicue.evaluation import Item, write_items
from multicue.evaluation.judgments import (
    Question,
    Rating,
    compute_agreement,
    cross_tabulate_ratings,
    merge_ratings,
    read_ratings,
    sample_questions,
    write_ratings,
)
from tests.reference import evaluation as reference
from tests.reference.evaluation import FakeFinder

# Tables 1 and 2 are from Flor and Beigman Klebanov (2014). The rating order is Inadequate, OK, Just Right.
TABLE_1 = [[17, 6, 1], [6, 25, 10], [0, 3, 12]]
TABLE_2 = {"match": [1, 24, 17], "mismatch": [54, 58, 26]}


def make_ratings(ratings):
    questions = (Question(number, "purr", "cat") for number in range(1, len(ratings) + 1))
    return {question: rating for question, rating in zip(questions, ratings, strict=True) if rating is not None}


def test_published_tables_reproduce_published_statistics(cli, tmp_path):
    pairs = [(a, b) for a in Rating for b in Rating for _ in range(TABLE_1[a][b])]
    double_rated_count = len(pairs)
    for rating in Rating:  # The items of TABLE_2 that are not in TABLE_1 had one rater.
        single_rated_count = (
            TABLE_2["match"][rating]
            + TABLE_2["mismatch"][rating]
            - list(map(min, pairs[:double_rated_count])).count(rating)
        )
        pairs += [(rating, None)] * single_rated_count
    pairs.sort(key=lambda pair: min(rating for rating in pair if rating is not None))
    targets = [target for r in Rating for target in ["cat"] * TABLE_2["match"][r] + ["kitten"] * TABLE_2["mismatch"][r]]
    sheets = [tmp_path / "a.csv", tmp_path / "b.tsv"]
    for sheet, ratings in zip(sheets, zip(*pairs, strict=True), strict=True):
        write_ratings(make_ratings(ratings), sheet)
    write_items([Item(target, ("purr",)) for target in targets], tmp_path / "items.tsv")

    _, output, _ = cli(
        "judge", "score", *sheets, "--items", tmp_path / "items.tsv", "--json", "-o", tmp_path / "merged.csv"
    )
    report = json.loads(output)
    (pair,) = report["agreement"]
    assert pair["table"] == TABLE_1
    assert (round(pair["kappa"], 3), round(pair["two_class_kappa"], 3)) == (0.494, 0.608)
    assert report["table"] == {**TABLE_2, "all": [55, 82, 43]}
    assert [round(100 * estimate["value"]) for estimate in report["shares"].values()] == [69, 23]
    assert read_ratings(tmp_path / "merged.csv") == merge_ratings(map(read_ratings, sheets))

    assert "kappa, two classes\t0.608" in cli("judge", "score", *sheets)[1]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.sampled_from([*Rating, None])] * 2), max_size=25))
def test_agreement_and_merge_match_reference(pairs):
    ratings_a, ratings_b = make_ratings([a for a, _ in pairs]), make_ratings([b for _, b in pairs])
    complete_pairs = [pair for pair in pairs if None not in pair]
    actual = compute_agreement(ratings_a, ratings_b)
    assert actual.kappa == reference.compute_kappa(complete_pairs)
    assert actual.two_class_kappa == reference.compute_kappa([(a > 0, b > 0) for a, b in complete_pairs])
    min_ratings = [min(set(pair) - {None}, default=None) for pair in pairs]
    assert merge_ratings([ratings_a, ratings_b]) == make_ratings(min_ratings)


def test_sample_is_seeded_and_skips_unanswered_items():
    items = [Item("cat", ("purr" if number % 2 else "zzz",)) for number in range(1, 41)]
    finder = FakeFinder({"purr": ["cats", "cat"]})
    sample = sample_questions(finder, items, size=10)
    assert len(set(sample)) == 10
    assert all(question.item % 2 and question.answer == "cats" for question in sample)
    assert sample == sample_questions(finder, items, size=10) != sample_questions(finder, items, size=10, seed=1)


def test_sheet_omits_target_and_round_trips_through_spreadsheet(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(judge, "open_finder", lambda args: FakeFinder({"-ish": ["=café"]}))
    items_path, sheet_path = tmp_path / "items.tsv", tmp_path / "sheet.tsv"
    write_items([Item("secret", ("-ish", "ice cream"))], items_path)
    cli("judge", "sample", items_path, "-o", sheet_path)
    text = sheet_path.read_text("utf-8-sig")
    assert text.endswith("1\t'-ish, ice cream\t'=café\t\n")
    assert "secret" not in text
    sheet_path.write_bytes((text[:-1] + " just-right\r\n").replace("\t", ";").encode("cp1252"))
    assert read_ratings(sheet_path) == {Question(1, "-ish, ice cream", "=café"): Rating.JUST_RIGHT}
    assert "also an input" in cli("judge", "score", sheet_path, "-o", sheet_path)[2]
    assert "also an input" in cli("judge", "sample", items_path, "-o", items_path)[2]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,purr,cat,good", "line 2: rating must be .*, not 'good'"),
        ("1,purr,cat,2", "line 2: rating must be .*, not '2'"),
        (",purr,cat,ok", "line 2: item must be an integer .*, not ''"),
        ("1,purr,,ok", "line 2: the cues and answer cells .* must not be empty"),
        ("1,purr,cat,ok\n1,purr,cat,inadequate", "line 3: item 1 has a different rating"),
        ("1,purr,cat,", "has no ratings"),
    ],
)
def test_read_ratings_rejects_invalid_sheet(tmp_path, rows, message):
    (tmp_path / "sheet.csv").write_text("item,cues,answer,rating\n" + rows)
    with pytest.raises(InputError, match=message):
        read_ratings(tmp_path / "sheet.csv")


def test_gold_table_supports_lenient_matching_and_validates_items():
    ratings, items = make_ratings([Rating.OK]), [Item("cats", ("purr",))]
    assert (
        cross_tabulate_ratings(ratings, items).mismatch
        == cross_tabulate_ratings(ratings, items, lenient=True).match
        == [0, 1, 0]
    )
    with pytest.raises(InputError, match="item 1 does not have the cues"):
        cross_tabulate_ratings(ratings, [Item("dog", ("bark",))])
