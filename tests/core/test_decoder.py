"""The decoder on made-up vectors, with rules built by hand."""

import itertools

import numpy as np
import pytest

from handmade import DELAY, DIMENSIONS, filler, hum, opened, tiny_network, unit, whole
from phrasebox.learning.rules import Filler, FillerClass, Pattern, Rules, Saying, Sound
from phrasebox.packing.fitting import pack
from phrasecore import decoder as decoder_module
from phrasecore import refusal
from phrasecore.decoder import SILENCE, TRANSLATED, UNKNOWN, Decoder
from phrasecore.kernels import Kernels, search
from phrasecore.kernels.layers import UNIT

LOUD, QUIET = 150, 80  # levels


def make_rules(seed):
    """Whole phrases, two patterns that begin alike, and a class that fills several slots."""
    random = np.random.default_rng(seed)

    def choice(size):
        return FillerClass([filler(random, random.integers(3, 6), random.integers(1, 3)) for _ in range(size)])

    please, things, times = choice(1), choice(3), choice(2)
    piece = whole(hum(0.05))
    shapes = [[please, things], [please, things, times], [things, choice(1), things]]
    patterns = [Pattern(slots, [Saying(None, [piece])]) for slots in shapes]
    return Rules(tiny_network(), [(each, piece) for each in choice(3).fillers], patterns, most_doubt=100_000)


def sentences(rules):
    """Each sentence's fillers, by its pattern and its number, whose lowest digit is the first slot's."""
    return {
        (number, sentence): fillers[::-1]
        for number, pattern in enumerate(rules.all_patterns)
        for sentence, fillers in enumerate(itertools.product(*(slot.fillers for slot in pattern.slots[::-1])))
    }


def make_decoder(rules):
    return Decoder(opened(pack(rules, None)), DIMENSIONS, DELAY, 200, Kernels())


def frames_of(vectors, speech=255, level=LOUD):
    """A row for each frame: its vector, how much it is speech, and its level."""
    return np.c_[np.rint(unit(vectors) * UNIT), np.tile([speech, level], (len(vectors), 1))].astype(np.int16)


def spoken(fillers, random, blur=0.03):
    states = np.concatenate([each.chains[random.integers(len(each.chains))].states for each in fillers])
    vectors = np.repeat(states, random.integers(2, 4, len(states)), axis=0)
    return frames_of(vectors + random.normal(0, blur, vectors.shape))


def other_sound(count, random, speech=255, level=LOUD):
    return frames_of(random.normal(size=(count, DIMENSIONS)), speech, level)


def hear(decoder, *stretches):
    """Returns the frames, with a pause on each side, and the weight that each was given."""
    pause = other_sound(5, np.random.default_rng(0), 0, QUIET)
    frames = np.concatenate([pause, *stretches, pause])
    decoder.reset()
    weights = []
    for frame, level in zip(frames, np.roll(frames[:, -1], -DELAY), strict=True):
        decoder.push(frame, int(level))
        weights.append(decoder.search[search.WEIGHT])
    return frames, np.array(weights)


def verdict(decoder, *stretches):
    hear(decoder, *stretches)
    return decoder.verdict()


