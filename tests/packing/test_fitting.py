import dataclasses
import re

import numpy as np
import pytest

from handmade import filler, hum, opened, phrase_rules, played, tiny_network, tone, whole
from phrasebox import PhraseboxError
from phrasebox.hardware import load_board, ram_bytes
from phrasebox.learning.rules import FillerClass, Pattern, Piece, Rules, Saying, Sound
from phrasebox.packing.coarsening import coarsened
from phrasebox.packing.fitting import pack, pack_scripts
from phrasebox.packing.script import Script
from phrasecore import dictionary
from phrasecore.features import RATE
from phrasecore.kernels import Kernels
from phrasecore.voice import PIECE, WHOLE, Voice

PITCHES = range(200, 1400, 100)


def board(**changes):
    return dataclasses.replace(load_board("pico"), **changes)


def rates(data):
    return set(opened(data).words(dictionary.PIECES)[2::PIECE])


@pytest.fixture(scope="module")
def rules():
    """A second of its own tone for each phrase."""
    return phrase_rules([whole(tone(hertz, 1), f"{hertz}.wav") for hertz in PITCHES])


@pytest.fixture(scope="module")
def full(rules):
    return pack(rules, None)


def test_a_dictionary_with_room_to_spare_is_the_same_as_with_no_limit(rules, full):
    assert rates(full) == {16}
    assert pack(rules, board()) == full


@pytest.mark.parametrize("kilohertz", range(8, 16))
def test_the_rate_is_the_highest_that_fits_half_of_the_flash(rules, full, kilohertz):
    each_kilohertz = len(PITCHES) * 500
    half = len(full) - (16 - kilohertz) * each_kilohertz + each_kilohertz - 20
    data = pack(rules, board(free_flash=2 * half))
    assert rates(data) == {kilohertz}
    assert len(data) <= half


@pytest.mark.parametrize("share", [2.1, 1.7, 1.4, 0.7])
def test_no_phrase_is_dropped_however_tight_the_flash(rules, full, share):
    data = pack(rules, board(free_flash=int(len(full) * share)))
    assert len(data) <= len(full) * share
    voice = Voice(opened(data), Kernels())
    heard = [played(data, voice.pieces(0, sentence, 0, 1)) for sentence in range(len(PITCHES))]
    assert [np.abs(np.fft.rfft(samples)).argmax() for samples in heard] == list(PITCHES)
    assert {len(samples) for samples in heard} == {RATE}


def test_it_takes_over_half_only_at_the_lowest_rate(rules, full):
    data = pack(rules, board(free_flash=len(full)))
    assert rates(data) == {8}
    assert len(full) / 2 < len(data) < len(full)


def test_too_little_flash_is_explained_and_the_advice_works(rules):
    least = len(pack(rules, board(free_flash=100_000)))
    tight = board(free_flash=least - 10_000)
    with pytest.raises(PhraseboxError, match=rf"needs {least / 1024:.0f} KB .* 8 kHz.* 10 KB more than pico") as caught:
        pack(rules, tight)
    seconds = int(re.search(r"Remove about (\d+) s", str(caught.value))[1])
    assert seconds == 3
    assert len(pack(Rules(rules.network, rules.phrases[seconds:], []), tight)) <= tight.free_flash


def test_too_little_ram_is_explained(rules, full):
    ram = ram_bytes(opened(full))
    assert pack(rules, board(heap=ram)) == full
    with pytest.raises(PhraseboxError, match=rf"needs {ram / 1024:.0f} KB of RAM, which is 2 KB more than pico has"):
        pack(rules, board(heap=ram - 1025))


def test_states_are_merged_only_as_far_as_ram_is_short():
    rules = phrase_rules([whole(hum(0.05))] * 50, states=50)
    ram, script = ram_bytes(opened(pack(rules, None))), Script(rules)
    book = opened(pack_scripts([script], board(heap=ram - 2000)))
    assert (script.coarsening, ram_bytes(book), book.span(dictionary.STATES)[1]) == (0.2, ram - 2000, 4 * 50 * 40)
    with pytest.raises(PhraseboxError, match=rf"needs {ram / 1024:.0f} KB of RAM"):
        pack(rules, board(heap=ram - 4100))


def test_the_states_that_are_merged_are_the_neighbours_most_alike():
    distinct = filler(np.random.default_rng(0), states=9).chains[0].states
    repeats = [1, 3, 1, 1, 1, 2, 1, 1, 1]
    sound = coarsened(Sound(distinct.repeat(repeats, 0), np.arange(12) == 3), 0.25)
    assert np.allclose(sound.states, distinct)
    assert np.flatnonzero(sound.loud).tolist() == [1]


@pytest.mark.parametrize(
    ("name", "minutes", "ending"),
    [
        ("pico", 6, "It would fit esp32s3 or pico2: choose that with --board."),
        ("pico", 20, "It would fit esp32s3: choose that with --board."),
        ("esp32s3", 70, "--board none to use it on this computer only."),
    ],
)
def test_only_boards_that_would_hold_it_are_suggested(name, minutes, ending):
    recording = whole(np.zeros(61 * RATE)).recording
    rules = phrase_rules([Piece(recording, start, start + 60 * RATE) for start in range(minutes)])
    with pytest.raises(PhraseboxError) as caught:
        pack(rules, load_board(name))
    assert str(caught.value).endswith(ending)


def test_recorded_sentences_take_only_spare_room_and_the_shortest_go_first():
    random = np.random.default_rng(0)
    seconds = [0.9, 0.3, 0.7, 0.5]
    forms = [whole(hum(0.2, seed)) for seed in range(4)]
    wholes = {(n,): whole(hum(length), f"sentence {n}.wav") for n, length in enumerate(seconds)}
    slots = [FillerClass([filler(random) for _ in forms])]
    rules = Rules(tiny_network(), [], [Pattern(slots, [Saying(0, forms)], wholes)])
    bare = len(pack(Rules(tiny_network(), [], [Pattern(slots, [Saying(0, forms)])]), None))
    kept = set()
    for half in range(bare + 4, bare + 22_000, 500):
        data = pack(rules, board(free_flash=2 * half))
        assert len(data) <= half
        assert rates(data) == {16}
        kept.add(tuple(opened(data).words(dictionary.WHOLES)[1::WHOLE]))
    assert kept == {(), (1,), (1, 3), (1, 2, 3), (0, 1, 2, 3)}


def test_a_piece_that_rules_share_is_stored_once():
    piece = whole(hum(1))
    once, thrice = (opened(pack(phrase_rules([piece] * count), None)) for count in (1, 3))
    assert thrice.load(dictionary.SPEECH) == once.load(dictionary.SPEECH)
    assert list(thrice.words(dictionary.FORMS)) == [0, 0, 0]
