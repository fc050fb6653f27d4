"""The firmware as its user meets it: buttons, speech, sounds and the LED."""

import itertools
import json
import random

import numpy as np
import pytest

from phrasebox.errors import PhraseboxError
from phrasebox.simulator.files import Files
from phrasecore.translator import Translator

RATE = 16000


def same(played, phrase):
    return np.array_equal(played, phrase.translation)


@pytest.fixture
def heard(monkeypatch):
    """Every frame that the firmware gives the translator, when it runs in CPython."""
    frames = []
    push = Translator.push

    def spy(self, samples):
        frames.append(np.frombuffer(samples, np.int16).astype(int))
        push(self, samples)

    monkeypatch.setattr(Translator, "push", spy)
    return frames


@pytest.fixture
def watched(start, small_book, morning, heard):
    simulator = start()
    simulator.flash(small_book)
    heard.clear()
    return simulator


def write_file(simulator, path, content):
    simulator.power_off()
    with Files(simulator.circuit.flash).open(path, "wb") as file:
        file.write(content)
    simulator.printed()
    simulator.power_on()


def test_it_plays_the_hosts_samples_with_no_gap_and_no_lost_end(handheld, morning, thanks):
    for phrase in (morning, thanks, morning):
        assert same(handheld.ask(phrase.speech), phrase)
    assert handheld.printed() == ["translated"] * 3


