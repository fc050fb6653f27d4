"""Sending dictionaries: over a good line, over a bad one, and with the power cut."""

import hashlib
import random
import struct

import numpy as np
import pytest

from phrasebox.contents import DictionaryFile
from phrasebox.device.connection import Connection
from phrasebox.device.transfer import send_dictionary
from phrasebox.errors import PhraseboxError
from phrasebox.hardware import load_board, ram_bytes
from phrasebox.packing.container import assemble
from phrasebox.simulator.files import Files
from phrasecore import dictionary, link
from phrasecore.voice import Voice


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def send(simulator, path, **options):
    with simulator.connect() as connection:
        return send_dictionary(connection, DictionaryFile(path), **options)


def sha256_on(simulator):
    with simulator.connect() as connection:
        status = connection.status()
    assert status["error"] is None
    return status["sha256"]


def crowd(simulator, free_bytes):
    """Fill the flash with someone's file, until only so much is free."""
    size = simulator.status()["free_flash"] - free_bytes
    simulator.power_off()
    with Files(simulator.circuit.flash).open("theirs", "wb") as file:
        file.write(bytes(size))
    simulator.power_on()


class Unplugged(Exception):
    pass


def unplug_at(limit):
    def progress(offset):
        if offset >= limit:
            raise Unplugged

    return progress


def test_it_keeps_the_line_busy_with_little_overhead(start, make_book):
    simulator, book = start(), make_book(1, 1_000_000)
    line = simulator.circuit.line
    assert (line.bytes_per_second, line.turnaround) == (200_000, 0.001)
    began, carried = simulator.seconds, line.carried
    assert send(simulator, book) == 0
    assert line.carried - carried < 1.03 * 1_000_000
    assert 1_000_000 / line.bytes_per_second > 0.8 * (simulator.seconds - began)
    assert sha256_on(simulator) == sha256(book)


def test_slow_flash_never_overfills_the_s3s_stdin(start, make_book):
    simulator, book = start("esp32s3"), make_book(1, 100_000)
    simulator.circuit.flash.erase_seconds = 0.05
    send(simulator, book)
    assert 0 < simulator.circuit.line.most_unread < 260


def test_a_dictionary_that_is_there_is_not_sent_again(handheld, small_book):
    handheld.power_on()
    writes = handheld.circuit.flash.writes
    assert send(handheld, small_book) is None
    assert handheld.circuit.flash.writes == writes


def test_a_broken_transfer_keeps_the_old_dictionary_and_resumes(handheld, small_book, make_book, morning):
    book = make_book(1, 200_000)
    with pytest.raises(Unplugged):
        send(handheld, book, progress=unplug_at(50_000))
    handheld.wait(1)
    handheld.settle()
    assert np.array_equal(handheld.ask(morning.speech), morning.translation)
    offsets = []

    def cut_the_power(offset):
        offsets.append(offset)
        if offset > 150_000:
            handheld.power_off()

    with pytest.raises(PhraseboxError, match="went away"):
        send(handheld, book, progress=cut_the_power)
    assert offsets[0] >= 50_000
    handheld.power_on()
    assert sha256_on(handheld) == sha256(small_book)
    assert send(handheld, book) > 150_000 - 32 * 1024
    assert sha256_on(handheld) == sha256(book)


def test_a_cable_pulled_in_mid_packet_leaves_it_working(handheld, make_book, morning):
    book = make_book(1)
    connection = handheld.connect().__enter__()
    connection.request(link.BEGIN, struct.pack(link.BEGINNING, 30_000, bytes.fromhex(sha256(book)), False))
    handheld.port.write(link.packet(link.DATA, 9, bytes(4000))[:1000])
    handheld.wait(5)
    assert np.array_equal(handheld.ask(morning.speech), morning.translation)


