"""The page as HTML. All text is escaped, and the browser is told to run only our script and to fetch nothing."""

import base64
import hashlib
from pathlib import Path

import jinja2
import msgspec

from phrasebox.corrections import files
from phrasebox.corrections.marks import Mark
from phrasebox.report.model import Page

SIGNATURE = "Phrasebox report"
_TEMPLATES = Path(__file__).with_name("templates")


def render(page: Page, sounds: dict[str, str]) -> bytes:
    """`sounds` has the address of each."""
    marks: dict[str, object] = {}

    def key_of(mark: Mark) -> str:
        """Gathers the marks as the template comes upon them."""
        marks.setdefault(mark.key, msgspec.to_builtins(mark))
        return mark.key

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.globals["key_of"] = key_of
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    html = environment.get_template("page.html").render(
        page=page,
        signature=SIGNATURE,
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        sounds=sounds,
        marks=marks,
        file={"name": files.NAME, "format": files.FORMAT, "version": files.VERSION},
    )
    return html.encode(errors="replace")  # a file name may not be valid Unicode
