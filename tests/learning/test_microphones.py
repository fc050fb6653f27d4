"""What real microphones and speakers do to a sentence, and what must be refused."""

import numpy as np
import pytest
from scipy import signal

import phrasebox
from phrasebox.corpus.audio import read_audio
from phrasebox.learning.backgrounds import background
from phrasebox.learning.degrade import babble, degrade, frame_powers, machinery

RATE = 16000
TELEPHONE = signal.butter(6, [300, 3400], "band", fs=RATE, output="sos")
SENTENCES = [
    "again-good-morning",
    "again-good-evening",
    "new-do-you-have-a-charger",
    "new-i-need-a-taxi-to-the-bank-at-seven-oclock",
    "new-please-bring-some-ice-to-my-room",
    "new-where-is-the-museum",
]


@pytest.fixture(scope="module")
def book(hotel_book):
    with phrasebox.Phrasebook(hotel_book) as opened:
        yield opened


@pytest.fixture(scope="module")
def said(hotel):
    def speech(name):
        samples = read_audio(hotel / "spoken" / f"{name}.opus", 15).astype(float)
        power = frame_powers(samples)
        loud = np.flatnonzero(power > power.max() / 3000)
        return samples[loud[0] * 320 : (loud[-1] + 1) * 320] * 8000 / np.abs(samples).max()

    return speech


def quiet(seconds):
    return np.zeros(int(seconds * RATE))


def pressed(*parts):
    samples = np.concatenate([quiet(0.3), *parts, quiet(0.3)])
    return samples + np.random.default_rng(0).normal(0, 5, len(samples))


def heard(book, samples):
    return book.translate(np.rint(samples).clip(-32768, 32767).astype(np.int16))


def starting_microphone(speech):
    samples = pressed(speech)
    return np.r_[quiet(0.256), samples + 12000 * np.exp(-np.arange(len(samples)) / 1500)]


def paused(speech):
    """At the quietest frame of the middle half, which is between two syllables."""
    power = frame_powers(speech)
    cut = 320 * (len(power) // 4 + power[len(power) // 4 : -len(power) // 4].argmin()) + 160
    return pressed(speech[:cut], quiet(0.8), speech[cut:])


MISHAPS = {
    "peak at -45 dBFS": lambda speech: pressed(speech) * 32768 * 10 ** (-45 / 20) / 8000,
    "clipped": lambda speech: pressed(speech) * 8,
    "DC offset": lambda speech: pressed(speech) + 3277,
    "zeros and a step": starting_microphone,
    "click after": lambda speech: pressed(speech, quiet(0.1), np.full(80, 32767)),
    "click before": lambda speech: pressed(np.full(80, 32767), quiet(0.1), speech),
    "long wait": lambda speech: pressed(quiet(4), speech, quiet(4)),
    "a wait of 40 ms": lambda speech: pressed(speech)[int(0.26 * RATE) : -int(0.28 * RATE)],
    "pause": paused,
    "telephone": lambda speech: signal.sosfilt(TELEPHONE, pressed(speech)),
}


@pytest.mark.parametrize("mishap", MISHAPS)
@pytest.mark.parametrize("name", SENTENCES)
def test_a_mishap_changes_nothing(book, said, name, mishap):
    clean = heard(book, pressed(said(name)))
    assert clean.translated
    assert heard(book, MISHAPS[mishap](said(name))).pieces == clean.pieces


# These begin with an hour, and most hours end as "nine o'clock" does.
@pytest.mark.parametrize("name", [*SENTENCES, *(f"../ja/{number:03}" for number in (5, 37, 55, 71, 81, 85, 123, 125))])
def test_a_lost_beginning_is_right_or_refused(book, said, name):
    late = heard(book, pressed(said(name))[int(0.45 * RATE) :])
    assert late.pieces in ((), heard(book, pressed(said(name))).pieces)


def middle(speech, seconds):
    start = int(np.convolve(speech**2, np.ones(int(seconds * RATE)), "valid").argmax())
    return speech[start : start + int(seconds * RATE)]


CHANGES = {
    "a word before": lambda speech, other: pressed(middle(other, 0.25), speech),
    "a word after": lambda speech, other: pressed(speech, middle(other, 0.25)),
    "a word after a pause": lambda speech, other: pressed(speech, quiet(0.6), middle(other, 0.25)),
    "a word inside": lambda speech, other: pressed(
        speech[: len(speech) // 2], middle(other, 0.25), speech[len(speech) // 2 :]
    ),
    "a syllable changed": lambda speech, other: pressed(
        speech[: len(speech) // 2 - 1600], middle(other, 0.2), speech[len(speech) // 2 + 1600 :]
    ),
    "a sentence after": lambda speech, other: pressed(speech, quiet(0.2), other),
    "said twice": lambda speech, other: pressed(speech, quiet(0.2), speech),
    "the first half": lambda speech, other: pressed(speech[: len(speech) // 2]),
    "the last half": lambda speech, other: pressed(speech[len(speech) // 2 :]),
    "backwards": lambda speech, other: pressed(speech[::-1]),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", SENTENCES)
def test_a_changed_sentence_is_refused(book, said, name, change):
    assert heard(book, CHANGES[change](said(name), said("unknown-2")[::-1])).status == "unknown"


def test_most_sentences_are_heard_in_a_noisy_room_and_none_wrongly(book, said):
    random, right = np.random.default_rng(0), []
    for name in SENTENCES * 5:
        speech = pressed(said(name))
        noisy = heard(book, degrade(speech, background(len(speech), random), 10, random, room=True, narrow=False))
        assert noisy.pieces in ((), heard(book, speech).pieces)
        right.append(noisy.translated)
    assert np.mean(right) >= 0.6


@pytest.mark.parametrize("seed", range(10))
def test_noise_alone_is_refused(book, said, seed):
    random = np.random.default_rng(seed)
    noise = babble([said(name) for name in SENTENCES], 2 * RATE, random) if seed % 2 else machinery(2 * RATE, random)
    assert not heard(book, noise * 3000 / noise.std()).translated


@pytest.mark.parametrize("samples", [quiet(1), pressed(quiet(1)), quiet(0)], ids=["zeros", "hiss", "nothing"])
def test_silence_is_not_called_unknown(book, samples):
    assert heard(book, samples).status == "silence"
