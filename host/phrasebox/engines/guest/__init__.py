"""Code that runs inside MicroPython, so it imports nothing of the host's."""
