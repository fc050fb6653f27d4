"""Where fetched tools and compiled kernels are kept. It is the user's own, so a read-only install has it too."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    return Path(os.environ.get("PHRASEBOX_CACHE") or platformdirs.user_cache_path("phrasebox")).absolute()
