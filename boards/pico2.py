"""Raspberry Pi Pico 2."""

TITLE = "Raspberry Pi Pico 2"
HERTZ = 150_000_000
HEAP = 480 * 1024
FILE_SYSTEM = 3072 * 1024
