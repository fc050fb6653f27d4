"""The unmodified firmware, run against models of the board. docs/simulator.md shows how to use it."""

from phrasebox.simulator.simulator import Simulator

__all__ = ["Simulator"]
