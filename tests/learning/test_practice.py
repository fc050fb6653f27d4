"""Training the encoder, and the limit on doubt that its trials then set."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from phrasebox.learning import vetting
from phrasebox.learning.network import shipped_network
from phrasebox.learning.plastic import PlasticNetwork
from phrasecore import refusal
from phrasecore.features import WIDTH


def test_a_unit_at_its_ceiling_is_not_pushed_further():
    frames = np.random.default_rng(0).normal(0, 30, (2, 40, WIDTH))
    plastic = PlasticNetwork(shipped_network("small"), frames)
    plastic._biases[0][0] = 1e4
    before = plastic._weights[0].copy()
    with ThreadPoolExecutor(1) as helper:
        plastic.descend(np.ones_like(plastic(frames)), 0.01, helper)
    changed = (plastic._weights[0] != before).any(0)
    assert not changed[0] and changed[1:].mean() > 0.9


def signs(doubt):
    """Of a sentence in quiet with no rival, whose worst part brings it to about this doubt."""
    weights = vetting._SETTINGS
    return 0, 0, 0, 900, 54, 0, 48, (doubt + 30 * weights[refusal.MARGIN_WEIGHT]) // weights[refusal.PART_WEIGHT]


def limit(known=(0, 3000), unknown=(9000, 12000), wrong_from=np.inf):
    """For trials whose doubts are spread evenly over these ranges."""
    doubts = np.linspace(*np.transpose([known, unknown]), 300, dtype=int).tolist()
    trials = [vetting._Trial(bool(n % 3), a >= wrong_from, signs(a), signs(b)) for n, (a, b) in enumerate(doubts)]
    return vetting._most_doubt(trials)


def test_easy_trials_do_not_loosen_the_usual_limit():
    assert limit() == vetting._USUAL_DOUBT


def test_the_limit_rises_for_voices_that_all_fit_poorly():
    assert limit(known=(3000, 8000)) == pytest.approx(6000, abs=100)


def test_forgotten_fillers_that_fit_well_tighten_the_limit():
    assert limit(unknown=(2000, 6000)) == pytest.approx(2200, abs=100)


def test_wrong_answers_tighten_the_limit_before_the_first_of_them():
    assert 1000 < limit(known=(0, 4000), wrong_from=3500) < 3000


def test_a_phrasebook_that_fails_every_trial_gets_a_strict_limit():
    assert vetting._most_doubt([vetting._Trial(noisy, True, (), ()) for noisy in (False, True)]) < vetting._USUAL_DOUBT
