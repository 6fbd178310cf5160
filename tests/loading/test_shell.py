"""Reading a shell script without running it."""

import random
import shutil
import subprocess

import pytest

from prime_configs.loading.shell.commands import commands_in
from prime_configs.loading.shell.tokens import UNKNOWN, ShellSyntaxError


def arguments(text):
    """Those of the one command `go`, with ? for what only the shell knows."""
    (command,) = [command for command in commands_in(text) if command.words and command.words[0].text == "go"]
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
    "arithmetic on known values": (
        "A=7\ngo $((A * 2 + 1)) $(($A / -2)) $((-A % 4)) $((2 ** 3))",
        ["15", "-3", "-3", "8"],
    ),
    "arithmetic that assigns": ("A=1 B=1\n((A += 2))\nlet B=B*A+1\ngo $A $B", ["3", "4"]),
    "an alternative value": ('A=1 B= C=()\ngo ${A:+-n $A} ${B:+-m} ${C[@]+"${C[@]}"}', ["-n", "1"]),
    "a tilde that stays": ("go '~/a' a.b=~/a ~a.b \"${NOT_SET:-~/a}\"", ["~/a", "a.b=~/a", "~a.b", "~/a"]),
    "a comment in backticks": ("go a `# why` b", ["a", "b"]),
    "eval": ("A='go \"a b\"'\neval $A c", ["a b", "c"]),
    "the branch of the defaults": (
        'if [ "${M:-a}" = b ]; then A=1; elif [ -z "$M" ]; then A=2; else A=3; fi\ngo $A',
        ["2"],
    ),
    "the case of the defaults": ("case ${M:-ab} in b) A=1;; c|a*) A=2;; *) A=3;; esac\ngo $A", ["2"]),
    "lists of tests": ("N=2\n[ $N -gt 1 ] && { [[ $N == 3 ]] || ((N < 3)); } && A=1 || A=2\ngo $A", ["1"]),
    "a default after an empty one": ("A=${A:-}\nB=${A:-2}\ngo $B", ["2"]),
    "no arguments": ('A=1\nwhile [ $# -gt 0 ]; do A=$1; shift; done\nfor B in "$@"; do A=$B; done\ngo $A', ["1"]),
    "a probe that fails": ("A=${A:-$(test -d /none/such && echo npu || echo gpu)}\ngo $A", ["gpu"]),
    "the one branch that goes on": ("A=1\nif test -d /; then A=2; else exit 1; fi\ngo $A", ["2"]),
}


@pytest.mark.parametrize(("text", "words"), KNOWN.values(), ids=KNOWN)
def test_words_are_those_of_bash(text, words):
    assert arguments(text) == words
    if bash := shutil.which("bash"):
        script = 'exec 3>&1\ngo() { printf "%s\\0" "$@"; }\n' + text
        assert subprocess.run([bash, "-c", script], capture_output=True, text=True).stdout.split("\0")[:-1] == words


