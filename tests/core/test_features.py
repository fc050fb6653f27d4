import numpy as np
import pytest

from handmade import tone
from phrasebox.corpus.audio import read_audio
from phrasebox.packing.frontend import frontend_tables
from phrasecore.features import BANDS, HOP, MOVEMENT_AT, PITCH_AT, RATE, WINDOW, Features
from phrasecore.kernels import Kernels

DECIBELS_A_STEP = 10 * np.log10(2) / 8
MEL_EDGES = np.linspace(np.log1p(80 / 700), np.log1p(7600 / 700), BANDS + 2)


def make_features():
    return Features(memoryview(frontend_tables()), Kernels())


def analysed(samples, features=None):
    """The frames, and each one's level."""
    features = features or make_features()
    features.reset()
    frames, levels = [], []
    for block in np.rint(samples[: len(samples) // HOP * HOP]).astype("<i2").reshape(-1, HOP):
        features.push(block)
        frames.append(np.frombuffer(features.frame, "<i2").astype(int))
        levels.append(features.level())
    return np.array(frames), np.array(levels)


@pytest.fixture(scope="module")
def speech(hotel):
    """Near full scale, over a hiss as from any microphone."""
    samples = read_audio(hotel / "ja" / "002.opus", 15).astype(float)
    return samples * 30000 / np.abs(samples).max() + np.random.default_rng(0).normal(0, 100, len(samples))


@pytest.mark.parametrize("decibels", [-1, -6, -15, -30])
def test_gain_moves_the_level_and_nothing_else(speech, decibels):
    loud, loud_levels = analysed(speech)
    soft, soft_levels = analysed(speech * 10 ** (decibels / 20))
    changes = np.abs(soft - loud) * DECIBELS_A_STEP
    strong = loud[:, :BANDS] * DECIBELS_A_STEP > loud[:, :BANDS].max(1, keepdims=True) * DECIBELS_A_STEP - 20
    assert changes[:, :BANDS][strong].max() < 2  # weaker bands of a soft sound sink into rounding
    assert changes[:, BANDS:PITCH_AT].max() < 1
    assert changes[loud_levels > loud_levels.max() - 32, :PITCH_AT].mean() < 0.4
    assert np.abs((soft_levels - loud_levels) * 2 * DECIBELS_A_STEP - decibels).max() < 1.2


def test_a_microphones_offset_changes_nothing(speech):
    halved = np.rint(speech / 2)
    assert np.array_equal(analysed(halved - 9000)[0], analysed(halved)[0])


def test_the_bands_are_a_floating_point_log_mel_spectrum(speech):
    frames, _ = analysed(speech)
    differences = np.r_[np.zeros(WINDOW - HOP + 1), np.diff(np.rint(speech))]
    windows = np.lib.stride_tricks.sliding_window_view(differences, WINDOW)[::HOP]
    powers = np.abs(np.fft.rfft(windows * np.hanning(WINDOW), 512)) ** 2
    mels = np.log1p(np.fft.rfftfreq(512, 1 / RATE) / 700)
    triangles = np.array([np.interp(mels, MEL_EDGES[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
    expected = 10 * np.log10(powers @ triangles.T)
    errors = frames[:, :BANDS] * DECIBELS_A_STEP - expected
    errors -= np.median(errors, axis=1, keepdims=True)
    assert np.abs(errors[expected > expected.max(1, keepdims=True) - 30]).max() < 2
    assert np.abs(errors).mean() < 0.5


@pytest.mark.parametrize("amplitude", [30, 32767])
def test_a_tone_lands_in_its_own_band(amplitude):
    centres = 700 * np.expm1(MEL_EDGES[1:-1])
    peaks = [analysed(tone(hertz, 0.06, amplitude))[0][-1, :BANDS].argmax() for hertz in centres]
    assert peaks == list(range(BANDS))


def test_extreme_samples_stay_within_what_the_encoder_takes():
    random = np.random.default_rng(0)
    rails = np.r_[np.tile([32767, -32768], 800), np.zeros(1600), random.choice([32767, -32768], 1600)]
    frames, levels = analysed(rails)
    assert np.abs(frames).max() <= 255
    assert levels[-1] > 100
    assert levels[8] == 0


def test_a_click_does_not_raise_the_peak_but_a_longer_sound_does():
    hiss = np.random.default_rng(0).normal(0, 30, 20 * HOP)

    def last_frame_below_the_peak(length):
        samples = hiss.copy()
        samples[5 * HOP + 100 : 5 * HOP + 100 + length] *= 100
        return -analysed(samples)[0][-1, BANDS + 1] * DECIBELS_A_STEP

    assert last_frame_below_the_peak(160) < 3
    assert last_frame_below_the_peak(4 * HOP) > 35


def test_reset_forgets_the_press_before(speech):
    used = make_features()
    analysed(tone(500, 0.2, 32000), used)
    assert np.array_equal(analysed(speech / 10, used)[0], analysed(speech / 10)[0])


def glide(hertz, octaves_a_second, amplitude=3000):
    pitches = hertz * 2 ** (octaves_a_second * np.linspace(-0.2, 0.2, 20 * HOP))
    phases = 2 * np.pi * np.cumsum(pitches) / RATE
    return amplitude * sum(np.sin(harmonic * phases) / harmonic for harmonic in range(1, 9))


@pytest.mark.parametrize("amplitude", [60, 12000])
@pytest.mark.parametrize("hertz", [110, 180, 290])
@pytest.mark.parametrize("octaves_a_second", [-2, 0, 2])
def test_pitch_movement_is_the_same_for_any_voice_and_level(hertz, octaves_a_second, amplitude):
    movements = analysed(glide(hertz, octaves_a_second, amplitude))[0][3:, MOVEMENT_AT]
    assert movements.mean() == pytest.approx(512 * (2 ** (octaves_a_second * HOP / RATE) - 1), abs=3)


def test_hiss_is_less_periodic_than_a_voice():
    hiss = np.random.default_rng(0).normal(0, 3000, 20 * HOP)
    assert (
        np.median(analysed(hiss)[0][:, PITCH_AT + 1])
        < 50
        < 110
        < np.median(analysed(glide(150, 1))[0][:, PITCH_AT + 1])
    )