def test_speech_that_starts_before_the_press_is_heard_whole(watched, heard):
    burst = np.sin(np.arange(RATE // 10) * 0.3)
    watched.start_speaking(burst)
    watched.wait(0.15)
    watched.press()
    watched.wait(0.4)
    watched.release()
    watched.settle()
    peaks = np.abs(heard).max(1)
    assert peaks[0] < 200
    assert np.count_nonzero(np.abs(heard) > 4000) > 0.6 * len(burst)


@pytest.mark.parametrize("phase", [0, 0.005, 0.011, 0.016, 0.019])
def test_bounce_and_clicks_make_one_press_of_plain_quiet(watched, heard, phase):
    watched.printed()
    watched.wait(phase)
    watched.press()
    watched.wait(0.5 + phase)
    watched.release()
    watched.settle()
    assert watched.printed() == ["silence"]
    assert len(heard) > 25
    assert np.abs(heard).max() < 200  # the click itself would be near 26,000, and the DC near 2,600


def test_a_shout_saturates_instead_of_wrapping(watched, heard):
    watched.press()
    watched.wait(0.2)
    watched.circuit.room.add(int(watched.seconds * RATE), 4e6 * np.sin(np.arange(4000) * np.pi / 50))
    watched.wait(0.4)
    watched.release()
    watched.settle()
    samples = np.concatenate(heard)
    assert (samples.min(), samples.max()) == (-32767, 32767)
    assert np.abs(np.diff(samples)).max() < 30000


@pytest.mark.parametrize("delay", [-0.5, -0.05, 0, 0.1])
def test_its_own_speech_is_never_heard(watched, heard, morning, delay):
    watched.ask(morning.speech)
    watched.press()
    watched.wait(0.1)
    watched.release()
    watched.wait(len(morning.translation) / RATE + 0.06 + delay)
    heard.clear()
    watched.press()
    watched.wait(0.6)
    watched.release()
    watched.settle()
    assert watched.printed()[-2:] == ["tap", "silence"]
    assert np.abs(heard).max() < 200


def test_a_tap_repeats_until_a_refusal(handheld, morning, unknown):
    handheld.tap()
    handheld.ask(morning.speech)
    assert same(handheld.tap(), morning)
    assert same(handheld.tap(), morning)
    handheld.ask(unknown)
    handheld.tap()
    assert handheld.printed() == ["silence", "translated", "tap", "tap", "unknown", "silence"]


def test_a_press_interrupts_playback_without_a_pop(handheld, morning, thanks):
    handheld.ask(thanks.speech)
    handheld.press()
    handheld.wait(0.1)
    handheld.release()
    handheld.wait(0.3)
    handheld.press()
    handheld.wait(0.3)
    cut = handheld.played().astype(int)
    assert 0.2 * RATE < len(cut) < 0.45 * RATE
    assert np.array_equal(cut[:-320], thanks.translation[: len(cut) - 320])
    assert np.abs(cut[-8:]).max() < np.abs(cut[-320:]).max() / 10
    handheld.speak(morning.speech)
    handheld.wait(0.1)
    handheld.release()
    handheld.settle()
    assert same(handheld.played(), morning)


def test_speech_that_began_under_its_own_sound_is_refused(watched, morning, monkeypatch):
    watched.ask(morning.speech)
    monkeypatch.setattr(Translator, "finish", lambda _: "translated")  # as if the rest were a sentence too
    watched.press()
    watched.wait(0.1)
    watched.release()
    watched.wait(0.3)
    watched.press()
    watched.speak(morning.speech)
    watched.release()
    watched.settle()
    assert watched.printed()[-1] == "dropped_audio"


def test_a_press_lasts_15_seconds_and_no_more(handheld, morning):
    handheld.press()
    handheld.wait(15 - len(morning.speech) / RATE)
    handheld.speak(morning.speech)
    handheld.release()
    handheld.settle()
    assert handheld.printed()[0] in ("translated", "unknown")
    handheld.press()
    handheld.wait(18)
    assert handheld.printed() == ["too_long"]  # while the button is still held
    handheld.release()
    handheld.settle()
    assert handheld.printed() == []
    assert same(handheld.ask(morning.speech), morning)


def test_each_refusal_has_a_short_sound_and_a_rhythm_of_its_own(start, small_book, morning, unknown):
    simulator = start()
    signals = {}

    def note(first_flash=0):
        signals[simulator.printed()[-1]] = simulator.played().astype(int), simulator.flashes()[first_flash:]

    def refused(speech, after_press=lambda: None):
        simulator.press()
        simulator.wait(0.1)
        after_press()
        simulator.speak(speech)
        simulator.release()
        simulator.settle()
        note(1)  # after the light of listening

    note()
    simulator.flash(small_book)
    note()
    refused(np.zeros(RATE))
    refused(unknown)
    refused(np.zeros(16 * RATE))
    refused(morning.speech, lambda: setattr(simulator.circuit, "stall_seconds", 0.2))
    refused(morning.speech, lambda: setattr(simulator.circuit.receiver.microphone, "health", "zeros"))
    assert len(signals) == 7
    for samples, flashes in signals.values():
        assert flashes
        assert 0.05 * RATE < len(samples) < RATE
        assert max(abs(samples[0]), abs(samples[-1])) < 300
    for (sound, flashes), (other_sound, other_flashes) in itertools.combinations(signals.values(), 2):
        assert not np.array_equal(sound, other_sound)
        assert len(flashes) != len(other_flashes) or np.abs(np.subtract(flashes, other_flashes)).max() > 0.1


@pytest.mark.parametrize("health", ["zeros", "ones"])
def test_a_dead_microphone_is_named(handheld, morning, health):
    handheld.circuit.receiver.microphone.health = health
    handheld.ask(morning.speech)
    handheld.power_on()
    assert handheld.printed() == ["dead_microphone"] * 2


@pytest.mark.parametrize("board", ["pico2", "esp32s3"])  # one for each receiver
def test_any_dropped_audio_is_refused_and_a_short_stall_is_not(start, board, small_book, morning):
    simulator = start(board)
    simulator.flash(small_book)
    receiver = simulator.circuit.receiver
    outcomes = set()
    for stall, moment in itertools.product((0.05, 0.09, 0.125, 0.15, 0.5, 3), (-0.05, 0.3, 0.9)):
        simulator.wait(0.5)
        before = receiver.dropped
        if moment < 0:  # the press comes while the board is held up
            simulator.circuit.stall_seconds = stall
            simulator.wait(stall + moment)
        simulator.press()
        simulator.wait(0.1)
        seconds = simulator.start_speaking(morning.speech)
        if moment > 0:
            simulator.wait(moment * seconds)
            simulator.circuit.stall_seconds = stall
        simulator.wait(seconds + stall)
        simulator.release()
        simulator.settle()
        outcome = simulator.printed()[-1]
        outcomes.add(outcome)
        if receiver.dropped > before:
            assert outcome == "dropped_audio"
        if stall == 0.05:
            assert outcome == "translated"
    assert outcomes == {"dropped_audio", "translated"}


@pytest.mark.parametrize("call", ["drain_i2s", "write_i2s", "read_pin", "poll_usb"])
def test_after_an_exception_it_is_ready_and_status_shows_it(start, engine, small_book, morning, call):
    simulator = start(engine=engine)
    simulator.flash(small_book)

    def fail_once(*_):
        delattr(simulator.circuit, call)
        raise ValueError("loose wire")

    setattr(simulator.circuit, call, fail_once)
    simulator.tap()
    simulator.settle()
    assert "error" in simulator.printed()
    assert same(simulator.ask(morning.speech), morning)
    assert simulator.status()["error"].endswith("ValueError: loose wire")


def test_it_sleeps_when_idle_and_the_waking_press_waits_for_the_ready_sound(handheld, morning):
    circuit = handheld.circuit
    handheld.ask(morning.speech)
    handheld.wait(175)
    assert circuit.receiver.running
    handheld.wait(10)
    assert not circuit.receiver.running
    assert not circuit.transmitter.running
    handheld.printed()
    handheld.press()
    handheld.wait(0.4)
    assert len(handheld.played()) == 0  # nothing stale, and no invitation while the microphone is warming up
    handheld.settle()
    assert handheld.printed() == ["ready"]
    handheld.speak(morning.speech)
    handheld.played()
    handheld.wait(0.1)
    handheld.release()
    handheld.settle()
    assert same(handheld.played(), morning)
    assert circuit.i2s_objects == 2


def test_1000_presses_leave_the_heap_where_it_was(start, small_book, morning):
    simulator = start(engine="firmware")
    simulator.flash(small_book)
    chance = random.Random(3)

    def presses(count):
        for number in range(count):
            simulator.press()
            if number % 50 == 0:
                simulator.wait(0.3)
                simulator.speak(morning.speech)
            simulator.wait(0.3 if number % 50 > 35 else chance.uniform(0.07, 0.09))
            simulator.release()
            simulator.wait(chance.uniform(0.07, 0.09))
        simulator.settle()
        return simulator.status()

    before = presses(100)
    simulator.printed()
    after = presses(1000)
    outcomes = simulator.printed()
    assert len(outcomes) == 1000
    assert outcomes.count("translated") == 20
    assert after["error"] is None
    assert abs(after["free_heap"] - before["free_heap"]) < 1000  # the least that a press could leak is 32 bytes


def test_the_second_button_has_no_dictionary_if_that_goes_one_way(handheld, morning):
    handheld.ask(morning.speech, button=1)
    assert handheld.printed() == ["no_dictionary"]


def test_settings_move_pins_and_set_the_volume(start, small_book, morning):
    pins = {"button": 2, "mic_sck": 20, "mic_ws": 21}
    simulator = start(wiring=pins)
    assert simulator.printed() == ["dead_microphone"]
    simulator.flash(small_book)
    write_file(simulator, "phrasebox.json", json.dumps({"volume": 50, "pins": pins}).encode())
    assert np.array_equal(simulator.ask(morning.speech), np.trim_zeros(morning.translation >> 2))


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        (b"{volume", "is not JSON"),
        (b'{"volume": 900}', "volume"),
        (b'{"pins": {"led": 99}}', "wrong pin: led"),
        (b'{"pins": {"mic_ws": 3}}', "must be sck+1"),
    ],
)
def test_wrong_settings_leave_it_reachable(start, engine, settings, complaint):
    simulator = start(engine=engine)
    write_file(simulator, "phrasebox.json", settings)
    assert complaint in simulator.status()["error"]


