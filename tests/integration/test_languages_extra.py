import subprocess
import sys

from tests.helpers.samples import INDONESIAN


def test_languages_extra_is_required_only_for_other_languages(tmp_path):
    script = f"""
import sys
sys.modules.update(dict.fromkeys(["babel", "sacremoses", "simplemma"]))
import multicue
for texts, language in (["dark coffee"], None), (["a b"], "none"), ({INDONESIAN}, None), (["kopi"], "id"):
    try:
        print(len(multicue.build(texts=texts, out="x.index", language=language)))
    except multicue.MulticueError as error:
        print(error)
"""
    process = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    english_word_count, no_language_word_count, detection_error, extra_error = process.stdout.splitlines()
    assert english_word_count == no_language_word_count == "2"
    assert "does not look like English" in detection_error
    assert "needs the languages extra" in extra_error
