# What the firmware reads of a file in boards/, which `phrasebox install` puts on the board under this name.
HERTZ: int
PIO: bool
TIMER: int
FREE_PINS: set[int]
PINS: dict[str, int]
