"""One press of a button: listen while it is held, and say what came of it."""

from time import ticks_diff, ticks_ms

from micropython import const, heap_lock, heap_unlock

from handheld.button import Button
from handheld.microphone import CLICK_FRAMES, Microphone
from handheld.signals import DEAD_MICROPHONE, DROPPED_AUDIO
from phrasecore.decoder import TOO_LONG, TRANSLATED
from phrasecore.link import DEAD, DROPPED
from phrasecore.translator import Translator

TAP = "tap"

_TAP_MS = const(250)
_MOST_MS = const(15_500)  # 15 s of speech, and time to let go
_OPENING_FRAMES = const(3)


class Press:
    def __init__(self, button: Button, microphone: Microphone, translator: Translator, locks_heap: bool) -> None:
        self._locks_heap = locks_heap
        self._button = button
        self._microphone = microphone
        self._translator = translator
        self._frames = self._opening_peak = self._peak = 0

    def outcome(self) -> str:
        """TAP, TRANSLATED with the translator's voice ready, or the signal of a refusal."""
        button, microphone = self._button, self._microphone
        began = ticks_ms()
        began_deaf = microphone.waiting < CLICK_FRAMES
        microphone.faults = 0
        microphone.skip_click()
        self._translator.start()
        while not button.changed():
            if ticks_diff(ticks_ms(), began) > _MOST_MS:
                return TOO_LONG
            # The newest frames wait, in case the click of the release is in them.
            if microphone.waiting > CLICK_FRAMES:
                self.hear(microphone.take())
            else:
                microphone.read()
            microphone.catch_up()
        if ticks_diff(ticks_ms(), began) < _TAP_MS:
            return TAP
        microphone.skip_click()
        while microphone.waiting:
            self.hear(microphone.take())
        if microphone.faults & DEAD:
            return DEAD_MICROPHONE
        if microphone.faults & DROPPED:
            return DROPPED_AUDIO
        status = self._translator.finish()
        # Speech that began under our own sound has lost its first word, which may have been "don't".
        if status == TRANSLATED and began_deaf and 4 * self._opening_peak > self._peak:
            return DROPPED_AUDIO
        return status

    def hear(self, frame: memoryview | None) -> None:
        if frame is None:
            return
        if self._locks_heap:
            heap_lock()  # or MicroPython searches the heap for each large call frame, and collects in mid-press
        try:
            self._translator.push(frame)
        finally:
            if self._locks_heap:
                heap_unlock()
        self._frames += 1
        self._peak = max(self._peak, self._microphone.peak)
        if self._frames <= _OPENING_FRAMES:
            self._opening_peak = self._peak
