import ast

import pytest

from phrasebox.hardware import project_folder
from phrasebox.pace import HELD_FRAMES, pace
from phrasebox.viper_source import constants_of

HERTZ = 100_000_000


@pytest.mark.parametrize(("frames_ms", "in_hand_ms"), [([10, 10, 5], 5), ([30, 30, 30], 50), ([50, 5, 5, 5], 5)])
def test_slow_frames_delay_the_answer_until_they_are_caught_up(frames_ms, in_hand_ms):
    frames_ms = [*frames_ms, *[1] * HELD_FRAMES]
    cycles = [ms * HERTZ / 1000 for ms in frames_ms]
    figures = pace("translated", cycles, 2 * HERTZ / 1000, HERTZ, 0)
    assert (figures.latency_ms, figures.worst_frame_ms) == (in_hand_ms + HELD_FRAMES + 2, max(frames_ms))
    assert figures.mcycles_per_s == pytest.approx(100 * sum(frames_ms) / len(frames_ms) / 20, abs=0.1)


def test_as_many_frames_are_held_as_in_the_firmware():
    source = (project_folder("firmware") / "handheld" / "microphone.py").read_text()
    assert constants_of(ast.parse(source))["CLICK_FRAMES"] == HELD_FRAMES