@pytest.mark.parametrize(("engine", "room_for_both"), [("host", True), ("host", False), ("firmware", True)])
def test_power_cut_at_every_write_of_an_update(start, engine, make_book, tmp_path, room_for_both):
    size = 36_000 if engine == "host" else 0  # long enough for a sync on the way, or as short as can be
    old, new = make_book(1, size), make_book(2, size)
    simulator = start("pico", engine=engine)
    simulator.flash(old)
    if not room_for_both:
        crowd(simulator, 12_000)
    flash, image = simulator.circuit.flash, tmp_path / "state/flash.bin"
    before = image.read_bytes()
    found = []
    while flash.power_fails_at is None or flash.power_fails_at < flash.writes:
        simulator.power_off()
        image.write_bytes(before)
        simulator.power_on()
        flash.power_fails_at = flash.writes + len(found)
        try:
            send(simulator, new, may_erase=lambda: True)
        except PhraseboxError:
            simulator.power_on()
        found.append(sha256_on(simulator))
        if flash.power_fails_at < flash.writes and engine == "host":  # and it takes the new one afterwards
            send(simulator, new, may_erase=lambda: True)
            assert sha256_on(simulator) == sha256(new)
    assert len(found) > 20
    stages = [sha256(old), sha256(new)] if room_for_both else [sha256(old), None, sha256(new)]
    assert list(dict.fromkeys(found)) == stages
    assert found == sorted(found, key=stages.index)


class BadCable:
    def __init__(self, port, seed):
        self._port = port
        self._chance = random.Random(seed)
        self._rate = self._chance.choice([0.03, 0.06, 0.2])
        self._received = b""

    def write(self, data):
        self._port.write(self._spoilt(data))

    def read(self, size):
        self._received = self._received or self._spoilt(self._port.read(10_000))
        data, self._received = self._received[:size], self._received[size:]
        return data

    def _spoilt(self, data):
        chance = self._chance
        if not data or chance.random() > self._rate:
            return data
        at = chance.randrange(chance.choice([min(8, len(data)), len(data)]))
        end = at + chance.choice([1, 1, 7, 64, 5000])
        dropped = data[:at] + data[end:]
        flipped = data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]
        return chance.choice([dropped, flipped, data[:end] + data[at:], data + data])


def test_500_transfers_over_a_bad_cable(start, engine, make_book):
    """MicroPython takes the first 8, since it is slower."""
    books = [DictionaryFile(make_book(seed)) for seed in (1, 2)]
    digests = [sha256(book.path) for book in books]
    simulator = start(engine=engine)
    simulator.flash(books[0].path)
    transfers = 500 if engine == "host" else 8
    held = finished = repeats = 0
    for seed in range(transfers):
        began = simulator.seconds
        connection = Connection(BadCable(simulator.port, seed), "a bad cable", lambda: simulator.seconds)
        try:
            with connection:
                send_dictionary(connection, books[1 - held])
        except PhraseboxError:
            held = digests.index(sha256_on(simulator))
        else:
            held = 1 - held
            finished += 1
            assert sha256_on(simulator) == digests[held]
        assert simulator.seconds - began < 120
        repeats += connection.repeats
        stored = Files(simulator.circuit.flash).open("book.pbd", "rb")
        with stored:
            assert stored.read() == books[held].data
    assert finished > 0.97 * transfers
    assert repeats > transfers / 2


def test_it_asks_before_erasing_the_old_dictionary(start, make_book):
    old, new = make_book(1, 60_000), make_book(2, 60_000)
    simulator = start()
    send(simulator, old, may_erase=pytest.fail)
    crowd(simulator, 30_000)
    with pytest.raises(PhraseboxError, match="--yes"):
        send(simulator, new, may_erase=lambda: False)
    with pytest.raises(PhraseboxError, match=r"too big for this board.*--board pico2"):
        send(simulator, make_book(3, 120_000), may_erase=pytest.fail)
    assert sha256_on(simulator) == sha256(old)
    send(simulator, new, may_erase=lambda: True)
    assert sha256_on(simulator) == sha256(new)