def test_half_a_dictionary_is_never_run(handheld, small_book, morning):
    whole = small_book.read_bytes()
    for content in (whole[:-1], whole[:5000] + bytes([whole[5000] ^ 1]) + whole[5001:]):
        write_file(handheld, "book.pbd", content)
        handheld.ask(morning.speech)
        assert handheld.printed()[-1] == "no_dictionary"
        status = handheld.status()
        assert status["sha256"] is None
        assert "DictionaryError" in status["error"]
    handheld.flash(small_book)
    assert same(handheld.ask(morning.speech), morning)


def test_the_model_hangs_if_flash_is_written_while_i2s_runs(start, engine):
    simulator = start(engine=engine)
    program = b"""
from machine import I2S, Pin
I2S(1, sck=Pin(10), ws=Pin(11), sd=Pin(12), mode=I2S.TX, bits=16, format=I2S.MONO, rate=16000, ibuf=2000)
open("log", "w").close()
"""
    with pytest.raises(PhraseboxError, match="flash was written while I2S ran"):
        write_file(simulator, "main.py", program)


def test_the_model_loses_what_i2s_had_not_played(start, engine):
    simulator = start(engine=engine)
    simulator.played()
    program = b"""
import time
from machine import I2S, Pin
bus = I2S(1, sck=Pin(10), ws=Pin(11), sd=Pin(12), mode=I2S.TX, bits=16, format=I2S.MONO, rate=16000, ibuf=2000)
bus.write(b"\\1\\0" * 500)
time.sleep_ms(100)
bus.write(b"\\2\\0" * 500)
time.sleep_ms(10)
bus.deinit()
"""
    write_file(simulator, "main.py", program)
    samples = simulator.played().tolist()
    assert samples.index(0) == 500 - 64
    assert samples.count(2) == 160 - 64
