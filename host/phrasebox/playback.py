"""Playing speech on this computer, through whichever of the usual players it has."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from phrasebox.errors import PhraseboxError

_PLAYERS = (["afplay"], ["pw-play"], ["paplay"], ["aplay", "-q"], ["ffplay", "-nodisp", "-autoexit", "-v", "error"])


def play(wav: bytes) -> None:
    """Returns when the speech has ended."""
    if sys.platform == "win32":
        import winsound

        winsound.PlaySound(wav, winsound.SND_MEMORY)
        return
    cause = f"none of {', '.join(player[0] for player in _PLAYERS)} is installed"
    with tempfile.TemporaryDirectory(prefix="phrasebox-") as folder:
        path = Path(folder, "speech.wav")
        path.write_bytes(wav)
        for player in _PLAYERS:
            if shutil.which(player[0]):
                done = subprocess.run([*player, path], stdin=subprocess.DEVNULL, capture_output=True)
                if done.returncode == 0:
                    return
                complaint = done.stderr.decode(errors="replace").strip().rpartition("\n")[2].rstrip(".")
                cause = f"{player[0]} failed ({complaint or 'it gave no reason'})"
    raise PhraseboxError(f"Cannot play the speech: {cause}. Set up a player, or save the speech with -o.")
