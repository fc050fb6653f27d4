"""A learnt dictionary that goes both ways and confirms, on the simulated handheld."""

import numpy as np
import pytest

from phrasebox import Phrasebook

RATE = 16000


@pytest.fixture
def handheld(start, engine, two_way_book):
    simulator = start(engine=engine)
    simulator.flash(two_way_book)
    simulator.played(), simulator.printed()
    return simulator


def sounds(book, speech, reverse=False):
    translation = Phrasebook(book).translate(speech, reverse=reverse)
    return [np.trim_zeros(each.samples).tolist() for each in (translation.echo, translation)]


def test_each_button_says_back_its_own_language_and_translates_after_a_tap(handheld, two_way_book, hotel):
    japanese, english = hotel / "spoken/new-where-is-the-museum.opus", hotel / "en/090.opus"
    for speech, button in ((japanese, 0), (english, 1), (japanese, 0)):
        echo, translation = sounds(two_way_book, speech, reverse=bool(button))
        assert handheld.ask(speech, button).tolist() == echo
        assert handheld.tap(button).tolist() == translation
        assert handheld.tap(button).tolist() == translation
        assert handheld.printed() == ["said_back", "confirmed", "tap"]
    handheld.ask(japanese, button=1)
    assert handheld.printed() == ["unknown"]


def test_a_tap_that_is_early_late_or_on_the_other_button_says_it_back_again(handheld, two_way_book, hotel):
    speech = hotel / "spoken/new-where-is-the-museum.opus"
    echo, translation = sounds(two_way_book, speech)
    handheld.press()
    handheld.speak(speech)
    handheld.release()
    handheld.wait(len(echo) / RATE / 2)
    assert handheld.tap().tolist()[-len(echo) :] == echo
    assert handheld.tap(button=1).tolist() == echo
    handheld.wait(11)
    assert handheld.tap().tolist() == echo
    assert handheld.tap().tolist() == translation
    assert handheld.printed() == ["said_back"] * 4 + ["confirmed"]


def test_a_refusal_cancels_what_was_said_back(handheld, hotel):
    handheld.ask(hotel / "ja/090.opus")
    handheld.ask(np.zeros(RATE))
    handheld.tap()
    assert handheld.printed() == ["said_back", "silence", "silence"]
