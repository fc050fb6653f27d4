"""The main loop: buttons, sounds, sleep and the host, one at a time."""

import gc
import io
import json
import sys
from binascii import hexlify
from time import sleep_ms, ticks_diff, ticks_ms

import machine
from micropython import const

import board
from handheld import signals
from handheld.answer import Answer
from handheld.button import Button
from handheld.microphone import PRE_ROLL_FRAMES, Microphone
from handheld.press import TAP, Press
from handheld.session import Session
from handheld.settings import Settings
from handheld.speaker import AUDIBLE_US, Speaker
from handheld.storage import Storage
from handheld.usb import Usb
from phrasecore.decoder import SILENCE, TRANSLATED
from phrasecore.kernels import Kernels

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_IDENTITY = "phrasebox/firmware.json"  # the board's name, the version and the kernels, from `phrasebox install`

_IDLE_MS = const(3 * 60 * 1000)
_DOZE_MS = const(20)
_GOODBYE_MS = const(200)  # for the last reply to leave
_ERROR_CHARACTERS = const(600)


class Handheld:
    def __init__(self) -> None:
        machine.freq(board.HERTZ)
        with open(_IDENTITY) as file:
            self._identity = json.load(file)
        self._error: str | None = None
        self._outcome: str | None = None
        self._settings = Settings()
        try:
            self._settings.load()
        except Exception as error:
            self.note(error)
        pins = self._settings.pins
        self.microphone = Microphone(pins)
        self.usb = Usb(self.microphone.queue)  # a session takes each frame at once, and ends with the queue forgotten
        self.storage = Storage(Kernels(self._identity["kernels"]), self.usb.still_busy)
        self.locks_heap = "ulab" not in (self._identity["kernels"] or "")  # the only kernels that allocate
        self.buttons = (Button(pins["button"]), Button(pins["second_button"]))
        self._speaker = Speaker(pins, self._settings.volume)
        self._led = machine.Pin(pins["led"], machine.Pin.OUT, value=0)
        self._awake = False
        self._active_at = ticks_ms()
        self._answer: Answer | None = None

    def run(self) -> None:
        """Only Ctrl-C ends this, and it leaves I2S stopped."""
        try:
            self._attempt(self.storage.load)
            self._restart_if_needed()
            self._attempt(self._greet)
            self._attempt(self._play_out)  # or the knock of `phrasebox install` would cut the first sound short
            step = self._step
            while True:
                self._attempt(step)
        finally:
            self.sleep()

    def wake(self) -> None:
        self._active_at = ticks_ms()
        if not self._awake:
            gc.collect()
            self._speaker.start()
            self.microphone.start()
            self._awake = True

    def sleep(self) -> None:
        """Stop I2S. The microphone and the amplifier power down when their clocks stop."""
        self._awake = False
        try:
            self._speaker.stop()
        finally:
            self.microphone.stop()
            self._led.value(0)

    def forget_translation(self) -> None:
        self._answer = None

    def note(self, error: Exception) -> None:
        """Keep an error for `status`. It stays in RAM, since flash must not be written while I2S runs."""
        text = io.StringIO()
        sys.print_exception(error, text)
        self._error = text.getvalue().strip()[-_ERROR_CHARACTERS:]

    def status(self) -> dict[str, object]:
        status = dict(self._identity)
        digest = self.storage.digest()
        gc.collect()
        status.update(
            free_heap=gc.mem_free(),
            micropython=".".join(str(number) for number in sys.implementation.version[:3]),
            free_flash=self.storage.free(),
            sha256=hexlify(digest).decode() if digest else None,
            dictionary_bytes=self.storage.size(),
            directions=len(self.storage.translators),
            volume=self._settings.volume,
            pins=self._settings.pins,
            last_press=self._outcome,
            error=self._error,
        )
        return status

    def _attempt(self, action: "Callable[[], None]") -> None:
        try:
            action()
        except Exception as error:
            self.note(error)
            self._recover()

    def _recover(self) -> None:
        self.forget_translation()
        try:
            self.sleep()
            self.wake()
            self._signal(signals.ERROR)
            self._play_out()
        except Exception:  # the audio itself is at fault: sleep, so that the host is still served
            self.sleep()

    def _step(self) -> None:
        if self.usb.knocked():
            self._serve()
        for direction in range(len(self.buttons)):
            if self.buttons[direction].changed() and self.buttons[direction].held:
                self._press(direction)
        if self._speaker.busy:
            self._pump()
        elif not self._awake:
            sleep_ms(_DOZE_MS)
        elif ticks_diff(ticks_ms(), self._active_at) > _IDLE_MS:
            self.sleep()
        else:
            self.microphone.read()
            self.microphone.waiting = min(self.microphone.waiting, PRE_ROLL_FRAMES)

    def _serve(self) -> None:
        was_awake = self._awake
        self._hush()
        Session(self).serve()
        self._restart_if_needed()
        if self._awake:
            self.microphone.deafen(0)
        elif was_awake:
            self._greet()

    def _restart_if_needed(self) -> None:
        """Softly, which clears the heap and keeps the USB port."""
        if self.storage.needs_restart:
            sleep_ms(_GOODBYE_MS)
            machine.soft_reset()

    def _greet(self) -> None:
        self.wake()
        self._play_out()
        if self.microphone.is_dead():
            self._signal(signals.DEAD_MICROPHONE)
        else:
            self._signal(signals.READY if self.storage.translators else signals.NO_DICTIONARY)

    def _press(self, direction: int) -> None:
        button, translators = self.buttons[direction], self.storage.translators
        if not self._awake:
            self._greet()
            self._play_out(button)
            if not button.held or not translators:
                return
        self._hush()
        if direction < len(translators):
            self._led.value(1)
            outcome = Press(button, self.microphone, translators[direction], self.locks_heap).outcome()
            self._led.value(0)
        else:
            outcome = signals.NO_DICTIONARY
        self._active_at = ticks_ms()
        if outcome == TRANSLATED:
            self._answer = Answer(translators[direction], direction)
        elif outcome != TAP:
            self._answer = None
        if self._answer is None:
            self._outcome = SILENCE if outcome == TAP else outcome
            self._signal(self._outcome)
        else:
            self._outcome = self._answer.cue(direction if outcome == TAP else None)
            print(self._outcome)
            self._speaker.play(self._answer)

    def _signal(self, signal: str) -> None:
        print(signal)
        self._speaker.play(signals.Tune(signal, self._led))

    def _pump(self) -> None:
        self._speaker.pump()
        self.microphone.deafen(AUDIBLE_US)
        self.microphone.catch_up()

    def _hush(self) -> None:
        if self._speaker.busy:
            self._speaker.interrupt()
            self.microphone.deafen(AUDIBLE_US)
            self._led.value(0)

    def _play_out(self, watched: Button | None = None) -> None:
        """Wait until the microphone hears nothing of ours, and has warmed up."""
        while self._speaker.busy or self.microphone.deaf:
            if self._speaker.busy:
                self._pump()
            else:
                self.microphone.read()
            if watched:
                watched.changed()
