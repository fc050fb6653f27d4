"""Draws each board's wiring picture from its board file: `python boards/_wiring.py`."""

from dataclasses import dataclass

from phrasebox.files import write_atomically
from phrasebox.hardware import Board, board_names, load_board


@dataclass(frozen=True)
class Outline:
    """The pins as seen from the side with the chip, top to bottom. A number is a GPIO."""

    left: str
    right: str
    prefix: str
    supply: str
    battery: str
    usb_on_top: bool


PICO = Outline(
    "0 1 GND 2 3 4 5 GND 6 7 8 9 GND 10 11 12 13 GND 14 15",
    "VBUS VSYS GND 3V3_EN 3V3 VREF 28 GND 27 26 RUN 22 GND 21 20 19 18 GND 17 16",
    "GP",
    "VSYS",
    "3 AA cells",
    True,
)
DEVKIT = Outline(
    "3V3 3V3 RST 4 5 6 7 15 16 17 18 8 3 46 9 10 11 12 13 14 5V GND",
    "GND TX RX 1 2 42 41 40 39 38 37 36 35 0 45 48 47 21 20 19 GND GND",
    "",
    "5V",
    "4 AA NiMH cells",
    False,
)
OUTLINES = {"RP2040": PICO, "RP2350": PICO, "ESP32S3": DEVKIT}

ROW, TOP, MIDDLE = 28, 100, 560
EDGE, NEAR, FAR, TAG = 105, 175, 425, 490  # distances from the middle: the board, a part's two sides, its tags
INK, BLUE = "#222", "#1565c0"
RAILS = {"GND": "#222", "3V3": "#e65100", "VSYS": "#c62828", "5V": "#c62828", "speaker": "#6a1b9a"}


class Picture:
    def __init__(self) -> None:
        self.shapes: list[str] = []

    def text(self, x: float, y: float, words: str, colour: str = INK, anchor: str = "middle", size: int = 14) -> None:
        style = f'fill="{colour}" text-anchor="{anchor}" font-size="{size}"'
        self.shapes.append(f'<text x="{x:g}" y="{y + 5:g}" {style}>{words}</text>')

    def box(self, x: float, y: float, width: float, height: float, fill: str, stroke: str = "none") -> None:
        place = f'x="{x - width / 2:g}" y="{y - height / 2:g}" width="{width:g}" height="{height:g}"'
        self.shapes.append(f'<rect {place} rx="5" fill="{fill}" stroke="{stroke}"/>')

    def wire(self, x: float, to_x: float, y: float, colour: str) -> None:
        self.shapes.append(f'<path d="M{x:g} {y:g}H{to_x:g}" stroke="{colour}" stroke-width="3"/>')

    def tag(self, x: float, y: float, rail: str) -> None:
        self.box(x, y, 68, 22, RAILS[rail], "white")
        self.text(x, y, rail, "white")


def wiring_picture(board: Board) -> str:
    outline = OUTLINES[board.chip]
    sides = {-1: outline.left.split(), 1: outline.right.split()}
    bottom = TOP + ROW * (len(sides[1]) - 1)
    places = {name: (side, TOP + ROW * row) for side, names in sides.items() for row, name in enumerate(names)}
    picture = Picture()
    picture.text(MIDDLE, 28, board.title, size=22)
    picture.box(MIDDLE, (TOP + bottom) / 2, 2 * EDGE, bottom - TOP + 44, "#dcedc8", INK)
    usb = TOP - 22 if outline.usb_on_top else bottom + 22
    picture.box(MIDDLE, usb, 56, 30, "#cfd8dc", INK)
    picture.text(MIDDLE, usb, "USB")
    used = set(map(str, board.pins.values()))
    for side, names in sides.items():
        for row, name in enumerate(names):
            x, y = MIDDLE + side * (EDGE - 40), TOP + ROW * row
            picture.box(MIDDLE + side * EDGE, y, 10, 10, "#f9a825", INK)
            if name in RAILS:
                picture.tag(x, y, name)
            else:
                picture.text(x, y, outline.prefix * name.isdecimal() + name, BLUE if name in used else "#888")

    def part(title: str, signals: dict[str, str], others: list[tuple[str, str]]) -> None:
        """`signals` names the part's pin for each wire, and `others` has the rail of each of its other pins."""
        side = places[str(board.pins[next(iter(signals))])][0]
        rows = {pin: places[str(board.pins[wire])][1] for wire, pin in signals.items()}
        first, last = min(rows.values()), max(rows.values())
        inward, outward = ("start", "end")[::side]
        picture.box(MIDDLE + side * (NEAR + FAR) / 2, (first + last) / 2, FAR - NEAR, last - first + 24, "#e3f2fd", INK)
        picture.text(MIDDLE + side * (NEAR + FAR) / 2, (first + last) / 2, title)
        for pin, y in rows.items():
            picture.wire(MIDDLE + side * (EDGE + 5), MIDDLE + side * NEAR, y, BLUE)
            picture.text(MIDDLE + side * (NEAR + 6), y, pin, BLUE, inward)
        for row, (pin, rail) in enumerate(others):
            y = first + row * (last - first) // max(len(others) - 1, 1)
            picture.wire(MIDDLE + side * FAR, MIDDLE + side * TAG, y, RAILS[rail])
            picture.text(MIDDLE + side * (FAR - 6), y, pin, INK, outward)
            picture.tag(MIDDLE + side * TAG, y, rail)

    microphone = {"mic_sck": "SCK", "mic_ws": "WS", "mic_sd": "SD"}
    part("INMP441", microphone, [("VDD", "3V3"), ("GND", "GND"), ("L/R", "GND")])
    amplifier = {"amp_bclk": "BCLK", "amp_lrc": "LRC", "amp_din": "DIN"}
    part("MAX98357A", amplifier, [("VIN", outline.supply), ("GND", "GND"), ("+ and -", "speaker")])
    part("330 Ω, then the LED", {"led": "+"}, [("-", "GND")])
    part("button", {"button": ""}, [("", "GND")])
    part("second button", {"second_button": ""}, [("", "GND")])

    y = bottom + 80
    picture.wire(MIDDLE - 340, MIDDLE + 340, y, INK)
    picture.tag(MIDDLE - 340, y, "GND")
    picture.tag(MIDDLE + 340, y, outline.supply)
    for x, width, title in ((-170, 200, f"-   {outline.battery}   +"), (10, 90, "switch"), (180, 190, "1N5817 diode")):
        picture.box(MIDDLE + x, y, width, 34, "#fff8e1", INK)
        picture.text(MIDDLE + x, y, title)
    picture.box(MIDDLE + 255, y, 10, 34, "#777")
    picture.text(MIDDLE + 255, y + 28, "stripe", "#777")
    notes = "Join tags of the same name. The LED's long leg is +. Leave the amplifier's SD and GAIN unconnected."
    picture.text(MIDDLE, y + 60, notes)
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {2 * MIDDLE} {y + 90}" font-family="sans-serif">'
    return "\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *picture.shapes, "</svg>\n"])


if __name__ == "__main__":
    for each in map(load_board, board_names()):
        if each.chip in OUTLINES:
            write_atomically(each.file.with_suffix(".svg"), wiring_picture(each).encode())
