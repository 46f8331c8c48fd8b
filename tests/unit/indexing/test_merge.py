import shutil

import pytest

import multicue
from multicue import ArgumentError, OutputError
from multicue.indexing.budget import Budget
from multicue.indexing.provenance import get_versions
from multicue.storage.container import Container, write_container
from tests.helpers.container_arrays import read_arrays
from tests.helpers.samples import DATA_DIRECTORY


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"min_count": 2}, r"pruned \(min_count 2\)"),
        ({"min_pair_count": 2}, "pruned"),
        ({"window": 2}, "differ in window"),
        ({"keep_case": True}, "differ in keep_case"),
        ({"order": 2}, "differ in tables"),
        ({"phrases": ["a b"]}, "differ in phrases"),
        ({"dedupe": True}, "differ in dedupe"),
        ({"tokens": "technical"}, "differ in tokens"),
        ({"language": "none"}, "differ in language"),
    ],
)
def test_merge_rejects_incompatible_settings(build, tmp_path, options, message):
    with pytest.raises(ArgumentError, match=message):
        multicue.merge([build(["a b a"]).path, build(["a b a"], **options).path], tmp_path / "merged")


def test_merge_rejects_repeated_input(build, tmp_path):
    path_a, path_b = build(["dark coffee"]).path, build(["green tea"]).path
    merged_path = multicue.merge([path_a, path_b], tmp_path / "merged_path").path
    for paths in ([path_a, path_a], [path_a, path_b, shutil.copy(path_a, tmp_path / "copy")], [merged_path, path_b]):
        with pytest.raises(ArgumentError, match="counted twice"):
            multicue.merge(paths, tmp_path / "merged")


def test_merge_requires_force_to_replace_built_index(build, cli):
    path_a, path_b, path_c = (build([text]).path for text in ("dark coffee", "green tea", "hot milk"))
    with pytest.raises(OutputError, match="is not a merged index"):
        multicue.merge([path_b, path_c], path_a)  # The shell expands `-o *.index` to these arguments.
    assert multicue.load(path_a).words() == ["coffee", "dark"]
    assert cli("merge", "-o", path_a, path_b, path_c, "--force")[0] == cli("merge", "-o", path_a, path_b)[0] == 0


@pytest.mark.parametrize("step", [1, -1])
def test_merge_requires_inflections_if_inputs_differ(build, tmp_path, step):
    inflections_path = tmp_path / "forms.tsv"
    inflections_path.write_text("cat\tkittens\n")
    expected = read_arrays(build(["cat cats", "kittens"], inflections=inflections_path))
    for source, message in (("none", "differ in inflections"), (inflections_path, "inflections from a file")):
        paths = [build(["cat cats"]).path, build(["kittens"], inflections=source).path][::step]
        with pytest.raises(ArgumentError, match=message):
            multicue.merge(paths, tmp_path / "merged")
        assert read_arrays(multicue.merge(paths, tmp_path / "merged", inflections=inflections_path)) == expected


def test_merge_requires_same_column(tmp_path):
    def build_column(name, column):
        corpus_path = tmp_path / f"{name}.conllu"
        corpus_path.write_text("1\tcats\tcat\tNOUN\t_\t_\t2\tnsubj\t_\t_\n2\tran\trun\tVERB\t_\t_\t0\troot\t_\t_\n\n")
        return multicue.build(corpus_path, corpus_path.with_suffix(".index"), column=column, language="en").path

    lemma_index = multicue.merge([build_column("a", "lemma"), build_column("b", "lemma")], tmp_path / "lemmas")
    assert lemma_index.count("cat run") == 2
    with pytest.raises(ArgumentError, match="differ in column: lemma and form"):
        multicue.merge([lemma_index.path, build_column("c", "form")], tmp_path / "merged")


@pytest.mark.parametrize("sort_buffer_bytes", [16, 1 << 20])
def test_deduplicated_indexes_merge_only_if_disjoint(build, tmp_path, monkeypatch, sort_buffer_bytes):
    monkeypatch.setattr(Budget, "sort_buffer_bytes", sort_buffer_bytes)
    texts = [["dark coffee", "hot milk", "dark coffee"], ["green tea", "tea time"], ["iced tea", " hot milk "]]
    path_a, path_b, path_c = (build(paragraphs, dedupe=True).path for paragraphs in texts)
    merged_index = multicue.merge([path_a, path_b], tmp_path / "merged")
    assert read_arrays(merged_index) == read_arrays(build(texts[0] + texts[1], dedupe=True))
    for paths in ([path_b, path_a, path_c], [path_c, merged_index.path]):
        with pytest.raises(ArgumentError, match=f"{paths[-2].name} and .*{paths[-1].name} .* paragraph in common"):
            multicue.merge(paths, tmp_path / "rejected")
    assert list(tmp_path.iterdir()) == [merged_index.path]


def test_deduplicated_index_without_digests_merges_only_as_single_input(build, tmp_path):
    source, legacy_path = Container(build(["dark coffee"] * 2, dedupe=True).path), tmp_path / "legacy"
    with write_container(legacy_path) as writer:
        writer.manifest |= {key: value for key, value in source.manifest.items() if key != "arrays"}
        del writer.manifest["settings"]["dedupe"]
        for name in source.manifest["arrays"].keys() - {"paragraph_digests"}:
            writer.add(name, source.get_array(name))
    assert multicue.merge([legacy_path], tmp_path / "alone").count("coffee") == 1
    for dedupe, message in ((True, "no paragraph digests"), (False, "differ in dedupe")):
        with pytest.raises(ArgumentError, match=message):
            multicue.merge([build(["tea"], dedupe=dedupe).path, legacy_path], tmp_path / "merged")


def test_merge_rejects_input_replaced_while_running(build, tmp_path):
    path, replacement_path = build(["dark coffee"]).path, build(["green tea and milk"]).path

    def replace_input(stage, completed_count, total):
        if (stage, completed_count) == ("renumbering", 0):
            replacement_path.replace(path)

    with pytest.raises(multicue.InputError, match="replaced during the merge"):
        multicue.merge([path], tmp_path / "merged", progress=replace_input)


def test_format_1_index_keeps_text_rules(build, tmp_path):
    legacy_index = multicue.load(DATA_DIRECTORY / "format-1.index")
    assert legacy_index.tokenize("12,000 ﬁsh") == ["12", "000", "ﬁsh"]
    assert multicue.merge([legacy_index.path], tmp_path / "alone").tokenize("12,000 ﬁsh") == ["12", "000", "ﬁsh"]
    with pytest.raises(ArgumentError, match=r"format-1\.index was tokenised with text rules 1, not 2"):
        multicue.merge([build(["12,000 ﬁsh"]).path, legacy_index.path], tmp_path / "merged")


def test_missing_library_error_names_extra():
    with pytest.raises(multicue.MissingExtraError, match="languages"):
        get_versions(["no-such-library"])


def test_versions_include_all_input_versions():
    assert get_versions([], [{"babel": "2.1/2.3"}, {"babel": "2.2"}, {}])["babel"] == "2.1/2.2/2.3"
