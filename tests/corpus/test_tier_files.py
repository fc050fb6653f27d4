"""ELAN and Praat."""

import pytest
from praatio import textgrid
from pympi import Eaf

from phrasebox.corpus.importing import read_corpus
from phrasebox.errors import PhraseboxError

# Half a second each. The sources are in places 1, 5 and 9, and the targets in 3, 7 and 11.
TALK = (0, 300, 0, 700, 0, 400, 0, 800, 0, 500, 0, 900, 0)
ALL = [(300, 700), (400, 800), (500, 900)]
SOURCES, TARGETS = {1: "", 5: "", 9: ""}, {3: "", 7: "", 11: ""}


def write_elan(folder, tiers, media=({"file_path": "file:///C:/Users/N/talk.wav"},)):
    document = Eaf()
    for descriptor in media:
        document.add_linked_file(**descriptor)
    for name, labels in tiers.items():
        document.add_tier(name)
        for place, label in labels.items():
            document.add_annotation(name, place * 500, place * 500 + 500, label)
    document.to_file(folder / "talk.eaf")
    return folder / "talk.eaf"


def write_praat(folder, tiers, form="long_textgrid", end=6.5):
    document = textgrid.Textgrid(0, end)
    for name, labels in tiers.items():
        marks = [(place / 2, place / 2 + 0.5, label or "BLANK") for place, label in labels.items()]
        document.addTier(textgrid.IntervalTier(name, marks, 0, end))
    path = folder / "talk.TextGrid"
    document.save(str(path), form, includeBlankSpaces=True)
    path.write_text(path.read_text("utf-8").replace("BLANK", ""), "utf-16")
    return path


@pytest.fixture(params=[write_elan, write_praat])
def read(request, tmp_path, tones):
    def read(sources, targets, talk=TALK, names=("Source", "target@interpreter")):
        tones.write(tmp_path / "talk.wav", *talk)
        return read_corpus(request.param(tmp_path, dict(zip(names, (sources, targets), strict=True))))

    return read


@pytest.mark.parametrize(
    ("sources", "targets"),
    [
        (SOURCES, TARGETS),
        ({1: "ŋa", 5: "", 9: "mə"}, TARGETS),
        (dict.fromkeys(SOURCES, "x"), dict.fromkeys(TARGETS, "x")),
        (SOURCES, {3: "one", 7: "two", 11: "three"}),
    ],
)
def test_phrases_need_no_labels(read, tones, sources, targets):
    corpus = read(sources, targets)
    assert (tones.pairs(corpus), corpus.unused) == (ALL, [])
    assert [pair.label for pair in corpus.pairs] == [
        a or b for a, b in zip(sources.values(), targets.values(), strict=True)
    ]
    assert (corpus.pairs[1].target.name, corpus.pairs[1].target.offset) == ("talk.wav", 56000)


def test_translations_may_come_first(read, tones):
    assert tones.pairs(read(TARGETS, SOURCES)) == [pair[::-1] for pair in ALL]


def test_all_sources_may_come_before_all_targets(read, tones):
    corpus = read({0: "", 2: "", 3: ""}, {5: "", 7: "", 9: ""}, (300, 0, 400, 500, 0, 700, 0, 800, 0, 900, 0, 0, 0))
    assert (tones.pairs(corpus), corpus.unused) == (ALL, [])


def test_shared_labels_decide_over_order(read, tones):
    corpus = read({1: "1", 5: "2", 9: "3"}, {3: "3", 7: "1", 11: "2"})
    assert (tones.pairs(corpus), corpus.unused) == ([(300, 800), (400, 900), (500, 700)], [])


def test_a_missing_translation_shifts_no_other_pair(read, tones):
    corpus = read({1: "a", 5: "b", 9: "c"}, {7: "B", 11: "C"})
    assert tones.pairs(corpus) == [(500, 900)]
    [unused] = corpus.unused
    assert unused.origin.endswith("at 0.5 s")
    assert "the target tier 1 phrases" in unused.reason


def test_a_missing_first_source_is_not_guessed_at(read):
    with pytest.raises(PhraseboxError, match="starts with a target phrase"):
        read({5: "b", 9: "c"}, {3: "A", 7: "B", 11: "C"})


def test_a_written_translation_is_not_taken_for_speech(read):
    corpus = read({1: "a"}, {1: "A"})
    assert not corpus.pairs
    assert "same sound" in corpus.unused[0].reason


def test_other_tier_names_are_listed(read):
    with pytest.raises(PhraseboxError, match=r'one tier named "source".*"resources", "English"'):
        read(SOURCES, TARGETS, names=("resources", "English"))


@pytest.mark.parametrize("write", [write_elan, write_praat])
def test_a_missing_recording_and_a_damaged_file(tmp_path, write):
    path = write(tmp_path, {"source": SOURCES, "target": TARGETS})
    with pytest.raises(PhraseboxError, match='"talk" is missing'):
        read_corpus(path)
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(PhraseboxError, match="is damaged"):
        read_corpus(path)


def test_talk_before_labelled_phrases_in_a_short_textgrid(tmp_path, tones):
    tones.write(tmp_path / "talk.flac", 600, *TALK[1:-1], 600)
    tiers = {"source": dict(zip(SOURCES, "abc", strict=True)), "target": dict(zip(TARGETS, "ABC", strict=True))}
    corpus = read_corpus(write_praat(tmp_path, tiers, "short_textgrid"))
    assert (tones.pairs(corpus), corpus.unused) == (ALL, [])


def test_elans_time_origin_is_applied_to_the_sound_beside_a_video(tmp_path, tones):
    tones.write(tmp_path / "my media/talk.wav", 0, 0, 600, *TALK)
    media = [
        {"file_path": "file:///gone/talk.mp4", "mimetype": "video/mp4"},
        {"file_path": "file:///gone/my%20media/talk.wav", "time_origin": 1500},
    ]
    corpus = read_corpus(write_elan(tmp_path, {"source": SOURCES, "target": TARGETS}, media))
    assert tones.pairs(corpus) == ALL
    assert (corpus.pairs[0].source.name, corpus.pairs[0].source.offset) == ("my media/talk.wav", 32000)


def test_a_copied_folder_uses_its_own_media(tmp_path, tones):
    old = tones.write(tmp_path / "old/talk.wav", *TALK[::-1])
    tones.write(tmp_path / "new/talk.wav", *TALK)
    media = [{"file_path": old.as_uri(), "relpath": "./talk.wav"}]
    assert tones.pairs(read_corpus(write_elan(tmp_path / "new", {"source": SOURCES, "target": TARGETS}, media))) == ALL


@pytest.mark.parametrize("names", [("day_source.wav", "day_target.wav"), ("one.wav", "two.wav")])
def test_two_recordings_must_say_which_is_which(tmp_path, tones, names):
    tones.write(tmp_path / names[0], 0, 300, 400)
    tones.write(tmp_path / names[1], 700, 800)
    tiers = {"source": {1: "", 2: ""}, "target": {0: "", 1: ""}}
    path = write_elan(tmp_path, tiers, [{"file_path": name} for name in reversed(names)])
    if "source" in names[0]:
        assert tones.pairs(read_corpus(path)) == ALL[:2]
    else:
        with pytest.raises(PhraseboxError, match="linked to 2 recordings"):
            read_corpus(path)
