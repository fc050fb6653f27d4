"""Raspberry Pi Pico."""

TITLE = "Raspberry Pi Pico"
HERTZ = 125_000_000
HEAP = 228 * 1024
FILE_SYSTEM = 1408 * 1024
