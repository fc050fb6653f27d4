"""Installs a wheel, then the last commit by its git URL, with no extras, and uses each outside the checkout."""

import subprocess
import sys
import tempfile
import venv
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
SHIPPED = {
    "host/phrasebox": "phrasebox",
    "shared/phrasecore": "phrasecore",
    "boards": "phrasebox/boards",
    "firmware": "phrasebox/firmware",
}
# Many libraries are imported only by the command that needs them, so the demo alone would miss a lacking one.
IMPORT_EVERYTHING = """
import importlib, pkgutil, phrasebox, mpy_cross, rattler
for module in pkgutil.walk_packages(phrasebox.__path__, "phrasebox."):
    if ".guest." not in module.name:
        importlib.import_module(module.name)
"""


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, stdout=subprocess.PIPE, text=True, check=True).stdout


def require(holds, fault):
    if not holds:
        sys.exit(fault)


def check_files(site):
    for source, home in SHIPPED.items():
        committed = run("git", "ls-tree", "-r", "--name-only", "HEAD", cwd=CHECKOUT / source).splitlines()
        missing = [name for name in committed if not (site / home / name).is_file()]
        require(committed and not missing, f"{source} is not all installed: {missing}")
    [record] = site.glob("phrasebox-*.dist-info/RECORD")
    folders = {line.partition("/")[0] for line in record.read_text().splitlines()}
    extra = folders - {"..", "phrasebox", "phrasecore", record.parent.name}
    require(not extra, f"These should not be installed: {extra}")
    require((record.parent / "licenses" / "LICENSE").is_file(), "The licence is not installed.")


def check_use(programs, folder):
    folder.mkdir()
    run(programs / "python", "-c", IMPORT_EVERYTHING, cwd=folder)
    print(run(programs / "phrasebox", "demo", "demo", cwd=folder), flush=True)
    said = [path.name for path in folder.glob("demo/*-english.wav")]
    require(said == ["new-english.wav"], f"The demo should translate only the new sentence, but wrote {said}.")
    translate = ["translate", "demo/hotel.pbd", "demo/new-japanese.wav", "-o", "again.wav", "--engine", "firmware"]
    run(programs / "phrasebox", *translate, cwd=folder)
    same = (folder / "again.wav").read_bytes() == (folder / "demo" / said[0]).read_bytes()
    require(same, "The installed firmware engine does not say what the demo said.")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "build", "--quiet", "--outdir", scratch, CHECKOUT, cwd=scratch)
        venv.create(scratch / "venv", with_pip=True)
        programs = scratch / "venv" / "bin"
        [site] = scratch.glob("venv/lib/*/site-packages")
        [wheel] = scratch.glob("*.whl")
        for kind, source in {"wheel": wheel, "git": f"git+{CHECKOUT.as_uri()}"}.items():
            print(f"Installing {source}", flush=True)
            run(programs / "pip", "install", "--quiet", source, cwd=scratch)
            check_files(site)
            check_use(programs, scratch / kind)
            run(programs / "pip", "uninstall", "--quiet", "--yes", "phrasebox", cwd=scratch)


if __name__ == "__main__":
    main()
