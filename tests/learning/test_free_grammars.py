"""Large patterns of our own that have no carrier phrase or no fixed wording, in made-up languages."""

import itertools
import re
from unittest import mock

import numpy as np
import pytest
from voices import Speaker, record, speak, words_said

import phrasebox
from phrasebox.contents import DictionaryFile
from phrasebox.corpus.audio import wav_bytes
from phrasebox.corrections.locating import Locator
from phrasebox.corrections.marks import filler_mark
from phrasebox.learning import learner
from phrasebox.origins import read_origins
from phrasebox.packing.bars import Bar

SPEAKERS = [Speaker(), Speaker(0.7, 0.94, 0.9), Speaker(1.15, 1.05, 1.15)]
OPENINGS = ["", "please", "could we"]
SIZES = ["small", "big", "huge"]
FOODS = ["soup", "rice", "bread", "fish"]
SIDES = ["salt", "oil", "lime"]
TOWNS = ["north", "south", "east", "west", "centre"]
TAUGHT, MISMATCHED = 100, [10, 30, 50, 70, 90]


def order(random):
    """The size may be left out or come last, and the side may be left out."""
    opening, food = random.choice(OPENINGS), random.choice(FOODS)
    size, side = (random.choice([*words, ""]) for words in (SIZES, SIDES))
    dish = [size, food] if random.random() < 0.6 else [food, size]
    return tuple(
        " ".join(filter(None, words))
        for words in ([opening, *dish, side and "with", side], [side, size, food, "bring"])
    )


class Book:
    def __init__(self, folder, pairs, speakers, retaken=0, **options):
        self.folder, self._speakers, self._random = folder, speakers, np.random.default_rng(99)
        self.table, self._labels = record(folder, pairs, speakers=speakers)
        for number in range(retaken):
            again = speak(pairs[number][0], "source", self._random)
            (folder / f"again{number}.wav").write_bytes(wav_bytes(again))
            self.table.write_text(self.table.read_text() + f"again{number}.wav,target{number}.wav,\n")
        with mock.patch.object(learner, "THOROUGH", learner.THOROUGH._replace(copies=10)):  # these voices are easy
            self.summary = phrasebox.learn(self.table, folder / "book.pbd", **options)
        self.phrasebook = phrasebox.Phrasebook(folder / "book.pbd")

    def translate(self, sentence):
        speaker = self._speakers[self._random.integers(len(self._speakers))]
        return self.phrasebook.translate(speak(sentence, "source", self._random, speaker))

    def words(self, translation):
        return words_said(translation, self._labels, self.folder)

    def say(self, sentence):
        return self.words(self.translate(sentence))

    def assert_generalises(self, untaught):
        said = [(self.say(source), target) for source, target in untaught]
        assert [two for two in said if two[0] not in ("", two[1])] == []
        assert np.mean([words != "" for words, _ in said]) >= 0.75


@pytest.fixture(scope="module")
def orders():
    random = np.random.default_rng(0)
    return [order(random) for _ in range(4 * TAUGHT)]


@pytest.fixture(scope="module")
def canteen(tmp_path_factory, orders):
    """Three people give orders. Five of them have the translation of an order for another food."""
    pairs = orders[:TAUGHT]
    for number in MISMATCHED:
        source = pairs[number][0]
        pairs[number] = source, next(target for _, target in orders[number + 1 :] if target.split()[-2] not in source)
    return Book(tmp_path_factory.mktemp("canteen"), pairs, SPEAKERS, confirm=True, two_way=True)


def test_slots_may_be_optional_and_in_free_order_among_words_that_mean_nothing(canteen, orders):
    assert canteen.summary.patterns == 1
    assert canteen.summary.sentences - canteen.summary.phrases == 4 * 4 * 4
    canteen.assert_generalises([pair for pair in dict.fromkeys(orders) if pair not in orders[:TAUGHT]][:30])


@pytest.mark.parametrize(
    "unknown", ["please big cake", "not big soup", "soup without salt", "big with oil", "soup rice"]
)
def test_what_was_never_taught_is_refused(canteen, unknown):
    assert canteen.say(unknown) == ""


def test_mismatched_pairs_are_named(canteen):
    rows = {int(re.search(r"row (\d+)", pair)[1]) - 2 for pair in canteen.summary.mismatched}
    assert rows <= set(MISMATCHED) and len(rows) >= 4


def test_what_is_said_back_leaves_out_the_words_of_an_empty_slot(canteen):
    plain, full = (canteen.translate(sentence).echo for sentence in ("please huge fish", "please huge fish with salt"))
    assert canteen.phrasebook.translate(plain.samples).pieces == canteen.translate("huge fish").pieces
    assert canteen.phrasebook.translate(full.samples).pieces == canteen.translate("huge fish with salt").pieces


