"""The handheld's microphone, over USB."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from phrasebox.device.connection import Frame, connect
from phrasebox.errors import PhraseboxError
from phrasebox.recording.microphone import KEPT_SECONDS, SoundLost

_KEPT_FRAMES = KEPT_SECONDS * 50


class HandheldMicrophone:
    def __init__(self, port: str) -> None:
        self._port = port
        with connect(port):  # so that a wrong port is found before anyone speaks
            pass

    def record(self, wait: Callable[[], object]) -> np.ndarray:
        finished = threading.Event()
        # A session for each take, since the handheld ends one that falls silent while the speakers confer.
        with connect(self._port) as connection, ThreadPoolExecutor(1) as listener:
            stream = connection.listen()
            next(stream)  # nobody is asked to speak before the microphone has warmed up
            listening = listener.submit(_frames_until, finished, stream)
            try:
                wait()
            finally:
                finished.set()
            frames = listening.result()
        if all(frame.dead for frame in frames):
            raise PhraseboxError("The handheld's microphone gives no signal. Check its wires, and run this again.")
        if any(frame.dropped for frame in frames):
            raise SoundLost("Some of the sound was lost on the way from the handheld. Try another cable or socket.")
        return np.frombuffer(b"".join(frame.samples for frame in frames), "<i2")


def _frames_until(finished: threading.Event, stream: Iterator[Frame]) -> list[Frame]:
    frames = []
    for frame in stream:
        frames.append(frame)
        if finished.is_set() or len(frames) == _KEPT_FRAMES:
            break
    return frames