@pytest.mark.parametrize(("name", "engine"), [("pico", "firmware"), ("pico2", "host")])
def test_what_learn_fits_to_a_board_does_fit(start, make_book, name, engine):
    simulator, free = start(name, engine=engine), load_board(name).free_flash
    for seed in (1, 2):
        send(simulator, make_book(seed, free // 2), may_erase=pytest.fail)
    full = make_book(3, free)
    send(simulator, full, may_erase=lambda: True)
    assert sha256_on(simulator) == sha256(full)


def test_bytes_that_flash_changed_are_thrown_away(start, make_book):
    old, new = make_book(1), make_book(2, 80_000)
    simulator = start()
    simulator.flash(old)
    with pytest.raises(Unplugged):
        send(simulator, new, progress=unplug_at(40_000))
    simulator.power_off()
    files = Files(simulator.circuit.flash)
    with files.open(next(name for name in files.listdir() if name.endswith("part")), "ab") as partial:
        partial.write(b"rot")
    simulator.power_on()
    with pytest.raises(PhraseboxError, match="differs"):
        send(simulator, new)
    assert sha256_on(simulator) == sha256(old)
    assert send(simulator, new) == 0


def test_a_dictionary_that_will_not_load_leaves_the_old_one(start, sections, make_book, tmp_path, monkeypatch):
    monkeypatch.setattr("phrasebox.device.transfer.ram_bytes", lambda book: 0)  # so that the board has to find out
    old, greedy = make_book(1), tmp_path / "greedy.pbd"
    simulator = start("pico2", engine="firmware")
    simulator.flash(old)
    greedy.write_bytes(assemble(sections | {dictionary.RESAMPLER: bytes(400_000)}))
    with pytest.raises(PhraseboxError, match="RAM"):
        send(simulator, greedy)
    assert sha256_on(simulator) == sha256(old)


def test_dictionaries_that_fill_the_heap_can_follow_each_other(start, sections, small_book, morning, tmp_path):
    simulator = start("pico2", engine="firmware")
    spare = load_board("pico2").heap - ram_bytes(DictionaryFile(small_book).open())
    sections = sections | {dictionary.ENCODER: sections[dictionary.ENCODER] + bytes(spare)}
    for number in range(4):
        (tmp_path / "book.pbd").write_bytes(assemble(sections | {b"PAD": bytes([number])}))
        simulator.flash(tmp_path / "book.pbd")
        assert np.array_equal(simulator.ask(morning.speech), morning.translation)


def test_a_dictionary_that_needs_a_fresh_heap_is_taken_after_a_restart(
    start, small_book, make_book, morning, monkeypatch
):
    simulator = start()
    simulator.flash(make_book(1))
    build, reset = Voice.__init__, simulator.circuit.reset

    def no_room(*_):
        raise MemoryError

    def clear_the_heap(how):
        assert how == "soft"  # a hard reset takes the port away
        monkeypatch.setattr(Voice, "__init__", build)
        reset(how)

    monkeypatch.setattr(simulator.circuit, "reset", clear_the_heap)
    assert send(simulator, small_book, progress=lambda _: monkeypatch.setattr(Voice, "__init__", no_room)) == 0
    assert sha256_on(simulator) == sha256(small_book)
    simulator.settle()
    assert np.array_equal(simulator.ask(morning.speech), morning.translation)


def test_it_restarts_if_its_heap_is_in_pieces_after_an_update(start, small_book, morning, monkeypatch):
    simulator = start()
    build = Voice.__init__

    def fail_once(*_):
        monkeypatch.setattr(Voice, "__init__", build)
        raise MemoryError

    def after_the_trial(*arguments):
        monkeypatch.setattr(Voice, "__init__", fail_once)
        build(*arguments)

    send(simulator, small_book, progress=lambda _: monkeypatch.setattr(Voice, "__init__", after_the_trial))
    simulator.wait(3)
    assert simulator.circuit.i2s_objects == 4
    assert np.array_equal(simulator.ask(morning.speech), morning.translation)
