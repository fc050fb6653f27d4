"""Answers the host's requests, from its knock to its goodbye."""

import json
import struct

from micropython import const

from phrasecore import link

TYPE_CHECKING = False
if TYPE_CHECKING:
    from handheld.loop import Handheld

_WAIT_MS = const(100)


class Session:
    def __init__(self, handheld: "Handheld") -> None:
        self._handheld = handheld
        self._usb = handheld.usb
        self._streaming = False
        self._frames = 0

    def serve(self) -> None:
        usb = self._usb
        try:
            usb.open()
            while usb.in_session and not usb.host_is_gone():
                if request := usb.request(0 if self._streaming else _WAIT_MS):
                    self._answer(*request)
                elif self._streaming:
                    self._stream()
        finally:
            usb.close()
            self._handheld.storage.pause()

    def _answer(self, kind: int, payload: memoryview) -> None:
        try:
            self._usb.send(link.DONE, self._result(kind, payload))
        except link.Refusal as refusal:
            self._refuse(*refusal.args)
        except Exception as error:
            self._handheld.note(error)
            self._refuse(link.FAILED, 0, repr(error))
            self._handheld.storage.pause()

    def _refuse(self, reason: int, room: int, detail: str) -> None:
        self._usb.send(link.REFUSED, struct.pack(link.REFUSAL, reason, room) + detail.encode())

    def _result(self, kind: int, payload: memoryview) -> bytes:
        handheld, storage = self._handheld, self._handheld.storage
        was_streaming, self._streaming = self._streaming, False
        if kind == link.STATUS:
            return json.dumps(handheld.status()).encode()
        if kind == link.BEGIN and len(payload) == struct.calcsize(link.BEGINNING):
            handheld.sleep()  # a flash write masks interrupts, and I2S's DMA then runs over the heap
            handheld.forget_translation()
            return struct.pack(link.OFFSET, storage.begin(*struct.unpack(link.BEGINNING, payload)))
        if kind == link.DATA and len(payload) >= 4:
            return struct.pack(link.OFFSET, storage.append(struct.unpack_from(link.OFFSET, payload)[0], payload[4:]))
        if kind == link.COMMIT:
            storage.commit(bytes(payload))
        elif kind == link.LISTEN:
            if not was_streaming:
                storage.pause()
                handheld.wake()
                handheld.microphone.deafen(0)
                self._frames = 0
            self._streaming = True
        elif kind == link.BYE:
            self._usb.close()  # before the reply, so that Ctrl-C works as soon as the host has it
        else:
            raise link.Refusal(link.BAD_REQUEST, 0, "")
        return b""

    def _stream(self) -> None:
        microphone = self._handheld.microphone
        microphone.faults = held = 0
        microphone.read()
        for number, button in enumerate(self._handheld.buttons):
            button.changed()
            held |= button.held << number
        if microphone.waiting and (frame := microphone.take()):
            self._usb.send(link.AUDIO, struct.pack(link.FRAME_HEAD, self._frames, held, microphone.faults) + frame)
            self._frames += 1
