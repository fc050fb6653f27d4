"""Raspberry Pi Pico."""

TITLE = "Raspberry Pi Pico"
CHIP = "RP2040"
ARCHITECTURE = "armv6m"
KERNELS = "thumb1"
ENCODER = "small"  # its RAM cannot hold the large one
HERTZ = 125_000_000
HEAP = 228 * 1024
FILE_SYSTEM = 1408 * 1024
PIO = True
TIMER = -1

FREE_PINS = set(range(29)) - {23, 24, 25}
WS_FOLLOWS_SCK = True
PINS = {
    "button": 14,
    "second_button": 15,
    "led": 13,
    "mic_sck": 16,
    "mic_ws": 17,
    "mic_sd": 18,
    "amp_bclk": 10,
    "amp_lrc": 11,
    "amp_din": 12,
}
