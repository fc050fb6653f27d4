"""Every kernel's machine code against the host's integers. Viper on x64 has 64 bits, and would hide an overflow."""

import itertools
import runpy

import numpy as np
import pytest

from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import read_audio
from phrasebox.device.tools import board_source, compile_source
from phrasebox.emulation.calls import Buffer, record, recording_kernels
from phrasebox.emulation.mpy import native_functions
from phrasebox.emulation.replay import KERNELS_FOLDER, SAMPLES_FILE
from phrasebox.packing.frontend import frontend_tables
from phrasebox.packing.speech import resampler_tables
from phrasecore.features import HOP, Features
from phrasecore.kernels import Kernels, layers, speech
from phrasecore.translator import MOST_FRAMES, Translator

PRODUCTS = ("matmul", "match")  # slow to emulate


def frames(samples):
    return np.asarray(samples).clip(-32768, 32767).astype(np.int16)[: len(samples) // HOP * HOP].reshape(-1, HOP)


def replay_all(emulated, calls):
    """Returns the names of the kernels that had an effect."""
    for call in calls:
        emulated.replay(call)
    return {call.kernel for call in calls if any(isinstance(a, Buffer) and a.before != a.after for a in call.arguments)}


def presses(book, recordings, wanted):
    """The calls of each press that `wanted(frame number, call)` picks. The verdict and the voice have frame 0."""
    calls = []
    number = 0
    translator = Translator(
        DictionaryFile(book).open(), recording_kernels(lambda call: wanted(number, call) and calls.append(call))
    )
    for samples in recordings:
        translator.start()
        for number, frame in enumerate(frames(samples), 1):  # noqa: B007
            translator.push(frame)
        number = 0
        translator.finish()
        translator.voice.fill(bytearray(8000))
    return calls


@pytest.fixture(scope="module")
def spoken(hotel):
    paths = [sorted((hotel / "spoken").glob(f"{kind}-*"))[-1] for kind in ("again", "new", "unknown")]
    return [read_audio(path, 15) for path in paths]


@pytest.fixture(scope="module")
def speech_calls(hotel_book, spoken):
    return presses(hotel_book, spoken, lambda number, call: call.kernel not in PRODUCTS or number % 64 == 40)


@pytest.fixture(scope="module")
def longest_calls(hotel_book, spoken):
    """Unbroken, clipped speech up to the limit, when the search's costs are at their highest."""
    babble = np.resize(np.concatenate(spoken), MOST_FRAMES * HOP) * 200.0
    late = (0, *range(MOST_FRAMES - 20, MOST_FRAMES + 1))
    return presses(hotel_book, [babble], lambda number, call: number in late and call.kernel not in PRODUCTS)


@pytest.fixture(scope="module")
def extreme_calls():
    calls = []
    kernels = recording_kernels(calls.append)
    random = np.random.default_rng(0)

    time = np.arange(3 * HOP)
    signs = [np.sign(np.cos(2 * np.pi * time / period + 0.1)) for period in (2, 3, 4, 16, 200, 1e9)]
    signs += [-signs[-1], 0 * time, time == 400, random.choice([-1, 1], len(time))]
    # Loud at the ends of the window, so that it is at full scale all along once it is tapered.
    hollow = np.resize(1 / np.maximum(np.hanning(480), 0.02), len(time)) * 600
    features = Features(memoryview(frontend_tables()), kernels)
    for sign, loudness in itertools.product(signs, (1, 40000, np.roll(hollow, HOP // 2))):
        features.reset()
        for frame in frames(sign * loudness):
            features.push(frame)

    most = layers.MOST_COLUMNS * 128 * 255
    rows = np.array([*itertools.product((-most, -1, 0, most), (1, 127), (0, 8, 30), (-32768, 0, 32767))])
    scales = np.c_[rows[:, 2] << 8 | rows[:, 1], rows[:, 3]].astype(np.int16)
    for depth in (0, 255):
        sums = (rows[:, 0] + layers.SUM_ZERO).astype(np.uint32)
        kernels.rescale(sums, scales, np.zeros(len(rows), np.int16), np.array([0] * 5 + [len(rows), depth], np.uint32))
    for vector in ([0] * 48, [1] + [0] * 47, [255] * 64, [-255] * 64, [-255] + [0] * 47):
        kernels.normalise(np.array(vector, np.int16), len(vector))

    for block, kilohertz in itertools.product(
        (b"\x77" * 64, b"\xff" * 64, b"\xf7" * 64, random.bytes(64)), (8, 11, 16)
    ):
        player = np.zeros(speech.PLAYER, np.uint32)
        player[[speech.NIBBLES, speech.STEP, speech.KILOHERTZ, speech.LENGTH]] = 128, speech.STEPS - 1, kilohertz, 200
        kernels.play(block, resampler_tables(), player, np.zeros(200, np.int16), 0, 200)
    return calls


def test_real_speech(emulated, speech_calls):
    assert replay_all(emulated, speech_calls) == set(vars(Kernels()))


def test_the_longest_press(emulated, longest_calls):
    assert "advance" in replay_all(emulated, longest_calls)


def test_extreme_values(emulated, extreme_calls):
    assert replay_all(emulated, extreme_calls) >= {"taper", "fft_q15", "mel_powers", "rescale", "normalise", "play"}


def test_the_firmwares_own_kernels(emulated):
    firmware = runpy.run_path(str(SAMPLES_FILE))
    noise = np.random.default_rng(0).integers(-(1 << 31), 1 << 31, HOP, np.int32)
    level = np.array([firmware["LEVEL_ZERO"]], np.uint32)
    inputs = [noise, noise >> 8, 0 * noise, *[np.full(HOP, end, np.int32) for end in (-(1 << 31), (1 << 31) - 1) * 2]]
    cases = [("condition", words, np.zeros(HOP, np.int16), HOP, level) for words in inputs]
    cases += [("scale", noise.astype(np.int16), HOP, 1 << 15, fall) for fall in (0, (1 << 15) // HOP)]
    cases += [("tone", np.zeros(HOP, np.int16), HOP, 4000, played, 16000) for played in (0, 8000, 16000 - HOP)]
    calls = [record(name, firmware[name], *arguments) for name, *arguments in cases]
    assert replay_all(emulated, calls) == {"condition", "scale", "tone"}


@pytest.mark.parametrize("module", ["layers", "pitch", "search", "spectrum", "speech", "unrolled"])
def test_viper_compiles_for_the_esp32s3(module):
    path = KERNELS_FOLDER / f"{module}.py"
    compiled = compile_source(board_source(path, "xtensawin"), "xtensawin", path.name)
    assert len(native_functions(compiled)) == path.read_text().count("@micropython.viper")
