"""The kernels' real machine code, run in Unicorn: checked against the host, and timed by a model of the core."""
