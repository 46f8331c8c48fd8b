"""Reads synonym files with Lucene's SolrSynonymParser. It needs a JDK and Debian's liblucene8-java."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import multicue
from multicue.api.synonyms import format_solr_rules

JAR_PATHS = [
    path for name in ("core", "analyzers-common") for path in Path("/usr/share/java").glob(f"lucene-{name}-8*.jar")
]

pytestmark = pytest.mark.skipif(len(JAR_PATHS) < 2 or not shutil.which("javac"), reason="needs a JDK and Lucene 8")


def parse_with_lucene(path, analyzer):
    class_path, source_path = os.pathsep.join(map(str, JAR_PATHS)), Path(__file__).with_name("PrintSynonyms.java")
    command = ["java", "-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8", "-cp", class_path, source_path]
    process = subprocess.run([*command, path, analyzer], capture_output=True, encoding="utf-8", timeout=120)
    assert process.returncode == 0, process.stderr
    return [tuple(line.split("\t")) for line in process.stdout.splitlines()]


def list_mappings(synonyms):
    return [(source, target) for source, targets in synonyms.items() for target in (source, *targets)]


def test_lucene_reads_the_exported_mappings(build, tmp_path):
    index = build(["physician", "remove", "railroad", "cellphone", "ussr", "usa", "watch", "period", "bahamas"] * 5)
    synonyms = multicue.export_synonyms(index, path := tmp_path / "synonyms.txt")
    assert any(" " in source for source in synonyms)
    assert parse_with_lucene(path, "whitespace") == list_mappings(synonyms)
    # EnglishAnalyzer removes stop words, and the parser rejects a rule that contains one.
    assert len(parse_with_lucene(path, "english")) == len(list_mappings(synonyms))


def test_lucene_reads_escaped_terms(tmp_path):
    terms = ["1,000", "a=>b", "=>", "#tag", "c#", "back\\slash", "end\\", "\\,", "x=", ">y", "café au lait"]
    synonyms = {term: [other_term for other_term in terms if other_term != term] for term in terms}
    (path := tmp_path / "synonyms.txt").write_text(format_solr_rules(synonyms), encoding="utf-8")
    assert parse_with_lucene(path, "whitespace") == list_mappings(synonyms)
