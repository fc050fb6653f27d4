"""The microphone's bus on rp2, where DMA fills a ring of frames with no work for the processor.

`machine.I2S` there moves every byte of both channels twice, each time with a division, which is a tenth of all cycles.
"""

# The names in a PIO program are the assembler's own.
# ruff: noqa: F821
# mypy: disable-error-code="name-defined, arg-type, attr-defined, call-overload"

from array import array
from time import sleep_us

import rp2
from machine import Pin
from micropython import const

from phrasecore.features import HOP, RATE

_MACHINE = const(0)  # in PIO 0, since the speaker's I2S takes one in PIO 1
_REQUEST = const(4)  # its receive FIFO's, for DMA
_WRITE_AND_START = const(11)  # the DMA register AL2_WRITE_ADDR_TRIG
_STEPS_A_SAMPLE = const(2 * 64)
_FRAME_BYTES = 4 * HOP


@rp2.asm_pio(sideset_init=(rp2.PIO.OUT_LOW, rp2.PIO.OUT_LOW), autopush=True)
def _left_words() -> None:
    # The side bits are WS and SCK. A word starts at the second rising edge after WS falls.
    nop().side(0b00)
    nop().side(0b01)
    set(x, 29).side(0b00)
    label("left")
    in_(pins, 1).side(0b01)
    jmp(x_dec, "left").side(0b00)
    in_(pins, 1).side(0b01)
    in_(null, 1).side(0b10)  # the microphone does not drive the last bit
    set(x, 30).side(0b11)
    label("right")
    nop().side(0b10)
    jmp(x_dec, "right").side(0b11)


class Receiver:
    def __init__(self, frames: int, sck: int, ws: int, sd: int) -> None:
        self._sck, self._ws, self._sd = sck, ws, sd
        self._ring = memoryview(bytearray(frames * _FRAME_BYTES))
        self._frames = [self._ring[_FRAME_BYTES * slot : _FRAME_BYTES * (slot + 1)] for slot in range(frames)]
        self._machine = rp2.StateMachine(_MACHINE)
        self._filler, self._rewinder = rp2.DMA(), rp2.DMA()
        self._address = array("I", (0,))  # of the ring
        self._slot = 0

    def start(self) -> None:
        if self._ws != self._sck + 1:
            raise ValueError("invalid ws (must be sck+1)")  # as the speaker's I2S says it
        machine, filler, rewinder = self._machine, self._filler, self._rewinder
        data = Pin(self._sd, Pin.IN, Pin.PULL_DOWN)  # so that a loose wire reads as a dead microphone
        machine.init(_left_words, freq=RATE * _STEPS_A_SAMPLE, in_base=data, sideset_base=Pin(self._sck))
        # MicroPython 1.25 puts the default chain where an RP2350 has the ring. A channel chained to itself stops.
        common = {"inc_read": 0, "ring_size": 0, "ring_sel": 0, "chain_to": rewinder.channel}
        control = filler.pack_ctrl(treq_sel=_REQUEST, **common)
        filler.config(read=machine, write=self._ring, count=len(self._ring) // 4, ctrl=control)
        self._address[0] = filler.write
        control = rewinder.pack_ctrl(inc_write=False, **common)
        rewinder.config(read=self._address, write=filler.registers[_WRITE_AND_START:], count=1, ctrl=control)
        self._slot = 0
        filler.active(1)
        machine.active(1)

    def stop(self) -> None:
        self._machine.active(0)
        for channel in (self._rewinder, self._filler):
            channel.ctrl = 0  # disabled, or on an RP2350 the abort can start the next channel
            channel.active(0)

    def read(self) -> memoryview:
        """Wait for the next frame of 32-bit words. The DMA overwrites it on its next round."""
        slot = self._slot
        while (
            filled := (self._filler.write - self._address[0] - slot * _FRAME_BYTES) % len(self._ring)
        ) < _FRAME_BYTES:
            sleep_us((_FRAME_BYTES - filled) * 250_000 // RATE + 1)
        self._slot = (slot + 1) % len(self._frames)
        return self._frames[slot]
