"""What the handheld says with no screen: short tunes, with the LED lit for each note."""

from machine import Pin

from handheld.samples import tone
from phrasecore.decoder import SILENCE, TOO_LONG, UNKNOWN
from phrasecore.features import HOP, RATE

READY = "ready"
NO_DICTIONARY = "no_dictionary"
DEAD_MICROPHONE = "dead_microphone"
DROPPED_AUDIO = "dropped_audio"
ERROR = "error"

# Notes of hertz and frames. No two have the same rhythm, so the LED alone tells them apart.
TUNES = {
    READY: ((660, 4), (990, 10)),
    SILENCE: ((440, 5),),
    UNKNOWN: ((660, 10), (440, 10)),
    TOO_LONG: ((880, 30),),
    NO_DICTIONARY: ((520, 10), (520, 10), (520, 10)),
    DEAD_MICROPHONE: ((1320, 3), (1320, 3), (1320, 3), (1320, 3), (1320, 3)),
    DROPPED_AUDIO: ((880, 3), (880, 3), (440, 15)),
    ERROR: ((440, 15), (880, 3), (440, 15)),
}
_REST = (0, 4)


class Tune:
    def __init__(self, signal: str, led: Pin) -> None:
        self._led = led
        # The first rest fills the speaker's buffer, so that the LED keeps time from the first note on.
        self._notes = [note for sounded in reversed(TUNES[signal]) for note in (sounded, _REST)]
        self._played = 0

    def fill(self, samples: bytearray) -> int:
        if not self._notes:
            self._led.value(0)
            return 0
        hertz, frames = self._notes[-1]
        self._led.value(hertz > 0)
        tone(samples, HOP, (hertz << 16) // RATE, self._played * HOP, frames * HOP)  # type: ignore[arg-type]
        self._played += 1
        if self._played == frames:
            self._notes.pop()
            self._played = 0
        return HOP
