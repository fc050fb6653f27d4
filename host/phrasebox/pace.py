"""The figures that say whether a board keeps up, from the time that each frame takes."""

from dataclasses import dataclass

from phrasecore.features import HOP, RATE

FRAME_SECONDS = HOP / RATE
HELD_FRAMES = 4  # the firmware keeps the newest back, in case the click of the release is in them


@dataclass(frozen=True)
class Pace:
    status: str
    mcycles_per_s: float  # while listening
    worst_frame_ms: float
    latency_ms: float  # from the button's settling, at the release, to the first sample
    heap_bytes: int


def pace(status: str, frame_cycles: list[float], answer_cycles: float, hertz: int, heap_bytes: int) -> Pace:
    """`answer_cycles` run from the last frame to the first sample."""
    frames = [cycles / hertz for cycles in frame_cycles]
    in_hand = 0.0  # seconds of work when a frame has just arrived
    for seconds in frames[:-HELD_FRAMES]:
        in_hand = max(in_hand - FRAME_SECONDS, 0) + seconds
    in_hand += sum(frames[-HELD_FRAMES:])
    return Pace(
        status=status,
        mcycles_per_s=round(sum(frames) / len(frames) / FRAME_SECONDS * hertz / 1e6, 1),
        worst_frame_ms=round(1000 * max(frames), 1),
        latency_ms=round(1000 * (in_hand + answer_cycles / hertz), 1),
        heap_bytes=heap_bytes,
    )
