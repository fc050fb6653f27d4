import unicodedata

import pytest

from phrasebox.corpus.importing import read_corpus
from phrasebox.corpus.text import read_text
from phrasebox.corpus.times import parse_seconds
from phrasebox.errors import PhraseboxError


@pytest.fixture
def read(tmp_path, tones):
    for name, hertz in {"a.wav": 300, "b.wav": 400, "out/x.wav": 700, "out/y.wav": 800}.items():
        tones.write(tmp_path / name, hertz)
    tones.write(tmp_path / "long.wav", 300, 400, 500, 600)

    def read(text, encoding="utf-8"):
        (tmp_path / "pairs.csv").write_bytes(text.encode(encoding))
        return read_corpus(tmp_path / "pairs.csv")

    return read


CLEAN = "source,target\na.wav,out/x.wav\nb.wav,out/y.wav\n"


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace("\n", "\r\n").replace("/", "\\"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,\n\n"),
        CLEAN.upper(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Clinic phrases; source and target, March\n\n" + CLEAN,
        'Notes,Target file,Source_File\n"one,\ntwo",out/x.wav,a.wav\n,"out/y.wav",b.wav\nno files yet,,',
        "source,target\na.wav,out/x.wav\nsource,target\nb.wav,out/y.wav\n",
        r"source,target" "\n" r"C:\Users\N\a.wav,C:\Users\N\out\x.wav" "\n/gone/b.wav,/gone/out/y.wav",
    ],
)
def test_tables_as_people_save_them(read, tones, text):
    corpus = read(text)
    assert (tones.pairs(corpus), corpus.unused) == ([(300, 700), (400, 800)], [])


JAPANESE = [
    "おはようございます。",
    "朝ご飯の後で、この薬を飲んでください。",
    "どこが痛いですか。",
    "ここで待ってください。",
]
FRENCH = ["Où avez-vous mal ?", "Prenez deux comprimés après le déjeuner.", "Ça va mieux ?", "Le médecin va arriver."]
RUSSIAN = ["Доброе утро.", "Принимайте по две таблетки после еды.", "Где болит?", "Подождите здесь."]


@pytest.mark.parametrize(
    ("encoding", "labels"),
    [("utf-8-sig", JAPANESE), ("utf-16", JAPANESE), ("cp932", JAPANESE), ("cp1251", RUSSIAN), ("cp1252", FRENCH)],
)
def test_encodings(read, encoding, labels):
    rows = "".join(f"long.wav;b.wav;0;1,{row};{label}\r\n" for row, label in enumerate(labels))
    assert [pair.label for pair in read("source;target;start;end;label\r\n" + rows, encoding).pairs] == labels


def test_utf8_is_not_second_guessed(tmp_path):
    text = "source,target,label,start,end\n"  # with rare letters, which charset-normalizer takes for Cyrillic
    text += f"ja/001.opus,en/001.opus,{'阀阿狡卑' * 5}阀,0.15,1.25\nja/002.opus,en/002.opus,ありがとう,,\n"
    (tmp_path / "pairs.csv").write_bytes(text.encode())
    assert read_text(tmp_path / "pairs.csv") == text


def test_accents_match_however_the_system_composed_them(read, tones, tmp_path):
    tones.write(tmp_path / unicodedata.normalize("NFD", "café.wav"), 900)
    assert tones.pairs(read("source,target\ncafé.wav,a.wav\n")) == [(900, 300)]


def test_rows_with_one_target_share_its_recording(read):
    first, second = read("source,target\na.wav,out/x.wav\nb.wav,./out/../out/X.wav\n").pairs
    assert first.target is second.target
    assert (first.target.name, second.origin) == ("out/x.wav", "pairs.csv, row 3")


def test_no_name_tells_of_the_users_folders(read, tones, tmp_path, tmp_path_factory):
    outside = [tones.write(tmp_path_factory.mktemp("amina") / "x.wav", hertz) for hertz in (500, 600)]
    corpus = read("source,target\n" + "".join(f"{tmp_path}/out/y.wav,{path}\n" for path in outside))
    assert [pair.target.name for pair in corpus.pairs] == ["elsewhere-1/x.wav", "elsewhere-2/x.wav"]
    assert corpus.pairs[0].source.name == "out/y.wav"


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("0.5", "1"),
        ("0,5", "1,0"),
        ("\uff10\uff0e\uff15", "\uff11"),
        (".5 s", "1.000 s"),
        ("0:00.5", "0:01"),
        ("00:00:00,500", "00:00:01,000"),
    ],
)
def test_start_and_end_cut_the_source(read, tones, start, end):
    corpus = read(f"source;target;Start (s);End (s)\nlong.wav;out/x.wav;{start};{end}\n")
    assert tones.pairs(corpus) == [(400, 700)]
    assert corpus.pairs[0].source.offset == 8000


