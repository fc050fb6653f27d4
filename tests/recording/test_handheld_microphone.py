import itertools
import threading
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner

from phrasebox.cli import main
from phrasebox.device.connection import Frame
from phrasebox.errors import PhraseboxError
from phrasebox.recording import handheld
from phrasebox.recording.checks import find_fault
from phrasebox.recording.microphone import SoundLost


@pytest.fixture
def record(monkeypatch):
    """Every sample of a frame is the frame's number. Enter comes once frame `last` has been taken."""

    def record(last, *, dropped=None, dead=False, unplugged=None):
        spoken = threading.Event()

        def listen():
            try:
                for number in itertools.count():
                    if number == unplugged:
                        raise PhraseboxError("The board went away.")
                    yield Frame(np.full(320, number, "<i2").tobytes(), (False, False), number == dropped, dead)
                    if number == last:
                        spoken.set()
            finally:
                spoken.set()

        monkeypatch.setattr(handheld, "connect", lambda port: nullcontext(SimpleNamespace(listen=listen)))
        return handheld.HandheldMicrophone("port").record(lambda: spoken.wait(10))

    return record


def test_a_take_is_every_frame_after_the_microphone_has_woken(record):
    samples = record(60, dropped=0)
    assert np.array_equal(samples[: 60 * 320], np.repeat(np.arange(1, 61), 320))


def test_listening_ends_by_itself_when_a_take_is_too_long():
    frames = itertools.repeat(Frame(bytes(640), (False, False), False, False))
    kept = handheld._frames_until(threading.Event(), frames)
    assert find_fault(np.zeros(320 * len(kept), np.int16)).message.startswith("Too long")


@pytest.mark.parametrize(
    ("fault", "error", "cause"),
    [
        ({"dropped": 30}, SoundLost, "lost on the way"),
        ({"dead": True}, PhraseboxError, "Check its wires"),
        ({"unplugged": 30}, PhraseboxError, "went away"),
    ],
)
def test_faults_reach_the_speakers(record, fault, error, cause):
    with pytest.raises(error, match=cause):
        record(60, **fault)


def test_a_wrong_port_is_found_before_anyone_speaks(tmp_path):
    result = CliRunner().invoke(main, ["record", str(tmp_path), "--port", str(tmp_path / "tty")])
    assert result.exit_code == 2
    assert "There is no port" in result.output
    assert "Enter" not in result.output
