"""A Pico in rp2040py, with a pty for its USB port, and a microphone and an amplifier on its pins."""

import os
import subprocess
import time
import tty
from collections import deque
from contextlib import suppress

import numpy as np
from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.device.load_flash import load_uf2
from rp2040py.execute_batch import execute_batch
from rp2040py.gpio_pin import GPIOPinState
from rp2040py.memory_map import FLASH_START_ADDRESS
from rp2040py.simulator import Simulator
from rp2040py.usb.cdc import USBCDC
from rp2040py.utils.logging import ConsoleLogger, LogLevel

from phrasebox.simulator.sound import Inmp441, Track

HIGH, LOW = GPIOPinState.HIGH, GPIOPinState.LOW
BLOCK = 160
STEP_SECONDS = 0.001
ASLEEP_NANOS, AWAKE_NANOS = 64, 1000


class Microphone:
    """Shifts the left word out at the clock's falling edges, starting one edge after WS falls."""

    def __init__(self, sck, ws, sd):
        self.room = Track()
        self.clocked = 0  # samples so far
        self._ws, self._sd = ws, sd
        self._part = Inmp441()
        self._words = deque()
        self._word = self._level = 0
        sck.add_listener(self._on_clock)
        ws.add_listener(self._on_word_select)

    @property
    def next_sample(self):
        return self.clocked + len(self._words)

    def _on_word_select(self, level, _):
        if level is LOW:
            if not self._words:
                sound = self.room.take(self.clocked, self.clocked + BLOCK)
                self._words.extend(self._part.words(sound, self.clocked).view("<u4").tolist())
            self._word = self._words.popleft()
            self.clocked += 1

    def _on_clock(self, level, _):
        if level is LOW and (self._word or self._level):
            bit = self._word >> 31
            self._word = self._word << 1 & 0xFFFFFFFF
            if bit != self._level:
                self._level = bit
                self._sd.set_input_value(bool(bit))


class Amplifier:
    """Takes a bit at each rising edge. A word ends with the first bit after WS changes."""

    def __init__(self, bclk, lrc, din):
        self.samples = []
        self._din = din
        self._word = 0
        self._ending = False
        bclk.add_listener(self._on_clock)
        lrc.add_listener(self._on_word_select)

    def _on_word_select(self, level, _):
        self._ending = level is HIGH

    def _on_clock(self, level, _):
        if level is HIGH:
            self._word = (self._word << 1 | (self._din.value is HIGH)) & 0xFFFF
            if self._ending:
                self._ending = False
                self.samples.append((self._word ^ 0x8000) - 0x8000)


class EmulatedPico:
    def __init__(self, image, pins):
        self._emulator = Simulator()
        self._pause = self._emulator.clock.create_alarm(self._emulator.stop)
        self._tick = self._emulator.clock.create_alarm(self._keep_pio_going)
        self._chip = chip = self._emulator.rp2040
        chip.logger = ConsoleLogger(LogLevel.ERROR)
        chip.load_bootrom(BOOTROM_B1)
        if image.suffix == ".uf2":
            load_uf2(image, chip)
        else:
            chip.flash[: image.stat().st_size] = image.read_bytes()
        chip.core.pc = FLASH_START_ADDRESS
        self.microphone = Microphone(*(chip.gpio[pins[name]] for name in ("mic_sck", "mic_ws", "mic_sd")))
        self.amplifier = Amplifier(*(chip.gpio[pins[name]] for name in ("amp_bclk", "amp_lrc", "amp_din")))
        self._button = chip.gpio[pins["button"]]
        self.console = bytearray()
        self._plug_in()

    @property
    def seconds(self):
        return self._emulator.clock.nanos / 1e9

    def hold_button(self, down):
        self._button.set_input_value(not down)

    def run(self, seconds, until=bool):
        end = self.seconds + seconds
        while self.seconds < end and not until():
            self._carry()
            began = time.monotonic()
            self._emulator.stopped = False
            self._pause.schedule(STEP_SECONDS * 1e9)
            self._keep_pio_going()
            while not self._emulator.stopped:
                execute_batch(self._emulator, 1)
            # An idle board would race ahead of the host, and take it for gone.
            time.sleep(max(0, began + STEP_SECONDS - time.monotonic()))

    def run_command(self, command, patience):
        """Runs the board for as long as a command on its port takes, and returns what that printed."""
        environment = os.environ | {"PHRASEBOX_PATIENCE": str(patience)}
        with subprocess.Popen([*command, "--port", self.port], stdout=subprocess.PIPE, env=environment) as process:
            try:
                self.run(float("inf"), lambda: process.poll() is not None)
            finally:
                process.kill()
            assert process.returncode == 0, "the command failed"
            return process.stdout.read().decode()

    def played(self):
        samples, self.amplifier.samples = self.amplifier.samples, []
        return np.trim_zeros(np.array(samples, np.int16))

    def _keep_pio_going(self):
        """While its core sleeps, rp2040py lets a state machine make up for 8 cycles at most at each alarm."""
        if self._chip.pio[0].machines[0].enabled:
            self._tick.schedule(ASLEEP_NANOS if self._chip.core.waiting else AWAKE_NANOS)

    def _plug_in(self):
        self._near, self._far = os.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port = os.ttyname(self._far)
        usb = self._chip.usb_ctrl
        self._serial = USBCDC(usb)
        self._serial.on_serial_data = self._from_board
        self._to_board = bytearray()
        self._asked = None
        control_read = usb.on_endpoint_read

        # rp2040py answers an idle endpoint with empty packets, whose interrupts would eat the board's time.
        def on_read(endpoint, size):
            if endpoint == 0:
                control_read(endpoint, size)
            else:
                self._asked = endpoint, size
                self._feed()

        usb.on_endpoint_read = on_read

    def _from_board(self, data):
        self.console += data
        with suppress(BlockingIOError):
            os.write(self._near, data)

    def _carry(self):
        with suppress(BlockingIOError):
            self._to_board += os.read(self._near, 1 << 16)
        self._feed()

    def _feed(self):
        if self._asked and self._to_board:
            (endpoint, size), self._asked = self._asked, None
            self._chip.usb_ctrl.endpoint_read_done(endpoint, self._to_board[:size])
            del self._to_board[:size]