@pytest.mark.parametrize(
    "header", ["source,source_start,source_end,target,targetStart,Target End", "source,start,end,target,start,end"]
)
def test_both_sides_may_be_spans(read, tones, header):
    corpus = read(f"{header}\nlong.wav,0,0.5,long.wav,1.5,2\nlong.wav,0.5,1,long.wav,1.50,2\na.wav,,,long.wav,1,1.5")
    assert tones.pairs(corpus) == [(300, 600), (400, 600), (300, 500)]
    assert corpus.pairs[0].target is corpus.pairs[1].target is not corpus.pairs[2].target


def test_every_bad_row_is_reported_in_one_run(read, tones, tmp_path):
    tones.write(tmp_path / "room.wav", 0)
    tones.write(tmp_path / "click.wav", 300, seconds=0.05)
    tones.write(tmp_path / "speech.wav", 300, seconds=15.1)
    (tmp_path / "notes.wav").write_text("notes")
    faults = {
        "gone.wav;lost.wav": '"lost.wav" is missing',
        "a.wav;": "target cell is empty",
        "room.wav;b.wav": '"room.wav" is silent',
        "a.wav;click.wav": "shorter than 0.1 s",
        "speech.wav;b.wav": "longer than 15 s",
        "notes.wav;room.wav": 'not a sound file. Copy it from the recorder or record it again. "room.wav" is silent',
        "./a.wav;b.wav": "repeats pairs.csv, row 2",
        "long.wav;b.wav;1.5;0.5": "does not run forwards",
        "long.wav;b.wav;1;": "only one of its start and end",
        "long.wav;b.wav;1;3": "past the end",
        "long.wav;b.wav;0;16": "longer than 15 s",
        "long.wav;b.wav;soon;nan": '"soon" is not a time',
        "long.wav;b.wav;1,200;1,202": '"1,200" is ambiguous',
        "long.wav;b.wav;12000;14000": "limit of 3 hours",
        "long.wav;b.wav;0;1;5": "more cells than the header",
    }
    corpus = read("\n".join(["source;target;start;end", "a.wav;b.wav", *faults]))
    assert tones.pairs(corpus) == [(300, 400)]
    for row, (unused, cause) in enumerate(zip(corpus.unused, faults.values(), strict=True), start=3):
        assert unused.origin == f"pairs.csv, row {row}"
        assert cause in unused.reason


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header row"),
        ("a.wav,b.wav\n", "no header row"),
        ("source,target\n", "holds no pairs"),
        ("source,target,Target\na.wav,b.wav,a.wav\n", 'two columns for "target"'),
        ('source,target,label\na.wav,b.wav,"Hello\nb.wav,a.wav,Bye\n', "row 2: an open quote"),
        ("source,target\n" + "a.wav,b.wav\n" * 2001, "more than 2,000 pairs"),
    ],
    ids=lambda value: value[:20],
)
def test_a_table_that_cannot_be_read(read, text, cause):
    with pytest.raises(PhraseboxError, match=cause):
        read(text)


def test_exactly_the_most_pairs_are_read(read):
    rows = "".join(f"long.wav,b.wav,{row / 2000:.4f},{row / 2000 + 0.2:.4f}\n" for row in range(2000))
    assert len(read("source,target,start,end\n" + rows).pairs) == 2000


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [("a.xlsx", 9, "is a workbook"), ("a.m4a", 9, "on its own"), ("a.csv", 21 * 2**20, "larger than 20 MB")],
)
def test_other_files_get_a_next_step(tmp_path, name, size, cause):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size)
    with pytest.raises(PhraseboxError, match=cause):
        read_corpus(tmp_path / name)


@pytest.mark.parametrize("cell", ["1234.5", "1,234.5", "1.234,5", "1\u202f234,5", "1'234.5", "20:34,5", "1.2345E+03"])
def test_times_past_a_thousand_seconds(cell):
    assert parse_seconds(cell, set()) == 1234.5
