"""What a command means for those around it: the files that it may make, and the words that are cut off from it."""

import os
import re
from collections.abc import Mapping
from itertools import pairwise

from prime_configs.loading.shell.commands import Command
from prime_configs.loading.shell.tokens import UNKNOWN, Character
from prime_configs.loading.shell.variables import Word

READERS = (
    r"echo|printf|cat|ls|head|tail|less|more|grep|sed|awk|cut|jq|wc|diff|cmp|stat|file|du|\w+sum|rm|chmod"
    r"|realpath|readlink|dirname|basename|:"
)
FLAG_OR_OVERRIDE = r"--\w|@|[+~]*[\w./@-]+=|~\w"


def may_make(command: Command) -> list[str]:
    """The paths that a command may make. A test counts, as the script then sees to a file that is missing."""
    program, *words = [word.text for word in command.words] or [":"]
    if program in ("cp", "mv", "ln", "rsync", "scp") and words:
        if program in ("cp", "mv", "ln") and "-t" in words[:-1]:
            words.append(words.pop(words.index("-t") + 1))
        paths = [words[-1], *(os.path.join(words[-1], os.path.basename(source)) for source in words[:-1])]
    elif program == "git" and words[:1] in (["add"], ["diff"], ["log"], ["show"], ["status"]):
        paths = []
    else:
        paths = [word.rpartition("=")[2] for before, word in pairwise([program, *words]) if before != "@"]
    return list(map(os.path.normpath, (*paths * (not re.fullmatch(READERS, program)), *command.redirected_to)))


def cut_off_from(command: Command, text: str, first_words: Mapping[int, Word]) -> Word | None:
    """The next command's first word, if it was meant for this one. `first_words` go by where their commands start."""
    gap = re.compile(r"(?:\s|\\\r?\n|#.*\n)*").match(text, command.end)
    assert gap is not None
    if (word := first_words.get(gap.end())) and re.match(FLAG_OR_OVERRIDE, word.text):
        return word
    # The shell takes `epochs=5` for an assignment, so only the layout tells that it was meant as an override.
    first, *later = text[text.rfind("\n", 0, command.start) + 1 : command.end].split("\n")
    column, start = len(gap[0].rpartition("\n")[2]), command.start - text.rfind("\n", 0, command.start) - 1
    is_in_line = bool(later) and gap[0].count("\n") == 1 and column == len(later[-1]) - len(later[-1].lstrip())
    is_continued = re.match(r"[ \t]*\\", gap[0]) or [first, *later][-1].endswith("\\ ")
    is_an_override = re.compile(r"""["']?([a-z]\w*=(?!\$[?!])|\$\{?@)""").match(text, gap.end())
    is_cut = is_an_override and "\n" in gap[0] and (column > start or is_in_line or is_continued)
    return Word([Character(UNKNOWN, gap.end())], gap.end()) if is_cut else None
