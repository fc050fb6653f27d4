"""Any format, by FFmpeg, to 16 kHz mono samples."""

import itertools
import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from phrasebox.corpus.audio import RATE, Span, TooLong, to_int16
from phrasebox.errors import PhraseboxError

_LONGEST_JUMP = 0.1  # seconds; the clock of a phone jitters by less

# A playlist under a sound's name must not send FFmpeg to the network.
_OPEN_OPTIONS = {"max_probe_packets": "1", "protocol_whitelist": "file"}


def read_start(path: Path, most_samples: int, *, name: str) -> np.ndarray:
    with _opened(path, name) as container:
        return _cut(_blocks(container, name), [(0, most_samples)])[0]


def read_spans(path: Path, spans: Sequence[Span], most_hours: float, *, name: str) -> list[np.ndarray]:
    """Spans of a long recording, in one pass that keeps nothing else. One that passes the end comes back short."""
    with _opened(path, name) as container:
        if (container.duration or 0) > most_hours * 3600 * av.time_base:
            raise TooLong(f'"{name}" is longer than {most_hours:g} hours. Split it into shorter recordings.')
        return _cut(_blocks(container, name), spans)


def sample_rate(path: Path, *, name: str) -> int:
    """The file's own rate, in hertz."""
    with _opened(path, name) as container:
        return container.streams.audio[0].codec_context.rate


@contextmanager
def _opened(path: Path, name: str) -> Iterator[InputContainer]:
    try:
        with av.open(path, container_options=_OPEN_OPTIONS) as container:
            if not container.streams.audio or not container.streams.audio[0].codec_context:
                raise _unreadable(name)
            yield container
    except FileNotFoundError:
        raise PhraseboxError(f'"{name}" does not exist. Check its name and folder.') from None
    except (PermissionError, IsADirectoryError) as error:
        raise PhraseboxError(f'Cannot read "{name}": {error.strerror}. Name a sound file that you can open.') from None
    except av.FFmpegError, ValueError:
        raise _unreadable(name) from None


def _unreadable(name: str) -> PhraseboxError:
    return PhraseboxError(f'"{name}" is damaged or is not a sound file. Copy it from the recorder or record it again.')


def _frames(container: InputContainer, name: str) -> Iterator[av.AudioFrame]:
    """Tags and padding around the sound fail to decode, and do no harm. A hole inside it could lose a word."""
    started = failed = False
    for packet in container.demux(container.streams.audio[0]):
        try:
            frames = packet.decode()
        except av.InvalidDataError:
            failed = True
            continue
        if frames and packet.size:
            if started and failed:
                raise _unreadable(name)
            started, failed = True, False
        yield from frames
    if failed and not started:
        raise _unreadable(name)


def _without_jumps(frames: Iterator[av.AudioFrame], name: str) -> Iterator[av.AudioFrame]:
    """FLAC and Ogg step over damage with no error, and only their clock shows it."""
    expected = math.inf
    for frame in frames:
        if frame.time is not None:
            if frame.time > expected + _LONGEST_JUMP:
                raise _unreadable(name)
            expected = frame.time + frame.samples / frame.rate
        yield frame


def _blocks(container: InputContainer, name: str) -> Iterator[np.ndarray]:
    """Floats at 16 kHz, shaped (samples, channels)."""
    resampler = av.AudioResampler(format="flt", rate=RATE, frame_size=RATE)
    for frame in itertools.chain(_without_jumps(_frames(container, name), name), [None]):
        for block in resampler.resample(frame):
            yield block.to_ndarray().reshape(block.samples, -1)


def _cut(blocks: Iterator[np.ndarray], spans: Sequence[Span]) -> list[np.ndarray]:
    waiting = sorted(range(len(spans)), key=spans.__getitem__, reverse=True)
    begun: dict[int, list[np.ndarray]] = {}
    cuts = [np.zeros(0, np.int16)] * len(spans)
    position = 0
    for block in blocks:
        block_end = position + len(block)
        while waiting and spans[waiting[-1]][0] < block_end:
            begun[waiting.pop()] = []
        for index in list(begun):
            start, end = spans[index]
            begun[index].append(block[max(start - position, 0) : end - position])
            if end <= block_end:
                cuts[index] = _mono(begun.pop(index))
        if not waiting and not begun:
            break
        position = block_end
    for index, stretches in begun.items():
        cuts[index] = _mono(stretches)
    return cuts


def _mono(stretches: list[np.ndarray]) -> np.ndarray:
    """The loudest channel. A mix would lose channels that cancel, and halve a voice beside a dead channel."""
    channels = np.nan_to_num(np.concatenate(stretches), posinf=0, neginf=0)
    loudest = channels[:, channels.var(axis=0, dtype=np.float64).argmax()]
    # Float recorders go past full scale without clipping, so turn those down.
    return to_int16(loudest / max(1.0, float(np.abs(loudest).max())))
