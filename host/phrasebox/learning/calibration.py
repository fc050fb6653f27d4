from phrasebox.learning.rules import Thresholds


def calibrate(takes, chains, vectors):
    return Thresholds(2000, 120, 200, 110, 0, 26, 500, 100, 1000, 256 - 25)
