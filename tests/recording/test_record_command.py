"""`phrasebox record` from the keyboard to the folder, with a stand-in for the sound card."""

import builtins
import sys
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from phrasebox import playback
from phrasebox.cli import main
from phrasebox.corpus.importing import read_corpus
from phrasebox.errors import PhraseboxError

RATE = 44100
TAKE = "\n\n"  # start, finish
KEPT = TAKE + "\n"


def phrase(hertz=300, *, level=0.3, noise=0.001, before=0.4, seconds=0.5, after=0.4):
    tone = level * np.sin(2 * np.pi * hertz * np.arange(round(seconds * RATE)) / RATE)
    sound = np.pad(tone, (round(before * RATE), round(after * RATE)))
    return (sound + np.random.default_rng(0).normal(0, noise, len(sound))).clip(-1, 1)


class SoundCard:
    """As much of sounddevice as the command uses."""

    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.takes = []
        self.devices = [{"name": "USB headset", "max_input_channels": 1, "default_samplerate": float(RATE)}]

    def query_devices(self, name=None, kind=None):
        if kind and not (self.devices and (name or "") in self.devices[0]["name"]):
            raise ValueError(name)
        return self.devices[0] if kind else self.devices

    @contextmanager
    def InputStream(self, *, callback, **settings):
        take = self.takes.pop(0)
        if callable(take):
            take = take()
        for block in np.array_split(take, 10):
            callback(block[:, None], len(block), None, SimpleNamespace(input_overflow=bool(np.isnan(block).any())))
        yield


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setitem(sys.modules, "sounddevice", SoundCard())
    return sys.modules["sounddevice"]


@pytest.fixture
def played(monkeypatch):
    sounds = []
    monkeypatch.setattr(playback, "play", sounds.append)
    return sounds


@pytest.fixture
def record(tmp_path, monkeypatch, card, played):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "phrases.txt").write_text("=1/2 tablet?\n薬を飲んで\n", "utf-8")

    def record(keys, takes, *options, status=0):
        card.takes = [phrase(take) if isinstance(take, int) else take for take in takes]
        result = CliRunner().invoke(main, ["record", "book", *options], input=keys, catch_exceptions=False)
        assert (result.exit_code, card.takes) == (status, [])
        return result

    return record


def learnt():
    def pitch(recording):
        return round(np.abs(np.fft.rfft(recording.samples, 16000)).argmax(), -1)

    return [(pitch(pair.source), pitch(pair.target), pair.label) for pair in read_corpus("book").pairs]


PROMPTS = ("--prompts", "phrases.txt")
BOTH = [(300, 700, "=1/2 tablet?"), (400, 800, "薬を飲んで")]


def test_a_session_leaves_a_folder_that_learn_reads(record, played, tmp_path):
    result = record(KEPT * 4, [300, 700, 400, 800], *PROMPTS)
    assert learnt() == BOTH
    assert played[0] == (tmp_path / "book/source/001-1-2-tablet.wav").read_bytes()
    assert "Next: phrasebox learn book" in result.output


def test_redo_replay_skip_and_a_wrong_key(record, played):
    result = record("s\n" + TAKE + "P\nx\nr\n" + KEPT * 2, [350, 400, 800], *PROMPTS)
    assert learnt() == BOTH[1:]
    assert played[0] == played[1] != played[2]
    assert "Sentences left: 1" in result.output
    assert record("", [], *PROMPTS, "--plan").stdout == "=1/2 tablet?\n"


@pytest.mark.parametrize("stop", ["q\n", ""], ids=["q", "end of input"])
def test_resume_goes_on_in_the_middle_of_a_pair(record, played, tmp_path, stop):
    record(KEPT * 3 + stop, [300, 700, 400], *PROMPTS)
    (tmp_path / "phrases.txt").write_text("薬を飲んで\n=1/2 tablet?\n", "utf-8")
    record(KEPT, [800], *PROMPTS)
    assert learnt() == BOTH
    assert played[3] == played[2]  # the source, to remind the interpreter


