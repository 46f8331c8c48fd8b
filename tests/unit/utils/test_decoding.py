import pytest

from multicue.errors import ArgumentError, InputError
from multicue.utils.sheets import read_inflection_table, read_terms, read_words

LEGACY_WORD_LISTS = [
    ("cp1251", "чай кофе молоко"),
    ("cp1251", "он"),
    ("koi8-r", "чай кофе молоко"),
    ("cp1253", "τσάι καφές"),
    ("cp1255", "תה קפה"),
    ("cp1256", "شاي قهوة"),
    ("cp874", "ชา กาแฟ"),
    ("shift_jis", "お茶 コーヒー"),
    ("shift_jis", "海 山"),
    ("gbk", "茶 咖啡 牛奶"),
    ("cp949", "커피 우유"),
    ("cp1250", "čaj řeka město"),
    ("cp1250", "mięso ręka"),
    ("cp1250", "tűz erdő kenyér"),
    ("cp1254", "kış ağaç şeker"),
    ("cp1257", "māja ūdens"),
    ("cp850", "café crème Bär"),
    ("mac_roman", "café crème naïve"),
    ("utf-16-le", "tea чай"),
]
WESTERN_WORD_LISTS = [
    "café",
    "naïve Zoë",
    "déjà vu à la",
    "CAFÉ CRÈME",
    "élève être où très",
    "Bär Größe Übung",
    "niño corazón",
    "ação pão",
    "søster ærlig blå",
    "città così più",
    "þú það hús",
    "don’t",
    "“tea”",
    "“café” don’t crème",
    "£5 20°C",
]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "words.txt"


@pytest.mark.parametrize("ascii_word_count", [0, 100])
@pytest.mark.parametrize(("encoding", "text"), LEGACY_WORD_LISTS)
def test_legacy_encoding_requires_encoding_argument(path, encoding, text, ascii_word_count):
    words = [*(f"entry{index}" for index in range(ascii_word_count)), *text.split()]
    path.write_text("\n".join(words), encoding=encoding)
    with pytest.raises(InputError, match=r"words\.txt, line \d+: .*--encoding"):
        read_words(path)
    assert read_words(path, encoding=encoding) == read_terms(path, encoding=encoding) == words


@pytest.mark.parametrize("encoding", [None, "utf-8", "cp1252"])
@pytest.mark.parametrize("text", WESTERN_WORD_LISTS)
def test_windows_1252_is_read_by_default(path, text, encoding):
    path.write_text(text.replace(" ", "\r\n"), encoding="cp1252")
    assert read_words(path, encoding=encoding) == text.split()


@pytest.mark.parametrize("encoding", [None, "cp1251", "utf-16"])
@pytest.mark.parametrize("file_encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_file_ignores_encoding_argument(path, file_encoding, encoding):
    path.write_text("чай\ncafé\n", encoding=file_encoding)
    assert read_words(path, encoding=encoding) == ["чай", "café"]


def test_inflection_table_accepts_encoding(path):
    path.write_text("кот,коты,кота\n", encoding="cp1251")
    assert read_inflection_table(path, encoding="cp1251") == [["кот", "коты", "кота"]]


def test_byte_outside_specified_encoding_is_reported(path):
    path.write_bytes(b"tea\n\xf7\x98\n")
    with pytest.raises(InputError, match="line 2: byte 0x98 is not valid cp1251"):
        read_words(path, encoding="cp1251")


@pytest.mark.parametrize("encoding", ["cp9999", "base64", "", "a\0", 1251])
def test_invalid_encoding_is_rejected(path, encoding):
    path.write_text("tea\n")
    with pytest.raises(ArgumentError, match="encoding must be"):
        read_words(path, encoding=encoding)
