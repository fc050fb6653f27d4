"""What the training commands ask for alike."""

from pathlib import Path

import click

Folder = click.Path(exists=True, file_okay=False, path_type=Path)
noise_option = click.option("--noise", required=True, type=Folder, help="A folder of recordings with no speech.")
