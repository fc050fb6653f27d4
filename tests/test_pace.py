import pytest

from phrasebox.pace import FRAME_SECONDS, MICROPHONE_CYCLES, pace

HERTZ = 100_000_000


@pytest.mark.parametrize(("frames_ms", "in_hand_ms"), [([10, 10, 5], 5), ([30, 30, 30], 50), ([50, 5, 5, 5], 5)])
def test_slow_frames_delay_the_answer_until_they_are_caught_up(frames_ms, in_hand_ms):
    cycles = [ms * HERTZ / 1000 - MICROPHONE_CYCLES * FRAME_SECONDS for ms in frames_ms]
    figures = pace("translated", cycles, 2 * HERTZ / 1000, HERTZ, 0)
    assert (figures.latency_ms, figures.worst_frame_ms) == (in_hand_ms + 2, max(frames_ms))
    assert figures.mcycles_per_s == pytest.approx(100 * sum(frames_ms) / len(frames_ms) / 20, abs=0.1)