def least_cost(chains, frames, weights, settings):
    """Plain Viterbi through one way of saying one sentence."""
    states = np.rint(np.concatenate([chain.states for chain in chains]) * UNIT).astype(int)
    loud = np.concatenate([chain.loud for chain in chains])
    before, inside, after = 0, np.full(len(states), np.inf), np.inf
    for vector, weight in zip(frames[:, :DIMENSIONS], weights, strict=True):
        costs = np.maximum((UNIT**2 - states @ vector) // 64, 0) * weight // 256
        unheard = max(64 - weight, 0) * settings[search.UNHEARD_COST] // 64
        waiting = weight * settings[search.SILENCE_COST] // 256
        inside = np.minimum(inside, np.r_[before if weight else np.inf, inside[:-1]] + unheard * loud) + costs
        before, after = before + waiting, min(after + waiting, inside[-1])
    return after


def exhaustive_search(rules, frames, weights, settings):
    return {
        name: min(
            least_cost(chains, frames, weights, settings)
            for chains in itertools.product(*(each.chains for each in fillers))
        )
        for name, fillers in sentences(rules).items()
    }


@pytest.mark.parametrize("seed", range(6))
def test_with_no_pruning_the_best_sentence_and_its_margin_are_an_exhaustive_searchs(seed, monkeypatch):
    margins = []
    monkeypatch.setattr(decoder_module, "doubt", lambda settings, cost, expected, misfit, m, *_: margins.append(m))
    rules, random = make_rules(seed), np.random.default_rng(seed)
    decoder = make_decoder(rules)
    decoder.search[search.BEAM] = 1 << 20
    choices = list(sentences(rules).values())
    for blur in (0.05, 0.3, 0.6, 3):
        speech = spoken(choices[random.integers(len(choices))], random, blur)
        speech[5:, DIMENSIONS] = random.choice([0, 40, 150, 255, 255], len(speech) - 5)
        costs = exhaustive_search(rules, *hear(decoder, speech), decoder.search)
        decoder.verdict()
        best, second = sorted(costs.values())[:2]
        assert costs[decoder.pattern, decoder.sentence] == best
        assert margins.pop() == second - best


@pytest.mark.parametrize("survivors", [None, 12])
def test_every_sentence_is_found_within_the_beam(survivors):
    rules, random = make_rules(0), np.random.default_rng(0)
    decoder = make_decoder(rules)
    if survivors:
        decoder.search[search.SURVIVORS] = survivors
    for name, fillers in sentences(rules).items():
        assert verdict(decoder, spoken(fillers, random)) == TRANSLATED
        assert (decoder.pattern, decoder.sentence) == name


@pytest.mark.parametrize("room", range(6, 12))
def test_a_full_buffer_drops_new_cells_and_never_writes_over_a_survivor(room):
    """Every other state of one chain is live, so each would add a cell."""
    random = np.random.default_rng(0)
    decoder = make_decoder(Rules(tiny_network(), [(filler(random, states=20), whole(hum(0.05)))], []))
    nodes, tokens = decoder.search[search.NODES], np.frombuffer(decoder._tokens, np.uint32).reshape(-1, search.TOKEN)
    decoder.reset()
    survivors = [2, 4, 6, 8, 10]
    tokens[nodes : nodes + 5, search.KEY] = survivors
    decoder.search[search.LIVE], decoder.search[search.CAPACITY] = nodes + 5, nodes + room
    decoder.push(other_sound(1, random, speech=0)[0], QUIET)
    keys = tokens[nodes : decoder.search[search.LIVE], search.KEY].tolist()
    assert keys == sorted(survivors + [key + 1 for key in survivors[: room - 6]])


def test_a_press_leaves_nothing_behind_for_the_next():
    rules, random = make_rules(0), np.random.default_rng(0)
    speech = spoken(sentences(rules)[2, 4], random)
    fresh, used = make_decoder(rules), make_decoder(rules)
    verdict(used, other_sound(91, random, level=220))
    assert verdict(used, speech) == verdict(fresh, speech) == TRANSLATED
    assert (used.pattern, used.sentence, used.doubt) == (fresh.pattern, fresh.sentence, fresh.doubt)


@pytest.fixture
def setting():
    """A decoder, and the three words of a sentence that it knows."""
    rules, random = make_rules(1), np.random.default_rng(1)
    decoder = make_decoder(rules)
    words = [spoken([each], random) for each in sentences(rules)[3, 5]]
    assert verdict(decoder, *words) == TRANSLATED
    return decoder, words, random


def refused_only_by(limit, lifted, decoder, *stretches):
    """Whether the speech is refused, and would be translated but for that one setting."""
    refused = verdict(decoder, *stretches) == UNKNOWN
    decoder.search[limit] = lifted
    return refused and verdict(decoder, *stretches) == TRANSLATED


@pytest.mark.parametrize("place", [0, 3])
def test_a_word_before_or_after_a_sentence_is_stray_speech(setting, place):
    decoder, words, random = setting
    decoder.search[refusal.MOST_MISFIT] = 100_000
    words.insert(place, other_sound(10, random))
    assert refused_only_by(refusal.MOST_STRAY, 100_000, decoder, *words)


@pytest.mark.parametrize("place", [1, 2])
def test_a_word_inside_a_sentence_is_a_misfit(setting, place):
    decoder, words, random = setting
    words.insert(place, other_sound(6, random))
    assert refused_only_by(refusal.MOST_MISFIT, 100_000, decoder, *words)


@pytest.mark.parametrize("place", range(3))
def test_a_sentence_with_a_word_changed_or_missing_is_refused(setting, place):
    decoder, words, random = setting
    assert verdict(decoder, *words[:place], other_sound(10, random), *words[place + 1 :]) == UNKNOWN
    assert verdict(decoder, *words[:place], *words[place + 1 :]) == UNKNOWN


def test_two_fillers_that_sound_alike_leave_no_margin():
    rules, random = make_rules(1), np.random.default_rng(1)
    things = rules.patterns[0].slots[1].fillers
    things[2] = Filler([Sound(unit(chain.states + 0.02), chain.loud) for chain in things[0].chains])
    assert refused_only_by(refusal.LEAST_MARGIN, 0, make_decoder(rules), spoken(sentences(rules)[1, 0], random))


def test_doubt_refuses_from_one_above_the_dictionarys_limit(setting):
    decoder, words, random = setting
    blurred = frames_of(
        np.concatenate(words)[:, :DIMENSIONS] + random.normal(0, 22, (sum(map(len, words)), DIMENSIONS))
    )
    decoder.search[refusal.MOST_MISFIT] = 100_000
    clear = decoder.doubt
    verdict(decoder, blurred)
    assert decoder.doubt > max(clear, 0)
    decoder.search[refusal.MOST_DOUBT] = decoder.doubt - 1
    assert refused_only_by(refusal.MOST_DOUBT, decoder.doubt, decoder, blurred)


def test_noise_and_faint_voices_around_a_sentence_are_let_be(setting):
    decoder, words, random = setting
    for around in (other_sound(30, random, speech=0), other_sound(30, random, level=QUIET + 5)):
        assert verdict(decoder, around, *words, around) == TRANSLATED


def test_silence_is_told_from_unknown_speech(setting):
    decoder, _, random = setting
    assert verdict(decoder) == SILENCE
    assert verdict(decoder, other_sound(50, random, speech=0)) == SILENCE
    assert verdict(decoder, other_sound(2, random)) == SILENCE
    assert verdict(decoder, other_sound(30, random)) == UNKNOWN


def test_speech_too_short_for_any_rule_is_unknown():
    random = np.random.default_rng(0)
    long = filler(random, states=40)
    decoder = make_decoder(Rules(tiny_network(), [(long, whole(hum(0.05)))], [], most_doubt=100_000))
    assert verdict(decoder, frames_of(long.chains[0].states[:20])) == UNKNOWN
    assert verdict(decoder, frames_of(long.chains[0].states)) == TRANSLATED


def test_a_poor_filler_is_the_worst_part_however_long_and_good_the_rest():
    random = np.random.default_rng(0)
    before, word, after = filler(random, states=30), filler(random, states=5), filler(random, states=30)
    pattern = Pattern([FillerClass([each]) for each in (before, word, after)], [Saying(None, [whole(hum(0.05))])])
    decoder = make_decoder(Rules(tiny_network(), [], [pattern]))

    def cost_and_part(blur):
        verdict(decoder, spoken([before], random), spoken([word], random, blur), spoken([after], random))
        return decoder.signs[0], decoder.signs[-1]

    poor_cost, poor_part = cost_and_part(0.3)
    good_cost, good_part = cost_and_part(0.03)
    assert good_part < 1.5 * good_cost + 5
    assert poor_part - good_part > 5 * (poor_cost - good_cost) > 0
