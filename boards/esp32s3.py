"""ESP32-S3-DevKitC-1 N16R8: 16 MB of flash and 8 MB of PSRAM."""

TITLE = "ESP32-S3 with 16 MB of flash"
CHIP = "ESP32S3"
ARCHITECTURE = "xtensawin"
KERNELS = "unrolled"
ENCODER = "small"  # with no assembler, it would barely keep up with the large one
HERTZ = 240_000_000
HEAP = 4 * 1024 * 1024  # half of the PSRAM, since the heap grows there in pieces
FILE_SYSTEM = 14 * 1024 * 1024
PIO = False
TIMER = 0

# The rest are taken by strapping, USB, the UART, flash, PSRAM or the RGB LED.
FREE_PINS = set(range(4, 19)) | {1, 2, 21, 39, 40, 41, 42, 47}
WS_FOLLOWS_SCK = False
PINS = {
    "button": 1,
    "second_button": 2,
    "led": 21,
    "mic_sck": 4,
    "mic_ws": 5,
    "mic_sd": 6,
    "amp_bclk": 15,
    "amp_lrc": 16,
    "amp_din": 17,
}
