import pytest

from phrasecore import refusal
from phrasecore.kernels.search import SETTING_COUNT

QUIET = 54
SIGNS = {"cost": 50, "expected": 30, "misfit": 100, "margin": 400, "clearance": 32, "stray": 160, "length": 32}
SIGNS["part"] = 70
LIMITS = {refusal.MOST_MISFIT: 200, refusal.LEAST_MARGIN: 50, refusal.MOST_STRAY: 400}


def doubt(weight=refusal.COST_WEIGHT, **changes):
    settings = [(LIMITS | {weight: 3}).get(index, 0) for index in range(SETTING_COUNT)]
    return refusal.doubt(settings, **SIGNS | changes)


@pytest.mark.parametrize(
    ("weight", "term"),
    [
        (refusal.COST_WEIGHT, 50),
        (refusal.EXPECTED_WEIGHT, -30),
        (refusal.MISFIT_WEIGHT, 10 * 3 * 2 // 3),
        (refusal.MARGIN_WEIGHT, -20),
        (refusal.BREVITY_WEIGHT, 16),
        (refusal.STRAY_WEIGHT, 10),
        (refusal.PART_WEIGHT, 70),
        (refusal.NOISE_WEIGHT, 22),
    ],
)
def test_each_sign_adds_its_documented_term(weight, term):
    assert doubt(weight) == 3 * term


@pytest.mark.parametrize(
    ("sign", "clearance", "last_allowed", "first_refused"),
    [
        ("misfit", QUIET, 200, 201),
        ("misfit", QUIET // 2, 300, 301),
        ("stray", QUIET, 400, 401),
        ("stray", 0, 800, 801),
        ("margin", QUIET, 50, 49),
        ("margin", 0, 50, 49),
    ],
)
def test_one_sign_refuses_by_itself_and_noise_excuses_all_but_a_close_race(
    sign, clearance, last_allowed, first_refused
):
    assert doubt(clearance=clearance, **{sign: last_allowed}) is not None
    assert doubt(clearance=clearance, **{sign: first_refused}) is None


def test_noise_may_call_for_a_wider_margin():
    assert doubt(refusal.NOISE_MARGIN, clearance=QUIET, margin=50) is not None
    assert doubt(refusal.NOISE_MARGIN, clearance=0, margin=53) is not None
    assert doubt(refusal.NOISE_MARGIN, clearance=0, margin=52) is None


def test_having_no_rival_cannot_outweigh_a_bad_fit():
    assert doubt(refusal.MARGIN_WEIGHT, margin=1 << 26) == doubt(refusal.MARGIN_WEIGHT, margin=900) == -90


@pytest.mark.parametrize("weight", [refusal.MISFIT_WEIGHT, refusal.BREVITY_WEIGHT])
def test_length_counts_only_up_to_a_sentence(weight):
    assert doubt(weight, length=700) == doubt(weight, length=48) != doubt(weight, length=47)


@pytest.mark.parametrize(
    ("depth", "clearance", "margin"), [(34, QUIET, 100), (35, QUIET, 500), (20, 27, 500), (5, 27, 100)]
)
def test_a_press_that_opens_well_above_the_background_keeps_a_fifth_of_its_margin(depth, clearance, margin):
    assert (
        refusal.opening_margin({refusal.LEAST_MARGIN: 110, refusal.OPENING_EXTRA: 0}, 500, depth, clearance) == margin
    )


@pytest.mark.parametrize(("least", "extra"), [(70, 0), (110, 0), (70, 200)])
def test_a_press_that_opens_in_speech_needs_its_own_margin_whatever_the_least(least, extra):
    settings = {refusal.LEAST_MARGIN: least, refusal.OPENING_EXTRA: extra}
    short, enough = (refusal.opening_margin(settings, each + extra, 0, QUIET) for each in (549, 550))
    assert short < least <= enough


def test_quiet_makes_a_misfit_count_for_more_in_a_word_but_not_in_a_sentence():
    def gain(length):
        quiet, noisy = (doubt(refusal.MISFIT_WEIGHT, length=length, clearance=each) for each in (QUIET, 34))
        return quiet - noisy

    assert gain(12) > 0 == gain(48)


@pytest.mark.parametrize(("clearance", "length", "added"), [(QUIET, 24, 39), (QUIET, 48, 0), (20, 24, 0)])
def test_only_a_short_phrase_in_quiet_must_fit_better(clearance, length, added):
    assert doubt(refusal.QUIET_WEIGHT, clearance=clearance, length=length) == added
