"""ESP32-S3 with 16 MB of flash."""

TITLE = "ESP32-S3 with 16 MB of flash"
HERTZ = 240_000_000
HEAP = 240 * 1024
FILE_SYSTEM = 14 * 1024 * 1024
