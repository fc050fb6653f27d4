"""A file of prompts: whole phrases, patterns such as `take {dose} {when}`, and the word lists for their slots."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path

from phrasebox.corpus.limits import MOST_PAIRS, check_pair_count
from phrasebox.corpus.text import read_text
from phrasebox.errors import PhraseboxError
from phrasebox.files import write_atomically

SHIPPED_LISTS = ("clinic", "hotel")
MOST_SLOTS = 8

_SLOT = re.compile(r"\{([^{}]*)\}")
_COMMA = r"(?<!\d),|,(?!\d)|[\u060c\u3001\uff0c]"  # also Arabic and East Asian, but not a decimal comma
_WORD_LIST = re.compile(r"\{?([^{}:=]+)\}? ?([:=])(.*)")


@dataclass(frozen=True, eq=False)
class WordList:
    name: str
    words: tuple[str, ...]


@dataclass(frozen=True)
class Prompt:
    """A pattern, or with no slots a whole phrase."""

    fixed: tuple[str, ...]  # the text around the slots, so one more than there are slots
    slots: tuple[WordList, ...]

    def text(self, words: Sequence[str]) -> str:
        return "".join(fixed + word for fixed, word in zip(self.fixed, [*words, ""], strict=True))

    def words_in(self, sentence: str) -> tuple[str, ...] | None:
        """The words with which this prompt gives that sentence, if any do."""
        if not sentence.startswith(self.fixed[0]):
            return None
        rest = sentence[len(self.fixed[0]) :]
        if not self.slots:
            return None if rest else ()
        later = Prompt(self.fixed[1:], self.slots[1:])
        for word in filter(rest.startswith, self.slots[0].words):
            if (words := later.words_in(rest[len(word) :])) is not None:
                return word, *words
        return None


def copy_shipped_list(name: str, folder: Path) -> Path:
    """The folder's own copy of a shipped list, which the user may have edited since."""
    path = folder / f"{name}.txt"
    if not path.exists():
        write_atomically(path, (resources.files("phrasebox.recording") / "lists" / path.name).read_bytes())
    return path


def read_prompts(path: Path) -> list[Prompt]:
    tidied = (" ".join(line.split()) for line in read_text(path).splitlines())
    lines = {f"{path}, line {number}": line for number, line in enumerate(tidied, 1) if line and line[0] != "#"}
    word_lists, sentences = _word_lists_and_sentences(lines)
    check_pair_count(len(set(sentences.values())), path)
    if not sentences:
        raise PhraseboxError(f'"{path}" holds no phrases. Write one on each line.')
    return list(dict.fromkeys(_prompt(line, word_lists, origin) for origin, line in sentences.items()))


def _word_lists_and_sentences(lines: dict[str, str]) -> tuple[dict[str, WordList], dict[str, str]]:
    slot_names = {_key(name) for line in lines.values() for name in _SLOT.findall(line)}
    word_lists: dict[str, WordList] = {}
    sentences = {}
    for origin, line in lines.items():
        listed = _WORD_LIST.fullmatch(line)
        # "Warning: hot water" is a phrase, unless some pattern has the slot {warning}.
        if not listed or _SLOT.search(listed[3]) or (listed[2] == ":" and _key(listed[1]) not in slot_names):
            sentences[origin] = line
        elif (name := _key(listed[1])) in word_lists:
            raise PhraseboxError(f'{origin}: there is already a list named "{name}". Join the two or rename one.')
        else:
            word_lists[name] = WordList(name, _words(listed[3], origin))
    return word_lists, sentences


def _key(name: str) -> str:
    return name.strip().casefold()


def _words(text: str, origin: str) -> tuple[str, ...]:
    # Bars or semicolons let the words hold commas, as in "1,5 ml | 2 ml".
    parts = re.split("[|;]" if re.search("[|;]", text) else _COMMA, text)
    words = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
    if not 2 <= len(words) <= MOST_PAIRS:
        raise PhraseboxError(f'{origin}: a list needs 2 to {MOST_PAIRS:,} words. Write it as "name = one, two, three".')
    return words


def _prompt(line: str, word_lists: dict[str, WordList], origin: str) -> Prompt:
    parts = _SLOT.split(line)
    fixed, names = parts[::2], [_key(name) for name in parts[1::2]]
    if re.search("[{}]", "".join(fixed)):
        raise PhraseboxError(f"{origin}: a brace has no partner. Write a slot as {{name}}.")
    if len(names) > MOST_SLOTS:
        raise PhraseboxError(f"{origin}: a pattern may have {MOST_SLOTS} slots at most. Split the sentence.")
    for name in names:
        if name not in word_lists:
            raise PhraseboxError(f'{origin}: there is no list for {{{name}}}. Add a line "{name} = one, two, three".')
    return Prompt(tuple(fixed), tuple(word_lists[name] for name in names))
