"""Paired folders, SayMore and Lig-Aikuma."""

import json

import pytest

from phrasebox.corpus.importing import read_corpus
from phrasebox.errors import PhraseboxError


@pytest.fixture
def write(tmp_path, tones):
    return lambda files: [tones.write(tmp_path / name, hertz) for name, hertz in files.items()]


def test_files_are_matched_by_name_whatever_their_case_or_format(tmp_path, tones, write):
    write({"Source/Hello.WAV": 300, "Source/hello.take2.wav": 400, "Source/day 2/1.5 ml.wav": 500})
    write({"target/hello.m4a": 700, "target/day 2/1.5 ml.wav": 800})
    (tmp_path / "Source/._Hello.WAV").write_text("from macOS")
    (tmp_path / "Source/Thumbs.db").write_text("from Windows")
    (tmp_path / "target/hello.txt").write_text("=Grüß Gott?\n", "utf-8-sig")
    corpus = read_corpus(tmp_path)
    assert (tones.pairs(corpus), corpus.unused) == ([(500, 800), (300, 700), (400, 700)], [])
    assert corpus.pairs[1].target is corpus.pairs[2].target
    assert [pair.label for pair in corpus.pairs[:2]] == ["1.5 ml", "=Grüß Gott?"]
    assert corpus.pairs[0].target.name == "target/day 2/1.5 ml.wav"


def test_files_with_no_partner_or_with_two_are_listed(tmp_path, tones, write):
    write({"source/Memo.wav": 300, "source/Memo (2).wav": 400, "source/twin.wav": 500})
    write({"target/Memo.wav": 700, "target/spare.wav": 800, "target/twin.wav": 900, "target/twin.mp3": 950})
    corpus = read_corpus(tmp_path)
    assert tones.pairs(corpus) == [(300, 700)]
    reasons = {unused.origin: unused.reason for unused in corpus.unused}
    assert "No file in target/" in reasons.pop("source/Memo (2).wav")
    assert "No file in source/" in reasons.pop("target/spare.wav")
    assert '"target/twin.mp3" and "target/twin.wav"' in reasons.pop("source/twin.wav")
    assert not reasons


def test_a_folder_is_read_by_its_table_unless_that_is_ambiguous(tmp_path, tones, write):
    write({"a.wav": 300, "b.wav": 400})
    with pytest.raises(PhraseboxError, match="holds no pairs"):
        read_corpus(tmp_path)
    (tmp_path / "pairs.csv").write_text("source,target\na.wav,b.wav\n")
    assert tones.pairs(read_corpus(tmp_path)) == [(300, 400)]
    write({"source/a.wav": 300, "target/a.wav": 400})
    with pytest.raises(PhraseboxError, match="holds both"):
        read_corpus(tmp_path)


@pytest.mark.parametrize(
    "given", ["", "Sessions/1/X.wav", "Sessions/1/X.wav_Annotations", "Sessions/1/X.wav.annotations.eaf"]
)
def test_saymore(tmp_path, tones, write, given):
    tones.write(tmp_path / "Sessions/1/X.wav", 300, 400, 500, 600, rate=48000)
    (tmp_path / "Sessions/1/X.wav.annotations.eaf").write_text("only written translations")
    segments = {
        "0_to_0.5_Translation": 700,
        "0,5_to_1_Translation": 800,
        "1_to_1.5_Translation": 900,
        "1_to_1.5_Careful": 550,
        "1.5_to_2_Careful": 650,
    }
    write({f"Sessions/1/X.wav_Annotations/{name}.wav": hertz for name, hertz in segments.items()})
    corpus = read_corpus(tmp_path / given)
    assert tones.pairs(corpus) == [(300, 700), (400, 800), (550, 900)]
    [unused] = corpus.unused
    assert unused.origin.endswith("1.5_to_2_Careful.wav")
    assert "no oral translation" in unused.reason


def test_saymore_without_its_recording(tmp_path, write):
    write({"X.wav_Annotations/0_to_1_Translation.wav": 700})
    assert '"X.wav" is missing' in read_corpus(tmp_path).unused[0].reason


@pytest.fixture
def aikuma(tmp_path, tones):
    tones.write(tmp_path / "story/story.wav", 300, 400, rate=44100)
    tones.write(tmp_path / "story_trsl/story_trsl.wav", 0, 700, 800)
    (tmp_path / "story_trsl/story_trsl-metadata.json").write_text(json.dumps({"suffix": "story"}))
    path = tmp_path / "story_trsl/story_trsl.map"
    path.write_text("0,22050:8000,16000\r\n\r\n22050, 44100 : 16000, 24000\r\n44100,:24000,\r\n")
    return path


def test_aikuma_counts_samples_at_each_files_own_rate(tmp_path, tones, aikuma):
    corpus = read_corpus(tmp_path)
    assert tones.pairs(corpus) == [(300, 700), (400, 800)]
    assert [unused.origin for unused in corpus.unused] == ["story_trsl/story_trsl.map, line 4"]


def test_one_map_needs_its_original_beside_it(tmp_path, tones, aikuma):
    with pytest.raises(PhraseboxError, match='"story" is missing'):
        read_corpus(aikuma)
    (tmp_path / "story/story.wav").rename(aikuma.with_name("story.wav"))
    assert tones.pairs(read_corpus(aikuma)) == [(300, 700), (400, 800)]


@pytest.mark.parametrize("metadata", ["{", "[]", "{}"])
def test_bad_metadata_does_not_hide_the_rest_of_a_folder(tmp_path, tones, aikuma, write, metadata):
    aikuma.with_name("story_trsl-metadata.json").write_text(metadata)
    write({"z.wav": 500, "z.wav_Annotations/0_to_0.5_Translation.wav": 900})
    corpus = read_corpus(tmp_path)
    assert tones.pairs(corpus) == [(500, 900)]
    assert 'no "suffix"' in corpus.unused[0].reason