def test_without_prompts_pairs_are_numbered_after_those_there(record, tmp_path):
    record(KEPT * 3, [300, 700, 400])
    record(KEPT * 3, [800, 500, 900])
    assert learnt() == [(300, 700, "001"), (400, 800, "002"), (500, 900, "003")]


def test_more_takes_can_be_added_later(record):
    record(KEPT * 4, [300, 700, 400, 800], *PROMPTS)
    record(KEPT * 2, [310, 410], *PROMPTS, "--takes", "2")
    assert [pair[:2] for pair in learnt()] == [(300, 700), (310, 700), (400, 800), (410, 800)]


def test_a_recording_that_appears_meanwhile_is_not_overwritten(record, tmp_path):
    def speak_while_another_program_saves():
        (tmp_path / "book/source/001.wav").write_text("theirs")
        return phrase()

    assert "left as it is" in record(KEPT, [speak_while_another_program_saves], status=2).output
    assert (tmp_path / "book/source/001.wav").read_text() == "theirs"


def with_key_clicks(sound):
    sound[500:900] = sound[-900:-500] = np.resize([0.9] * 10 + [-0.9] * 10, 400)
    return sound


@pytest.mark.parametrize(
    ("take", "flag", "asks"),
    [
        (phrase(level=0), "Silent", False),
        (with_key_clicks(phrase(level=0)), "Silent", False),
        (phrase()[:100], "Too short", False),
        (phrase(seconds=20), "Too long", False),
        (np.append(phrase(), np.nan), "lost some of the sound", False),
        (phrase(level=2), "Clipped", True),
        (phrase(level=0.005, noise=0.0001), "Faint", True),
        (phrase(noise=0.03), "Noisy", True),
        (phrase(after=0), "Cut off", True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_take_is_flagged_and_redone(record, take, flag, asks):
    assert flag in record((KEPT if asks else TAKE) + KEPT * 2, [take, 400, 800]).output
    assert learnt() == [(400, 800, "001")]


def test_a_flagged_take_can_be_kept(record):
    record(TAKE + "k\n" + KEPT, [phrase(300, noise=0.03), 700])
    assert learnt() == [(300, 700, "001")]


def test_recording_goes_on_with_no_player(record, monkeypatch):
    def no_player(wav):
        raise PhraseboxError("no player")

    monkeypatch.setattr(playback, "play", no_player)
    assert record(KEPT * 2, [300, 700]).output.count("will not be played back") == 1
    assert learnt() == [(300, 700, "001")]


def test_a_shipped_list_is_copied_once_for_editing(record, tmp_path):
    assert "Take one tablet in the morning.\n" in record("", [], "--prompts", "clinic", "--plan").stdout
    (tmp_path / "book/clinic.txt").write_text("Hello\n")
    assert record("", [], "--prompts", "clinic", "--plan").stdout == "Hello\n"


def test_microphones_are_listed_when_the_name_fits_none(record, card):
    assert 'one of these: "USB headset"' in record("", [], "--microphone", "webcam", status=2).output
    card.devices = []
    assert "has no microphone" in record("", [], status=2).output


def test_a_microphone_that_is_pulled_out_loses_no_saved_pair(record):
    def pull_out():
        raise SoundCard.PortAudioError("Device unavailable")

    assert "microphone failed" in record(KEPT * 3, [300, 700, pull_out], status=2).output
    assert learnt() == [(300, 700, "001")]


def test_missing_portaudio_says_how_to_get_it(record, monkeypatch):
    real_import = builtins.__import__

    def import_without_portaudio(name, *args, **kwargs):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real_import(name, *args, **kwargs)

    monkeypatch.setattr(builtins, "__import__", import_without_portaudio)
    assert "apt install libportaudio2" in record("", [], status=2).output
