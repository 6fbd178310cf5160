"""Evaluates the shell's arithmetic and its tests. The answer is None for what is not known, or not followed."""

import ast
import glob
import operator
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise

from prime_configs.loading.shell.tokens import UNKNOWN, Value, text_of

_INTEGERS = re.compile(r"(-?[0-9]{1,18} )+")
_COMPARISONS = {ast.Eq: "-eq", ast.NotEq: "-ne", ast.Lt: "-lt", ast.LtE: "-le", ast.Gt: "-gt", ast.GtE: "-ge"}
_OPERATORS: dict[type[ast.AST], Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a // b if a * b >= 0 else -(-a // b),  # Towards zero.
    ast.Mod: lambda a, b: abs(a) % abs(b) * (-1 if a < 0 else 1),
    ast.Pow: lambda a, b: int(a ** min(b, 64)),
}


def changed_by_arithmetic(expression: str) -> list[str]:
    changes = re.findall(r"\b([A-Za-z_]\w*)\s*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>)?=(?!=))|(?:\+\+|--)(\w+)", expression)
    return [before or after for before, after in changes]


def calculated(expression: str, values: Mapping[str, str]) -> int | None:
    text = " ".join(re.sub(r"\b[A-Za-z_]\w*", lambda name: f"({values.get(name[0], '')})", expression).split())
    if changed_by_arithmetic(expression) or not re.fullmatch(r"[0-9 ()+*/%<>=!-]{1,1000}", text):
        return None
    try:
        return _number(ast.parse(text, mode="eval").body)
    except (SyntaxError, ArithmeticError):
        return None


def _number(node: ast.AST) -> int:
    match node:
        case ast.Constant(int(number)):
            pass
        case ast.UnaryOp(ast.USub(), operand) if not isinstance(operand, ast.BinOp):  # The shell's -2**2 is 4.
            number = -_number(operand)
        case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
            number = _OPERATORS[type(sign)](_number(left), _number(right))
        case ast.Compare(left, [test], [right]):
            number = int(getattr(operator, _COMPARISONS[type(test)][1:])(_number(left), _number(right)))
        case _:
            raise ArithmeticError
    if abs(number) >= 2**63:
        raise OverflowError
    return number


def holds(words: Sequence[Value], *, has_patterns: bool) -> bool | None:
    """Whether the test between `[` and `]` holds when nothing is set from outside. `[[` has patterns."""
    texts = [text_of(word, by_default=True) for word in words]
    for joints, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        cuts = [at for at in range(1, len(texts) - 1) if texts[at] in joints]
        if cuts and "(" not in texts:
            parts = (words[start + 1 : end] for start, end in pairwise([-1, *cuts, len(words)]))
            answers = {holds(part, has_patterns=has_patterns) for part in parts}
            return decisive if decisive in answers else None if None in answers else not decisive
    match texts:
        case [left, "=" | "==" | "!=" as sign, right]:
            literal = (item.is_quoted or not has_patterns for item in words[2] if item.value != UNKNOWN)
            pattern = "".join(glob.escape(item) if flag else item for item, flag in zip(right, literal, strict=False))
            return None if UNKNOWN in left + right else fnmatchcase(left, pattern) != (sign == "!=")
        case [left, sign, right] if sign in _COMPARISONS.values() and _INTEGERS.fullmatch(f"{left} {right} "):
            return bool(getattr(operator, sign[1:])(int(left), int(right)))
        case ["!", _, *_]:
            return None if (opposite := holds(words[1:], has_patterns=has_patterns)) is None else not opposite
        case ["-n" | "-z", text] | [text] if text.strip(UNKNOWN) or not text:
            return bool(text) != (texts == ["-z", text])
    return None
