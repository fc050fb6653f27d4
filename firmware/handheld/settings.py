"""The board's defaults, with the user's changes on top."""

import json

import board

FILE = "phrasebox.json"


class Settings:
    def __init__(self) -> None:
        self.pins: dict[str, int] = board.PINS
        self.volume = 100

    def load(self) -> None:
        """A file with a mistake in it raises, and leaves the defaults."""
        try:
            with open(FILE) as file:
                changes = json.load(file)
        except OSError:
            return
        except ValueError:
            raise ValueError(FILE + " is not JSON") from None
        volume = changes.get("volume", self.volume)
        if not isinstance(volume, int) or not 0 <= volume <= 100:
            raise ValueError(FILE + " has a volume outside 0 to 100")
        pins = dict(self.pins)
        for name, number in changes.get("pins", {}).items():
            if name not in pins or number not in board.FREE_PINS:
                raise ValueError(FILE + " has a wrong pin: " + name)
            pins[name] = number
        self.pins, self.volume = pins, volume
