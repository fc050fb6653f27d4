# Phrasebox starts here. `phrasebox install` replaces this file.
import gc
import sys

# Collecting early keeps what lasts at the heap's low end, and the rest in one piece for the dictionary.
gc.threshold(16 * 1024)
sys.path.insert(0, "phrasebox")

from handheld.loop import Handheld  # noqa: E402

Handheld().run()
