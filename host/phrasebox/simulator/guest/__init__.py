"""Code that runs beside the firmware, in CPython or in MicroPython, so it imports nothing of the host's."""