UNKNOWABLE = {
    "the environment and arguments": ('go $HOME/x "$1" "$@"', ["?/x", "?", "?"]),
    "substitutions": ('go $(echo ")" $(x)) `x` $((1 + (A))) <(x)', ["?"] * 4),
    "string operations": ("A=a.b\ngo ${A%.*} ${#A}", ["?", "?"]),
    "after a branch": ("A=1\nif x; then A=2; fi\ngo $A", ["?"]),
    "after a case": ("A=1\ncase $(x) in a) A=2;; esac\ngo $A", ["?"]),
    "after a condition": ("A=1\nx &&\n A=2\ngo $A", ["?"]),
    "an array that may have grown": ('A=(a)\nx || A+=(b)\ngo "${A[@]}"', ["a", "?"]),
    "a loop's variable": ("A=1\nfor A in 2 3; do go $A; done", ["?"]),
    "after arithmetic": ('A=1 B=1 C=1\n((A--))\nlet B=B+X "++C"\ngo $A $B $C', ["?"] * 3),
    "arithmetic that fails or overflows": ("go $((1 / 0)) $((9 ** 99)) $((010)) $((1.5)) $((-2 ** 2))", ["?"] * 5),
    "a declared integer": ("declare -i A=2*3\ngo $A", ["?"]),
    "the home folder": ("A=${A:-~/a} B=~\ngo $A $B ~/c d=~/d", ["?/a", "?", "?/c", "d=?/d"]),
    "a test of what is always set": ('A=1\n[ -n "$HOME" ] && A=2\ngo $A', ["?"]),
    "an empty default": ('A=${A:-}\ngo "$A" "${1:-}"', ["?", "?"]),
    "what a guard asks for": ('A= B=1\nif [ -z "$A" ] || [ -z "$B" ]; then exit; fi\ngo "$A" $B', ["?", "1"]),
    "a guard through a function": ('die() { exit 1; }\nA=\n[ -n "$A" ] || die\ngo "$A"', ["?"]),
    "past a guard on the arguments": ("if [ $# -lt 1 ]; then exit; else A=2; fi\ngo $1 $A ${2:-3}", ["?", "2", "3"]),
    "what a branch that does not run tests": ('A= B=1\nif [ -n "$A" ]; then go "$A" $B; fi', ["?", "1"]),
    "an empty value before source": ('A= B=1\nsource x.sh\ngo "$A" $B', ["?", "1"]),
    "an empty value that an argument would fill": ('A=\nwhile getopts a: O; do A=$OPTARG; done\ngo "$A"', ["?"]),
    "what a variable from outside would add": ('A=(a)\n[ -n "$X" ] && A+=(b)\ngo "${A[@]}"', ["a", "?"]),
    "text that may have grown": ('A="a b"\nx && A="$A c"\ngo $A', ["a", "b", "?"]),
    "after a loop that runs": ("A=0\nwhile [ $A -lt 3 ]; do A=$((A + 1)); done\ngo $A", ["?"]),
    "after a break": ("A=1\nfor B in 1 2; do if x; then A=2; break; fi; done\ngo $A", ["?"]),
    "after a call": ("f() { A=2; }\nA=1\nf\ngo $A", ["?"]),
    "what is read": ("A=1\nread -r A\ngo $A", ["?"]),
    "in a function that runs later": ("A=1\nfunction f { go $A; }\nA=2\nf", ["?"]),
    "a value that doubles without end": ("A=ab\n" + "A=$A$A\n" * 40 + "A=${A:0:1}\ngo $A", ["?"]),
}


@pytest.mark.parametrize(("text", "words"), UNKNOWABLE.values(), ids=UNKNOWABLE)
def test_what_only_the_shell_knows_is_marked(text, words):
    assert arguments(text) == words


def random_script(generator):
    """Assignments and branches that depend on nothing but defaults."""

    def one_of(*texts):
        return generator.choice(texts).replace("V", generator.choice("AB"))

    def value():
        return one_of("1", "'x y'", "$V", '"$V 2"', "${V:-d}", "${NOT_SET:-3}", "$((N * 5 / 2))", "${V:+z}")

    def test():
        return one_of('[ -n "$V" ]', '[ "$V" = 1 ]', "[[ $V != [13]* ]]", "! [ $N -gt 1 ]", "((N == 2))", "false")

    def statement(depth):
        if not depth:
            return one_of(f"V={value()}", f"L+=({value()} k)", "N=$((N + 1))")
        first, second = statement(depth - 1), statement(depth - 1)
        return one_of(
            f"if {test()} || {test()}; then {first}; elif {test()}; then {second}; fi",
            f'case "$V" in 1|3) {first};; *) {second};; esac',
            f"{test()} && {{ {first}; true; }} || {second}",
            f"( {first} ); {second}",
        )

    return f'A=1 B=2 N=1 L=()\n{statement(2)}\n{statement(1)}\ngo "$A" $B $N "${{L[@]}}"'


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
def test_random_scripts_give_the_words_of_bash():
    scripts = [random_script(random.Random(seed)) for seed in range(100)]
    program = 'go() { printf "%s|" "$@"; echo; }\n' + "\n".join(scripts)
    lines = subprocess.run(["bash"], input=program, capture_output=True, text=True).stdout.splitlines()
    for script, line in zip(scripts, lines, strict=True):
        # A last ? says that a variable from outside could add more.
        assert "|".join(arguments(script)).replace(" ?", "").replace("|?", "") + "|" == line, script


@pytest.mark.parametrize("runner", ["srun bash -c '\n{}'", 'sbatch --wrap="\n{}"', "sbatch <<EOF\n{}\nEOF"])
def test_a_script_for_another_shell_keeps_its_places(runner):
    text = "export A=1\n" + runner.format("go --key $A")
    (command,) = [command for command in commands_in(text) if command.words and command.words[0].text == "go"]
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
        *("[[ ", " ]]", "for ", "while ", " do ", "function ", "exit", "xargs ", "eval ", "~", "A", ":-", "else "),
    ]
    generator, outcomes = random.Random(0), set()
    for _ in range(2000):
        try:
            outcomes.add(bool(commands_in("".join(generator.choices(pieces, k=generator.randrange(14))))))
        except ShellSyntaxError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}
