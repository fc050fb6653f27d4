"""Packets, sessions, the microphone stream, and the way back to the REPL."""

import contextlib
import io
import itertools
import random
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from phrasebox.device.connection import Connection
from phrasebox.errors import PhraseboxError
from phrasecore import link

seeded = settings(derandomize=True, deadline=None, max_examples=150)
packets = st.tuples(st.integers(0, 255), st.integers(0, 255), st.binary(max_size=300))


def parsed(data):
    stream = io.BytesIO(data)
    reader = link.Reader(lambda buffer: stream.readinto(buffer) == len(buffer))
    found = []
    while byte := stream.read(1):
        if byte[0] == link.START and (packet := reader.after_start()):
            found.append((packet[0], packet[1], bytes(packet[2])))
    return found


def test_a_packet_is_as_the_protocol_page_shows():
    assert link.packet(link.STATUS, 1).hex(" ") == "b7 01 01 00 00 4e d2 4e d2 3a 98"


@seeded
@given(st.lists(packets, max_size=5))
def test_packets_come_back_as_they_were_sent(sent):
    assert parsed(b"".join(link.packet(*packet) for packet in sent)) == sent


@seeded
@given(packets, packets, st.data())
def test_a_damaged_packet_is_dropped_and_filler_restores_order(first, second, data):
    spoilt = bytearray(link.packet(*first))
    at = data.draw(st.integers(0, len(spoilt) - 1))
    spoilt[at : at + data.draw(st.integers(0, 9))] = data.draw(st.binary(max_size=9))
    found = parsed(spoilt + bytes(link.MOST_PACKET) + link.packet(*second))
    assert found in ([second], [first, second])


def test_a_length_beyond_the_buffer_is_not_read():
    assert parsed(link.packet(link.DATA, 0, bytes(link.MOST_PAYLOAD + 1))) == []


def test_noise_and_wrong_requests_harm_nothing(handheld, morning):
    chance = random.Random(1)
    before = handheld.status()["sha256"]
    with handheld.connect() as connection:
        for _ in range(300):
            handheld.port.write(bytes(chance.choice([link.START, chance.randrange(256)]) for _ in range(20)) + bytes(7))
            kind = chance.choice([link.BEGIN, link.DATA, link.COMMIT, link.LISTEN, 0, 7, link.DONE])
            payload = chance.randbytes(chance.choice([0, 1, 4, 5, 32, 37, 200]))
            if kind == link.BEGIN and chance.random() < 0.5:
                payload = struct.pack(link.BEGINNING, chance.randrange(9), payload, False)
            if kind == link.DATA and chance.random() < 0.5:
                payload = bytes(4) + payload
            with contextlib.suppress(link.Refusal):
                connection.request(kind, payload)
        assert connection.repeats == 0
    status = handheld.status()
    assert (status["sha256"], status["error"]) == (before, None)
    handheld.settle()
    assert np.array_equal(handheld.ask(morning.speech), morning.translation)


def test_the_microphone_streams_to_the_host(handheld):
    tone = np.sin(np.arange(16000) * 2 * np.pi * 500 / 16000)
    with handheld.connect() as connection:
        stream = connection.listen()
        frames = list(itertools.islice(stream, 10))
        handheld.press()
        handheld.start_speaking(tone)
        frames += itertools.islice(stream, 240)  # longer than a session lasts unless it is renewed
    samples = np.frombuffer(b"".join(frame.samples for frame in frames), np.int16)
    assert len(samples) == 80_000
    assert not any(frame.dropped or frame.dead for frame in frames)
    assert (frames[0].buttons, frames[-1].buttons) == ((False, False), (True, False))
    middle = samples[6400:16000].astype(float)
    spectrum = np.abs(np.fft.rfft(middle)) ** 2
    assert spectrum[300] > 0.999 * spectrum.sum()  # one unbroken tone of 500 Hz
    assert middle.max() == pytest.approx(32768 * 10 ** (-12 / 20), rel=0.02)


def test_the_stream_marks_dropped_audio(handheld):
    with handheld.connect() as connection:
        stream = connection.listen()
        assert not next(stream).dropped
        handheld.circuit.stall_seconds = 0.3
        assert any(frame.dropped for frame in itertools.islice(stream, 10))


@pytest.mark.parametrize("goodbye", [True, False])
def test_ctrl_c_reaches_the_repl_after_a_session(handheld, morning, goodbye):
    connection = handheld.connect().__enter__()
    connection.status()
    if goodbye:
        connection.__exit__(None)
    else:
        handheld.wait(link.SESSION_MS / 1000 + 0.2)
    handheld.port.write(b"\x03")
    handheld.wait(0.3)
    handheld.port.write(b"6 * 7\r")
    handheld.wait(0.1)
    assert handheld.port.read(10_000).endswith(b">>> 6 * 7\r\n42\r\n>>> ")
    assert not handheld.circuit.receiver.running
    assert not handheld.circuit.transmitter.running
    assert handheld.status()["sha256"]  # which starts the firmware again
    assert np.array_equal(handheld.ask(morning.speech), morning.translation)


def test_a_board_left_in_the_raw_repl_is_restarted(handheld):
    handheld.port.write(b"\x03")
    handheld.wait(0.3)
    handheld.port.write(b"\r\x01")
    assert handheld.status()["sha256"]


def test_a_board_with_no_firmware_says_to_install(start, engine):
    with pytest.raises(PhraseboxError, match=r"no Phrasebox firmware. Run `phrasebox install`"):
        start(engine=engine, installed=False).status()


class Stranger:
    """Something on a port that answers every write with the same bytes."""

    def __init__(self, answer):
        self._answer, self._waiting, self.seconds = answer, b"", 0

    def write(self, data):
        self._waiting += self._answer

    def read(self, size):
        data, self._waiting = self._waiting[:size], self._waiting[size:]
        self.seconds += 0.001 if data else 0.1
        return data


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (b"", "does not answer"),
        (random.Random(0).randbytes(5000), "does not answer"),
        (link.packet(link.WELCOME, 0, b"\x63"), "another version. Run `phrasebox install`"),
        (link.packet(link.WELCOME, 0, bytes([link.VERSION])), "another cable"),
        (b"soft reboot\r\nValueError: incompatible .mpy file\r\n>>> ", "incompatible .mpy file.*phrasebox install"),
    ],
    ids=["mute", "babbling", "newer", "deaf", "crashing"],
)
def test_something_else_on_the_port_gets_advice_and_no_hang(answer, advice):
    port = Stranger(answer)
    with pytest.raises(PhraseboxError, match=advice), Connection(port, "there", lambda: port.seconds) as connection:
        connection.status()
    assert port.seconds < 30
