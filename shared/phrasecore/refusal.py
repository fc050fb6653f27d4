"""Whether the best sentence is good enough to say. The weights and limits are the dictionary's settings."""

from micropython import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array

# What each sign adds to the doubt.
COST_WEIGHT = const(8)
EXPECTED_WEIGHT = const(9)
MISFIT_WEIGHT = const(10)
MARGIN_WEIGHT = const(11)
BREVITY_WEIGHT = const(12)
STRAY_WEIGHT = const(13)
# Each of these refuses by itself, however good the other signs.
MOST_DOUBT = const(14)
MOST_MISFIT = const(15)
LEAST_MARGIN = const(16)
MOST_STRAY = const(17)
NOISE_MARGIN = const(18)  # added to the least margin at no clearance
QUIET_WEIGHT = const(19)  # adds to the doubt of a short phrase in quiet, where a true match fits better
PART_WEIGHT = const(20)
NOISE_WEIGHT = const(21)  # an encoder that has practised in noise fits well what it only guesses
OPENING_EXTRA = const(22)  # added to the margin that a press needs if it opened in speech

DECISIVE_MARGIN = const(900)
_OPENING_MARGIN = const(550)  # which a press that opened in speech needs, in place of the least
_SENTENCE = const(48)  # frames of full weight, from which speech counts as a whole sentence
_ABOVE_BACKGROUND = const(19)  # levels
_NOISY = const(28)  # the clearance of speech about 10 dB above noise
_QUIET = const(54)  # the clearance at which noise excuses nothing


def _root(square: int) -> int:
    root = 0
    while (root + 1) * (root + 1) <= square:
        root += 1
    return root


def opening_margin(settings: "array[int]", margin: int, depth: int, clearance: int) -> int:
    """The margin to go by, if the press opened `depth` levels below the peak.

    Speech that was already going on has lost its beginning, and what is left favours the shorter of two words.
    """
    if depth >= clearance - _ABOVE_BACKGROUND:
        return margin
    return min(margin, DECISIVE_MARGIN) * settings[LEAST_MARGIN] // (_OPENING_MARGIN + settings[OPENING_EXTRA])


def doubt(
    settings: "array[int]",
    cost: int,
    expected: int,
    misfit: int,
    margin: int,
    clearance: int,
    stray: int,
    length: int,
    part: int,
) -> int | None:
    """How much speaks against a sentence, or None if one sign rules it out.

    `cost` is for a frame of its path, and `expected` for a frame of the nearest codewords. `clearance` is of the
    speech above the background, and `length` is in frames of full weight. `part` is the mean cost of its worst
    chain. The rest are as `phrasecore.kernels.search` has them.
    """
    noise = _QUIET - clearance
    if (
        misfit * _QUIET > settings[MOST_MISFIT] * (_QUIET + noise)
        or stray * _QUIET > settings[MOST_STRAY] * (_QUIET + noise)
        or margin < settings[LEAST_MARGIN] + settings[NOISE_MARGIN] * noise // _QUIET
    ):
        return None
    # A wrong word raises the mean cost of a short phrase, but shows in a sentence only as a misfit.
    length = min(length, _SENTENCE)
    capped = min(clearance, _QUIET - length * 5 // 12)  # two takes of a sentence differ somewhere, even in quiet
    return (
        settings[COST_WEIGHT] * cost
        - settings[EXPECTED_WEIGHT] * expected
        + settings[MISFIT_WEIGHT] * _root(misfit) * (16 + capped) * length // (16 * _SENTENCE)
        - settings[MARGIN_WEIGHT] * _root(min(margin, DECISIVE_MARGIN))
        + settings[BREVITY_WEIGHT] * (_SENTENCE - length)
        + settings[QUIET_WEIGHT] * max(clearance - _NOISY, 0) * (_SENTENCE - length) // _SENTENCE
        + settings[STRAY_WEIGHT] * stray // 16
        + settings[PART_WEIGHT] * part
        + settings[NOISE_WEIGHT] * noise
    )
