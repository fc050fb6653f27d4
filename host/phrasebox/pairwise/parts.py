"""Common and different parts: obvious minima that follow one another, with small fragments repaired."""

import re
from collections.abc import Iterator

import numpy as np

from phrasebox.pairwise.cepstra import STEP_FRAMES
from phrasebox.pairwise.curves import MIDDLE, distance_curves, obvious_minima

COMMON, DIFFERENT = "0", "1"  # a step's mark, as in the paper's Figure 6
NOWHERE = -1
FRAGMENT = 2  # steps; a part no longer than this belongs to its neighbours
_LEAST_MINIMA = 5  # fewer fall in line by chance too often
_DRIFT = 2  # frames that the two utterances may drift apart between minima, and one more for each step

_SMALL_DIFFERENT = re.compile(f"(?<=0)1{{1,{FRAGMENT}}}(?!1)|(?<!1)1{{1,{FRAGMENT}}}(?=0)")
_SMALL_COMMON = re.compile(f"(?<=1)0{{1,{FRAGMENT}}}(?!0)|(?<!0)0{{1,{FRAGMENT}}}(?=1)")

Partners = list[int]  # for each step, the step of the other utterance that sounds the same, or NOWHERE


def _without_lone_ends(series: list[int]) -> list[int]:
    """A lone minimum beyond a gap is as likely chance, and would draw a word's first sound into its neighbour."""
    joined = [step for step in series if step - 1 in series or step + 1 in series]
    return [step for step in series if joined and joined[0] <= step <= joined[-1]]


def sequences(obvious: np.ndarray, nearest: np.ndarray) -> list[list[int]]:
    """The steps of each series of obvious minima that moves through the reference at the pace of speech."""
    frames = nearest.tolist()
    found: list[list[int]] = []
    for step in np.flatnonzero(obvious).tolist():
        for series in found:
            gap = step - series[-1]
            if gap <= FRAGMENT + 1 and abs(frames[step] - frames[series[-1]] - gap * STEP_FRAMES) <= _DRIFT + gap:
                series.append(step)
                break
        else:
            found.append([step])
    return [part for series in found if len(series) >= _LEAST_MINIMA and (part := _without_lone_ends(series))]


def _common_frames(test: np.ndarray, reference: np.ndarray) -> Iterator[np.ndarray]:
    """For each common part, a row of frames of the test and a row of the frames of the reference that they match."""
    curves = distance_curves(test, reference)
    for steps in sequences(obvious_minima(curves.distances), curves.nearest):
        yield np.array([np.array(steps) * STEP_FRAMES + MIDDLE, curves.nearest[steps]])


def _partners(parts: list[np.ndarray], frames: int) -> Partners:
    partners = np.full(frames // STEP_FRAMES, NOWHERE)
    for own, other in parts:
        steps = np.arange(own[0] // STEP_FRAMES, own[-1] // STEP_FRAMES + 1)
        partners[steps] = np.interp(steps * STEP_FRAMES + MIDDLE, own, other) // STEP_FRAMES
    return partners.tolist()


def common_parts(first: np.ndarray, second: np.ndarray) -> tuple[Partners, Partners]:
    """Of two utterances' `windows`. Each is the test in turn, and where parts overlap the longer one holds."""
    parts = [*_common_frames(first, second), *(part[::-1] for part in _common_frames(second, first))]
    parts.sort(key=np.size)
    return _partners(parts, len(first)), _partners([part[::-1] for part in parts], len(second))


def repair(marks: str) -> str:
    """Gives each small fragment the mark of the part beside it."""
    marks = _SMALL_COMMON.sub(lambda fragment: DIFFERENT * len(fragment[0]), marks)
    return _SMALL_DIFFERENT.sub(lambda fragment: COMMON * len(fragment[0]), marks)


def spans(text: str, mark: str) -> list[tuple[int, int]]:
    """The first and end steps of each run of a mark."""
    return [run.span() for run in re.finditer(f"{re.escape(mark)}+", text)]
