"""Explains syntax errors by their likely cause."""

import json
import re
import unicodedata

import tomli

from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.loading.locations import Lines, Span

FENCE_HINT = "this is a Markdown code fence; delete it, and the closing one"

_CURLY_QUOTES = "\u201c\u201d\u2018\u2019\u201e\u00ab\u00bb"
_MOST_ERRORS = 10
_LARGEST_REREAD = 256 * 1024

# Each row: what stands at the error, and the fix.
_FENCE_FIX = (r"```", FENCE_HINT)
_TOML_FIXES = (
    _FENCE_FIX,
    (r"(True|TRUE|yes|Yes|on)\b(?![/.-])", "write true, in lower case"),
    (r"(False|FALSE|no|No|off)\b(?![/.-])", "write false, in lower case"),
    (r"(None|none|null|Null|NULL|nil)\b(?![/.-])", 'TOML has no null: write "None", with the quotes'),
    (r"[-+]?\.\d", "a number needs a digit before its point, as in 0.5"),
    (r",\d", "a number takes a point for decimals and _ between thousands, as in 0.5 or 1_000"),
    (r"//|;", "a comment starts with #"),
    (r":", "TOML writes key = value, not key: value"),
    (r"\r", "lines end in a lone carriage return; save the file with LF or CRLF line ends"),
)
_JSON_FIXES = (
    _FENCE_FIX,
    (r"(True|False)\b", "write true or false, in lower case"),
    (r"None\b", "write null"),
    (r"'", "JSON needs double quotes"),
    (r"//|/\*|#", "JSON has no comments; TOML does"),
    (r",\s*[\]}]|[\]}]", "JSON allows no comma before a closing bracket"),
)


def toml_errors(error: tomli.TOMLDecodeError, file: str | None) -> list[Diagnostic]:
    """The diagnostics for a TOML syntax error. After a bad value on a line of its own, later errors are found too."""
    found = []
    while True:
        text, at = error.doc, error.pos
        line_start = text.rfind("\n", 0, at) + 1
        before = text[line_start:at]
        hint = character_fix(text, at) or _fix(_TOML_FIXES, text, at) or _toml_fix(error.msg, before, text[at:])
        found.append(_diagnostic("TOML", error.msg, text, at, file, hint))

        bad_value = re.fullmatch(r"[\w\s.-]+=\s*", before) and error.msg == "Invalid value"
        is_on_next_line = re.compile(r"(?m)\s*\n\s*[^\s\[#][^=\n]*$").match(text, at)
        if not bad_value or is_on_next_line or len(found) == _MOST_ERRORS or len(text) > _LARGEST_REREAD:
            return found
        _, newline, rest = text[at:].partition("\n")
        try:
            tomli.loads(f"{text[:at]}0{newline}{rest}")
        except tomli.TOMLDecodeError as later:
            error = later
        else:
            return found


def json_error(error: json.JSONDecodeError, file: str | None) -> Diagnostic:
    hint = character_fix(error.doc, error.pos) or _fix(_JSON_FIXES, error.doc, error.pos)
    if not error.doc.strip():
        hint = "the file is empty; an empty config is {}"
    elif error.msg == "Extra data":
        hint = "a file holds one JSON object"
    return _diagnostic("JSON", error.msg.removesuffix(" at"), error.doc, error.pos, file, hint)


def _diagnostic(language: str, reason: str, text: str, at: int, file: str | None, hint: str | None) -> Diagnostic:
    word = re.compile(r"[^\s,\]}]*").match(text, at)
    location = Lines(text, file, error_at=at).location(Span(at, word.end() if word else at))
    message = f"this is not valid {language}: {reason[:1].lower()}{reason[1:200]}"
    return Diagnostic("error", "syntax", message, hint=hint, **location.details())


def _fix(fixes: tuple[tuple[str, str], ...], text: str, at: int) -> str | None:
    return next((fix for pattern, fix in fixes if re.compile(pattern).match(text, at)), None)


def character_fix(text: str, at: int) -> str | None:
    """The hint for a character that a word processor or a web page slips in, such as a curly quote."""
    character = text[at : at + 1]
    line = text[text.rfind("\n", 0, at) + 1 : at]
    if (character and character in _CURLY_QUOTES) or (character in "\r\n" and set(line) & set(_CURLY_QUOTES)):
        return 'these are curly quotes; type straight ones (")'
    if not character.isascii() and not character.isalnum():
        name = unicodedata.name(character, "character").lower()
        return f"this is a {name} (U+{ord(character):04X}); type the plain character, or delete it"
    return None


def _toml_fix(reason: str, before: str, after: str) -> str | None:
    if reason == "Invalid value":
        return "the key needs a value" if after[:1] in "\r\n#" else "text needs quotes"
    if reason.startswith("Cannot overwrite a value"):
        return "this key is already set further up; keep one of the two"
    if reason.startswith("Cannot declare"):
        return "a table is opened once; move these keys up to it, or write [[name]] for each entry of a list"
    if "\\" in before and ("escape" in reason.lower() or "hex" in reason):
        return "a backslash starts an escape; double it, or use 'single quotes'"
    if re.search(r"=\s*[-+]?0$", before) and after[:1].isdigit():
        return "a number cannot start with 0; put quotes around it if it is text"
    if re.search(r"=\s*[-+]?[\d._]+$", before):
        return "this is not a number as TOML writes one; put quotes around it if it is text"
    if reason.startswith(("Unterminated", "Illegal character '\\n'")):
        return "a closing quote is missing"
    return None
