"""Reading a shell script without running it."""

import random
import shutil
import subprocess

import pytest

from prime_configs.loading.shell.commands import commands_in
from prime_configs.loading.shell.tokens import UNKNOWN, ShellSyntaxError


def arguments(text):
    """Those of the one command `go`, with ? for what only the shell knows."""
    (command,) = [command for command in commands_in(text) if command.words[0].text == "go"]
    return [word.text.replace(UNKNOWN, "?") for word in command.words[1:]]


KNOWN = {
    "quotes": ("""go 'a b' "c d" e\\ f '' g"h"'i'""", ["a b", "c d", "e f", "", "ghi"]),
    "escapes in double quotes": (r'go "\$a \"b\" \n"', [r'$a "b" \n']),
    "continued lines": ("go a \\\n  b\\\nc", ["a", "bc"]),
    "comments": ("# go x\ngo a#b # c", ["a#b"]),
    "redirections": ("go a 2>&1 b </dev/null", ["a", "b"]),
    "pipes and lists": ("true && go a | cat; true", ["a"]),
    "assignments": ('A=1 B="$A 2"\nexport C=${B}3\ngo $C "$C"', ["1", "23", "1 23"]),
    "the last assignment": ("A=1\nA=2\nA+=3\ngo $A", ["23"]),
    "an assignment for one command": ("A=1\nA=2 true\ngo $A", ["1"]),
    "an empty variable": ('A=\ngo $A "$A"', [""]),
    "arrays": ('A=(a "b c" # note\n d)\nA+=(e)\nB=()\ngo "${A[@]}" "${B[@]}" $A', ["a", "b c", "d", "e", "a"]),
    "defaults": ('A=1\ngo ${A:-2} "${NOT_SET:-b c}" ${NOT_SET:-"d e"}', ["1", "b c", "d e"]),
    "a default that is kept": (': "${NOT_SET:=4}"\ngo $NOT_SET', ["4"]),
    "inside a substitution": ('A=1\nB=$(C=2; echo "$(true)"; go $A $C >&3)', ["1", "2"]),
    "inside backticks": ("A=1\nB=`go $A >&3`", ["1"]),
    "after a substitution that assigns": ("A=1\nB=$(A=2)\ngo $A", ["1"]),
    "after arithmetic that only reads": ("A=1\n((A == 1 && A >= 0))\ngo $A", ["1"]),
    "inside the branch that assigns": ("A=1\nif true; then A=2; go $A; fi", ["2"]),
    "in the other branch": ("A=1\nif false; then A=2; else go $A; fi", ["1"]),
    "case patterns": ("case go in\n x) true;;\n go|y) go a;;\nesac", ["a"]),
    "here-documents": ("A=1\n: <<EOF <<-'END'\ngo ' x\nEOF\n\tgo \" y\n\tEND\ngo $A", ["1"]),
    "functions": ("A=1\nf() {\n local B=2; go $A $B\n}\nf", ["1", "2"]),
    "arithmetic": ("for ((i = 0; i < 1; i++)); do go a; done", ["a"]),
}


@pytest.mark.parametrize(("text", "words"), KNOWN.values(), ids=KNOWN)
def test_words_are_those_of_bash(text, words):
    assert arguments(text) == words
    if bash := shutil.which("bash"):
        script = 'exec 3>&1\ngo() { printf "%s\\0" "$@"; }\n' + text
        assert subprocess.run([bash, "-c", script], capture_output=True, text=True).stdout.split("\0")[:-1] == words


UNKNOWABLE = {
    "the environment and arguments": ('go $HOME/x "$1" "$@"', ["?/x", "?", "?"]),
    "substitutions": ('go $(echo ")" $(x)) `x` $((1 + (2))) <(x)', ["?"] * 4),
    "string operations": ("A=a.b\ngo ${A%.*} ${#A}", ["?", "?"]),
    "after a branch": ("A=1\nif x; then A=2; fi\ngo $A", ["?"]),
    "after a case": ("A=1\ncase $1 in a) A=2;; esac\ngo $A", ["?"]),
    "after a condition": ("A=1\nx &&\n A=2\ngo $A", ["?"]),
    "an array that may have grown": ('A=(a)\nx || A+=(b)\ngo "${A[@]}"', ["a", "?"]),
    "a loop's variable": ("A=1\nfor A in 2 3; do go $A; done", ["?"]),
    "after arithmetic": ('A=1 B=1 C=1 D=1\n((A--))\nlet B=B+1 "++C"\n: $((D *= 2))\ngo $A $B $C $D', ["?"] * 4),
    "what is read": ("A=1\nread -r A\ngo $A", ["?"]),
    "in a function that runs later": ("A=1\nfunction f { go $A; }\nA=2\nf", ["?"]),
    "a value that doubles without end": ("A=ab\n" + "A=$A$A\n" * 40 + "A=${A:0:1}\ngo $A", ["?"]),
}


@pytest.mark.parametrize(("text", "words"), UNKNOWABLE.values(), ids=UNKNOWABLE)
def test_what_only_the_shell_knows_is_marked(text, words):
    assert arguments(text) == words


@pytest.mark.parametrize("runner", ["srun bash -c '\n{}'", 'sbatch --wrap="\n{}"', "sbatch <<EOF\n{}\nEOF"])
def test_a_script_for_another_shell_keeps_its_places(runner):
    text = "export A=1\n" + runner.format("go --key $A")
    (command,) = [command for command in commands_in(text) if command.words[0].text == "go"]
    assert [word.offset for word in command.words] == [text.index("go "), text.index("--key"), text.index("1")]


def test_cd_is_followed():
    folders = [command.folder for command in commands_in("cd a\n(cd b; x)\ny\ncd $DIR\nz")]
    assert folders == [".", "./a", "./a/b", "./a", "./a", None]


def test_any_text_is_read_or_refused():
    pieces = [
        *" \n;&|()<>{}'\"`\\$#=a",
        "${",
        "$(",
        "<<",
        "((",
        "case",
        " in ",
        "esac",
        "if ",
        "fi",
        "cd ",
        "bash ",
        "PWD",
    ]
    generator, outcomes = random.Random(0), set()
    for _ in range(3000):
        try:
            outcomes.add(bool(commands_in("".join(generator.choices(pieces, k=generator.randrange(14))))))
        except ShellSyntaxError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}
