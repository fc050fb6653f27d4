"""The page's sounds, as MP3, which every browser plays."""

import base64
import hashlib
import io
import re
from pathlib import Path
from urllib.parse import quote

import av
import numpy as np

from phrasebox.files import make_folder, write_atomically
from phrasecore.features import RATE

MOST_EMBEDDED_BYTES = 10 << 20  # a phone is slow to open a larger page
_BITS_A_SECOND = 32000
_PEAK = 24000
_NAME = re.compile(r"[0-9a-f]{16}\.mp3")


def _mp3(samples: np.ndarray) -> bytes:
    """Brought to one peak, so that nobody needs to reach for the volume."""
    sound = samples.astype(np.float32)
    sound *= _PEAK / max(np.abs(sound).max(), 1)
    file = io.BytesIO()
    with av.open(file, "w", format="mp3", container_options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", rate=RATE, layout="mono", bit_rate=_BITS_A_SECOND)
        frame = av.AudioFrame.from_ndarray(sound.astype(np.int16)[None], format="s16", layout="mono")
        frame.sample_rate = RATE
        for each in (frame, None):
            container.mux(stream.encode(each))
    return file.getvalue()


class Sounds:
    def __init__(self) -> None:
        self._files: dict[str, bytes] = {}

    def add(self, samples: np.ndarray | None) -> str | None:
        """The name by which the page plays them, or None if there is nothing to play."""
        if samples is None or not len(samples):
            return None
        name = hashlib.sha256(samples.tobytes()).hexdigest()[:16]
        if name not in self._files:
            self._files[name] = _mp3(samples)
        return name

    @property
    def large(self) -> bool:
        return sum(map(len, self._files.values())) > MOST_EMBEDDED_BYTES

    def embedded(self) -> dict[str, str]:
        return {name: f"data:audio/mpeg;base64,{base64.b64encode(data).decode()}" for name, data in self._files.items()}

    def written(self, folder: Path) -> dict[str, str]:
        """Their addresses from beside the folder. Named by content, they leave an earlier page's sounds whole."""
        make_folder(folder)
        for name, data in self._files.items():
            write_atomically(folder / f"{name}.mp3", data)
        return {name: f"{quote(bytes(Path(folder.name)))}/{name}.mp3" for name in self._files}

    def remove_stale(self, folder: Path) -> None:
        """A voice that has left the phrasebook must not stay behind here."""
        for path in folder.glob("*.mp3"):
            if _NAME.fullmatch(path.name) and not (self.large and path.stem in self._files):
                path.unlink()
        if folder.is_dir() and not any(folder.iterdir()):
            folder.rmdir()
