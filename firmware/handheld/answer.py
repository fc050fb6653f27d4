"""The last translation, and what a tap does with it."""

from time import ticks_diff, ticks_ms

from micropython import const

from handheld.press import TAP
from phrasecore.decoder import TRANSLATED
from phrasecore.translator import Translator

SAID_BACK = "said_back"
CONFIRMED = "confirmed"

_CONFIRM_MS = const(10_000)  # a later tap may come from someone who never heard the echo


class Answer:
    """A sound for the speaker. If the translator has an echo, that comes first, and the translation after a tap."""

    def __init__(self, translator: Translator, button: int) -> None:
        self._translator = translator
        self._button = button
        self._confirmed = not translator.echo
        self._echoed = False
        self._echoed_at = ticks_ms()

    def cue(self, tapped: int | None = None) -> str:
        """Get ready to play, at first or after a tap of that button. Returns the name of what will be played."""
        translator = self._translator
        if self._confirmed:
            name = TRANSLATED if tapped is None else TAP
        # An echo that was cut short confirms nothing: its last word may have been "not".
        elif tapped == self._button and self._just_echoed():
            name, self._confirmed = CONFIRMED, True
        else:
            name, self._echoed = SAID_BACK, False
        translator.voice.start(translator.pieces if self._confirmed else translator.echo)
        return name

    def fill(self, samples: bytearray) -> int:
        count = self._translator.voice.fill(samples)
        if 2 * count < len(samples):
            self._echoed, self._echoed_at = True, ticks_ms()
        return count

    def _just_echoed(self) -> bool:
        return self._echoed and 0 <= ticks_diff(ticks_ms(), self._echoed_at) <= _CONFIRM_MS
