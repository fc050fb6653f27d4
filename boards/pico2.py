"""Raspberry Pi Pico 2."""

TITLE = "Raspberry Pi Pico 2"
CHIP = "RP2350"
ARCHITECTURE = "armv7emsp"
KERNELS = "thumb2"
ENCODER = "large"
HERTZ = 150_000_000
HEAP = 480 * 1024
FILE_SYSTEM = 3072 * 1024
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
