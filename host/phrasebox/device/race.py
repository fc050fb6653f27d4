"""Whether a board's ulab beats its own kernels."""

from mpremote.transport_serial import SerialTransport

from phrasebox.device.repl import BoardFailed, ask, guest_source

_FIND_ULAB = "try:\n    import ulab\nexcept ImportError:\n    ulab = None"
_LEAST_GAIN = 1.25  # ulab allocates, and collecting takes longer once a dictionary is loaded


def has_ulab(repl: SerialTransport) -> bool:
    return bool(ask(repl, "ulab is not None", _FIND_ULAB))


def ulab_wins(repl: SerialTransport, own: str | None, with_ulab: str) -> bool:
    """Both sets must be installed. An ulab that fails, or gives other integers, loses."""
    own_micros, own_sums = ask(repl, f"run({own!r})", guest_source("race"))
    try:
        micros, sums = ask(repl, f"run({with_ulab!r})")
    except BoardFailed:
        return False
    return bool(sums == own_sums and micros * _LEAST_GAIN < own_micros)
