import os

import pytest

from phrasebox import PhraseboxError
from phrasebox.device import tools


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """An empty cache, and a PATH with only the shell scripts that the test adds."""
    monkeypatch.setenv("PHRASEBOX_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))

    def add(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return add


def test_a_failed_fetch_is_explained_and_tried_again_and_a_whole_one_is_kept(programs, tmp_path):
    programs("npm", "echo 'the registry is away' >&2; exit 1")
    with pytest.raises(PhraseboxError, match=r"Cannot fetch ulab.*the registry is away\. Check the network"):
        tools.ulab_package()
    programs("npm", f'echo "$@" >> {tmp_path}/calls')
    assert tools.ulab_package() == tools.ulab_package()
    [call] = (tmp_path / "calls").read_text().splitlines()
    assert call.endswith(f"@{tools.ULAB_VERSION}")


def test_node_is_fetched_only_where_it_is_missing(programs, tmp_path, monkeypatch):
    def offline(wanted, folder):
        raise OSError(f"no way to {wanted}")

    monkeypatch.setattr(tools, "_install", offline)
    for needs_node in (tools.node, tools.ulab_package):
        with pytest.raises(PhraseboxError, match=r"^Cannot fetch nodejs.*no way to nodejs.*Install Node\.js"):
            needs_node()
    programs("node", "exit 0")
    assert tools.node() == str(tmp_path / "node")


def test_a_cache_that_cannot_be_made_is_explained(programs, monkeypatch):
    programs("npm", "exit 0")
    monkeypatch.setenv("PHRASEBOX_CACHE", os.path.join(os.devnull, "cache"))
    with pytest.raises(PhraseboxError, match="Set PHRASEBOX_CACHE"):
        tools.ulab_package()


def test_the_user_can_name_their_own_micropython(programs, tmp_path, monkeypatch):
    monkeypatch.setenv("PHRASEBOX_MICROPYTHON", "mine")
    with pytest.raises(PhraseboxError, match="not a program"):
        tools.micropython()
    programs("mine", "exit 0")
    assert tools.micropython() == tmp_path / "mine"


def test_a_compiler_error_names_the_module_and_the_line():
    with pytest.raises(PhraseboxError, match=r'"broken\.py" does not compile for armv6m.*line 2'):
        tools.compile_source("a = 1\nb = = 2\n", "armv6m", "broken.py")
