"""The translator itself. It runs unchanged on the board and on the host, in integers only."""