def test_the_other_direction_says_what_translates_back(canteen):
    assert canteen.summary.reverse["sentences"] - canteen.summary.reverse["phrases"] == 4 * 4 * 4
    random, book, said = np.random.default_rng(1), canteen.phrasebook, []
    for sentence in (
        "soup bring",
        "oil rice bring",
        "big fish bring",
        "lime small bread bring",
        "salt huge rice bring",
    ):
        back = book.translate(speak(sentence, "target", random), reverse=True)
        said.append(canteen.words(book.translate(back.samples)) == sentence)
    assert sum(said) >= 4


def test_the_report_shows_the_optional_slots(canteen):
    report = phrasebox.write_report(canteen.table, canteen.folder / "book.pbd", canteen.folder / "report.html")
    assert "the slot is left out" in report.page.read_text("utf-8")


def test_a_marked_filler_is_found_again_and_nothing_else(canteen):
    origins = read_origins(DictionaryFile(canteen.folder / "book.pbd"))[0]
    pattern = len(origins.patterns) - 1
    slot = origins.patterns[pattern].sayings[0]
    mark = filler_mark(origins, origins.slots(pattern)[slot][1], "a side")
    assert Locator(origins).bars(mark) == {Bar(pattern, ((slot, 1),))}


def test_a_pattern_may_be_all_slots_with_one_class_in_two_of_them(tmp_path):
    every = [(f"{a} {food} {b}", f"{b} {a} {food}") for a in TOWNS for b in TOWNS for food in FOODS if a != b]
    pairs = [every[number] for number in np.random.default_rng(0).permutation(len(every))]
    book = Book(tmp_path, pairs[:64], SPEAKERS[:1], retaken=8, max_size=300_000)
    assert (book.summary.pairs, book.summary.mismatched) == (72, [])
    assert (book.summary.phrases, book.summary.sentences) == (0, 5 * 4 * 5)
    assert book.summary.flash_bytes <= 300_000
    book.assert_generalises(pairs[64:])


@pytest.fixture(scope="module")
def gendered(tmp_path_factory):
    """The size agrees with the food, and "huge" is never heard with a feminine one. Two short phrases stand beside."""
    endings, sizes = dict(zip(FOODS, "oaoa", strict=True)), [*SIZES, "tiny", "wide"]
    every = [
        tuple(" ".join(filter(None, words)) for words in (source, [side, food, f"{size}~{endings[food]}", "bring"]))
        for opening, size, food, side in itertools.product(OPENINGS[:2], sizes, FOODS, ["", *SIDES])
        for source in [[opening, size, food, side and "with", side]]
        if (size, endings[food]) != ("huge", "a")
    ]
    pairs = [every[number] for number in np.random.default_rng(0).permutation(len(every))]
    untaught = dict(pairs[:7])
    taught = [pair for pair in pairs if pair[1] not in untaught.values()]
    taught += [("thanks", "obliged"), ("stop", "halt")]
    return Book(tmp_path_factory.mktemp("gendered"), taught, SPEAKERS), [x for x in pairs if x[1] in untaught.values()]


def test_a_filler_takes_the_form_that_another_slot_asks_for(gendered):
    book, untaught = gendered
    assert book.summary.patterns == 2
    assert {target.split()[-2][-1] for _, target in untaught} == {"o", "a"}
    book.assert_generalises(untaught)


def test_a_form_that_was_never_heard_is_refused(gendered):
    book, _ = gendered
    assert [book.say(source) for source in ("huge rice", "please huge fish", "huge fish with oil")] == [""] * 3


def test_short_phrases_beside_a_large_pattern_are_told_from_unknown_words(gendered):
    book, _ = gendered
    for source, target in ("thanks", "obliged"), ("stop", "halt"):
        assert {book.say(source) for _ in range(9)} - {""} == {target}  # only one of the three voices taught it
    assert {book.say(f"other{number}") for number in range(10)} == {""}


def test_patterns_side_by_side_are_not_taken_for_one(tmp_path):
    random, pairs = np.random.default_rng(0), []
    for verb in range(4):
        things, times = ([f"{kind}{verb // 2}.{n}" for n in range(5)] for kind in ("thing", "time"))
        for thing, time in random.permutation(list(itertools.product(things, times)))[:17]:
            pairs.append((f"ask{verb} {thing} {time}", f"{time} give{verb} {thing}"))
    book = Book(tmp_path, pairs, SPEAKERS[:1])
    assert book.summary.sentences <= 4 * 5 * 5
    assert book.say("ask0 thing1.0 time1.0") == ""
