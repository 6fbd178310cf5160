"""Finds the secrets in a text: a command, an address, or a whole TOML, JSON or YAML file, which need not be valid.

A secret is known by the name that it is given, or by its form. Where its end is in doubt, the rest of the line is
taken. Every search is bounded or moves forward, so the time is linear.
"""

import re
from collections.abc import Iterator

from prime_configs.core.errors.secret_names import is_secret

Offsets = tuple[int, int]

_PART = r"""(?:[\w-]+|\\?"[^"\n=:]{0,200}"|'[^'\n=:]{0,200}')"""
_KEY = rf"{_PART}(?:[ \t]*\.[ \t]*{_PART}){{0,64}}"
_HEADER = rf"(?m:^)[ \t]*\[\[?[ \t]*(?P<table>{_KEY})[ \t]*\]\]?(?![ \t]*[,\]}}])"
# A flag's value is the next word of a command, the next string of a list, or the next item in YAML.
_TO_NEXT_WORD = r"""(?:[ \t]|\\{1,2}\r?\n)+|\\?["'],\s*|,\s*(?=[^\]]{1,500}\])|\r?\n[ \t]*- +"""
_SET = r"set(?:env)?(?:-| +(?:-\w{1,3} +)?)"  # As in `setenv NAME VALUE` and `aws configure set NAME VALUE`.
_FLAG = rf"""(?<![\w-])(?:--?|{_SET})(?P<flag>[\w.-]+)(?:{_TO_NEXT_WORD})(?![@=\s]|["']?--)"""
_FALLBACK = r"oc\.env:[ \t]*(?P<variable>\w+)[ \t]*,[ \t]*"
_SIGN = r"(?:(?<=[\"'])\])?(?P<sign>[ \t]*(?:=(?!=)|:(?!//))[ \t]*)"
_ASSIGNMENT = rf"(?:^[ \t]*(?P<words>\w+ \w+)(?=:\s)|(?<![\w.-])(?!oc\.env:)\.?(?P<key>{_KEY})){_SIGN}"
NO_VALUE_OF_A_VARIABLE = r"[-@#]|[\w.-]+=[^=\s]|[A-Z]+_[A-Z\d_]+\b"
"""How a word starts that follows a variable's name without being its value: a flag, a file, a key, another name."""
_VARIABLE = rf"(?<=\s)(?P<bare>[A-Z][A-Z\d_]+)(?:[ \t]|\\\r?\n)+(?![\s\\]|{NO_VALUE_OF_A_VARIABLE})"
_NAMED = rf"(?m){_HEADER}|{_FLAG}|{_FALLBACK}|{_ASSIGNMENT}|{_VARIABLE}"

_STRING = (
    r'''"""((?:[^\\]|\\[\s\S])*?"{0,2})(?:"""(?!")|\\?\Z)|'''
    r"""'''([\s\S]*?'{0,2})(?:'''(?!')|\Z)|"((?:[^"\\\n]|\\.)*)"|'((?:[^'\n]|'')*)'(?!')|\\"(.{0,2000}?)\\\""""
)
_AFTER_A_VALUE = r"""[ \t]*(?:[,\]}#\r\n]|\Z)"""
_AFTER_A_WORD = r"""["']{0,4}(?:[\s,;&|)\]}]|\\[n"]|\Z)"""
_SHELL_WORD = rf"""\$\([^()\n]{{0,200}}\)|(?:[^\s"';&\\]|\\[^n"\r\n]|["'](?!{_AFTER_A_WORD})|[;&](?![\s&]|\w+=|\Z))*"""
_REST_OF_LINE = r"[^\r\n]*"
# Inside brackets, YAML's text may run over several lines, with quotes or without.
_REST_OF_ENTRY = (
    rf"[\s\S]*?(?=,\s*{_PART}[ \t]*(?::[\s\"\d\[{{]|=[^=\r\n])|[ \t]?[\]}}]{_AFTER_A_VALUE}|,\r?$"
    rf"|\r?(?:\Z|\n(?:(?![ \t]+[^\s\]}}#])|[ \t]*{_KEY}[ \t]*(?::\s|=))))"
)
_FOLDED_STRING = r""""((?:[^"\\]|\\[\s\S]){0,10000})"|'((?:[^']|''){0,10000})'(?!')"""
# In prose, as in "answer with one token: yes or no", only a word that no dictionary has is a secret.
_RANDOM_WORD = r"(?:(?:Basic|Token) +)?(?:(?=[^\s\d]{0,200}\d)[^\s\"']{6,}|[^\s\"']{16,})|"
_IN_A_TABLE = (
    rf"(?<![\w.-]){_KEY}(?P<sign>[ \t]*=(?![=\r\n]|\Z)[ \t]*|[ \t]*:(?:[ \t]+|(?=[\r\n])|(?<=\":)))"
    r"|(?P<bracket>[\[\]{}])|(?P<filler># [^\n]*|- )|[^\s,]"
)
_NO_VALUE_ON_THIS_LINE = r"(?:&\w+[ \t]*)?(?:# .*)?\r?\n"
_BROKEN_ENTRY = r"""(?<![\w-])([\w-]+)["']?(?=([^\S\r\n]*[=:>]+\s*|[^\S\r\n]+)[^\s=:>#\]}])"""
_NEAR = 300

_REFERENCE = r"(?:\$\{[\w.:]+,){0,4}(?:\$\{(?![^}]*:-)[\w.:\[\]-]+|(?<=,)(?:null|''))\}{1,5}"
NO_SECRET = rf"|[Tt]rue|[Ff]alse|null|None|\?\?\?|(?:Bearer )?{_REFERENCE}"
"""Values that give nothing away under any name: switches, and references to a value that is kept elsewhere."""
_SHELL_REFERENCE = r"(?:Bearer )?\$(?:[A-Z_]+\d?|\d|\{\w+:(?:-|\?[^}]*)\}|\((?:cat |<)[^()]*\))"

_ADDRESS = r"""://(?:(?!://)[^\s"]){1,2000}"""
_HOST_AND_PORT = r"(?:[\w-]+\.[\w.-]+|localhost|\[[\w:]+\]):\d{1,5}[/?]"
_QUERY_NAMES = r"(?i)key|sig|(?:.*-)?signature|code|jwt|pass|pwd"
_FORMS = (
    r"(?<![\w-])((?:hf|gh[pousr]|pit)_[A-Za-z0-9]{30,}|(?:github_pat_|glpat-|xox[abp]-|wandb_v1_)[\w-]{20,}"
    r"|sk-(?=[a-z-]{0,40}[A-Z\d])[\w-]{20,}|AKIA[A-Z\d]{16})"
    r"|Bearer +(?!\$|tokens?\b)([\w.~+/=-]{6,})"
    r"|wandb login +(?:(?:--|http)\S+ +){0,5}(?![-$])(\w{6,})"
    r"""|echo +(?:-n +)?\\?["']?(?!\$)([^\s"'\\|]+)\\?["']? *\|[^\n;|]{0,200}--(?:password-stdin|with-token)"""
    r"""|(?<![^\s"'=])[\w.-]{1,100}:(?!\$|//)([^\s"']{1,200})@[\w.-]{1,200}:\d{2,5}(?![\w:])"""
    r"""|(?:curl|wget) [^\n;|]{0,200}?(?:-u|--user)[ =]\\?["']?[^\s:]{0,200}:(?!\$)([^\s"']+)"""
    r"""|(?:login [^\n;|]{0,200}?|sshpass )-p +\\?["']?(?!\$)([^\s"']+)"""
    r"|PRIVATE KEY-----([^-]+)"
    r"|(?:hooks\.(?:slack|zapier)\.com/\w+|/api/webhooks|\.office\.com/webhook\w*|/bot/v2/hook)/([\w@/-]+)"
)


def secret_spans(text: str) -> list[Offsets]:
    """The start and end of each secret, without its quotes. They may overlap."""
    if text.isalpha() or len(text) < 6:
        return []
    forms = (match.span(match.lastindex or 0) for match in re.finditer(_FORMS, text))
    has_names = any(map(is_secret, re.findall(r"[\w-]+(?: (?i:key))?", text)))
    found = [*(_Scanner(text).named_values() if has_names else ()), *_in_addresses(text), *forms]
    harmless = rf"(?:{NO_SECRET}|{_SHELL_REFERENCE})(?<=\S)(?: +# .*)?|"
    return [(start, end) for start, end in found if not re.fullmatch(harmless, text[start:end])]


def spans_near_error(text: str, at: int) -> Iterator[Offsets]:
    """What follows a secret's name where the text stops making sense, since its sign may be wrong or missing."""
    start = text.rfind("\n", 0, max(0, text.rfind("\n", 0, at))) + 1
    end = text.find("\n", at) % (len(text) + 1)
    entries = re.compile(_BROKEN_ENTRY).finditer(text, max(start, at - _NEAR), min(end, at + _NEAR))
    for entry in (entry for entry in entries if is_secret(entry[1])):
        value = text[entry.end(2) : end].partition("\n")[0].rstrip()
        if not re.fullmatch(r"[ \t]*(=[ \t]*|:\s*)", entry[2]):  # `secret_spans` has those, with their ends.
            yield entry.end(2), entry.end(2) + len(value)


def _in_addresses(text: str) -> Iterator[Offsets]:
    for match in re.finditer(_ADDRESS, text):
        start, address = match.start() + 3, match[0][3:]
        authority = re.split(r"[/?]", address, maxsplit=1)[0]
        # A password may hold any character, so it runs to the last @. Without one, an @ may belong to the path.
        has_password = ":" in authority and ("@" in authority or not re.match(_HOST_AND_PORT, address))
        user = (address if has_password else authority).rpartition("@")[0]
        if user not in ("", "git"):
            yield start, start + len(user)
        for pair in re.finditer(r"[?&#;]([\w.-]+)=([^&'\\]*)", address):
            if is_secret(pair[1]) or re.fullmatch(_QUERY_NAMES, pair[1]):
                yield start + pair.start(2), start + pair.end(2)


class _Scanner:
    """Each method that yields a value's secrets also moves past that value."""

    def __init__(self, text: str, *, is_comment: bool = False) -> None:
        self._text, self._at, self._is_comment = text, 0, is_comment

    def named_values(self) -> Iterator[Offsets]:
        named = re.compile(_NAMED)
        while match := named.search(self._text, self._at):
            self._at = match.end()
            name = next(filter(None, match.group("table", "flag", "variable", "words", "key", "bare")))
            if not any(is_secret(part.strip("\\\"' \t")) for part in name.split(".")):
                continue
            before = self._before(match.start())
            if not self._is_comment and (comment := re.match(r"[ \t]*#[# \t]*", before)):
                yield from self._comment(match.start() - len(before) + comment.end())
            elif match["table"]:
                yield from self._table(len(self._text), ends_at_header=True)
            elif match["flag"]:
                yield from self._value(_SHELL_WORD)
            elif match["variable"]:
                yield from self._value(r"[^}\r\n]*")
            elif match["bare"]:  # As in --env-vars HF_TOKEN VALUE.
                follows_a_flag = re.search(r"(?:^|\s)--[\w.-]+\s[^;&|#]*$", before)
                yield from self._value(_SHELL_WORD if follows_a_flag else _RANDOM_WORD)
            else:
                yield from self._assigned(match)

    def _comment(self, start: int) -> Iterator[Offsets]:
        """A comment is read alone, so that a bracket or quote in it takes nothing from the lines below."""
        rest = self._match(_REST_OF_LINE)
        self._at = rest.end() if rest else self._at
        yield from (
            (start + a, start + b) for a, b in _Scanner(self._text[start : self._at], is_comment=True).named_values()
        )

    def _assigned(self, match: re.Match[str]) -> Iterator[Offsets]:
        key, sign = match["key"] or match["words"], match["sign"]
        before = self._before(match.start("key" if match["key"] else "words"))
        starts_line = not before.strip(" \t-")
        if sign == ":" and key[-1] not in "\"'" and self._match(r"\S") and ("." in key or self._match(r"\d+\b")):
            return  # A host and its port, or a module and its class.
        if sign == "=" and (key.isupper() or key[0] == "-" or not starts_line):
            yield from self._value(_SHELL_WORD)
        elif starts_line:
            yield from self._entry(sign, len(before), _REST_OF_LINE)
        elif before.rstrip()[-1] in "{,[":
            yield from self._entry(sign, None, _REST_OF_ENTRY)
        elif before[-1] in "\"'":  # As in -H "Authorization: ...".
            yield from self._value(rf"[^\r\n]*?(?=\\?{before[-1]}(?:{_AFTER_A_WORD})|\r?$)")
        else:
            yield from self._value(_REST_OF_LINE if "=" in sign else _RANDOM_WORD)

    def _entry(self, sign: str, column: int | None, unquoted: str) -> Iterator[Offsets]:
        """The value of a key in a file. In YAML, it includes the lines below that are indented beyond `column`."""
        end = self._end_of_block(column) if ":" in sign and column is not None else self._at
        if ":" in sign and self._match(_NO_VALUE_ON_THIS_LINE):
            if end > self._at:
                yield from self._table(end)
                return
            if gap := self._match(r"""\s+(?=["\[{])(?!"[^"\n]*"\s*:)"""):  # JSON may break a line anywhere.
                self._at = gap.end()
        is_table = self._match(r"[\[{]")
        yield from self._value(unquoted)
        if end > self._at and not is_table:
            yield self._at, end
            self._at = end

    def _value(self, unquoted: str) -> Iterator[Offsets]:
        if self._match(r"[\[{]"):
            yield from self._table(len(self._text))
            if self._match(_AFTER_A_WORD):
                return
        string = self._match(f"{_STRING}|{_FOLDED_STRING}" if unquoted == _REST_OF_ENTRY else _STRING)
        after = _AFTER_A_VALUE if unquoted in (_REST_OF_LINE, _REST_OF_ENTRY) else _AFTER_A_WORD
        if string and re.compile(after).match(self._text, string.end()):
            self._at = string.end()
            yield string.span(string.lastindex or 0)
            return
        start, is_broken = self._at, self._match(r"""\\?["'](?![\s,\]}]|\Z)""")
        self._at = string.end() if string else start
        rest = self._match(_REST_OF_LINE if is_broken else f"(?m){unquoted}")
        self._at = rest.end() if rest else self._at
        yield start, start + len(self._text[start : self._at].rstrip())

    def _table(self, end: int, *, ends_at_header: bool = False) -> Iterator[Offsets]:
        """Every value up to `end` or, if a bracket opens here, up to the one that closes it. The keys stay."""
        brackets: list[str] = []
        is_bracketed = not ends_at_header and self._match(r"[\[{]")
        while token := re.compile(_IN_A_TABLE).search(self._text, self._at, end):
            self._at = start = token.start()
            if ends_at_header and token[0] == "[" and not brackets and not (indent := self._before(start)).strip():
                self._at -= len(indent)
                if self._match(_HEADER):
                    return
            if token["bracket"] or token["filler"]:
                self._at = token.end()
                if token[0] in "[{":
                    brackets.append(token[0])
                elif token[0] in "]}":
                    del brackets[-1:]
                if is_bracketed and not brackets:
                    return
                continue
            sign = "" if brackets[-1:] == ["["] else token["sign"] or ""
            self._at = token.end() if sign else start
            if not (sign and self._match(rf"[\[{{]|{_NO_VALUE_ON_THIS_LINE}")):
                column = None if brackets else len(self._before(start))
                yield from self._entry(sign, column, _REST_OF_ENTRY if brackets else _REST_OF_LINE)
                self._at = max(self._at, start + 1)
        self._at = max(self._at, end)

    def _end_of_block(self, column: int) -> int:
        """The end of the lines below this one that belong to a YAML key in `column`; here, if there are none."""
        block = self._match(rf"[^\n]*(?:(?:\n[ \t]*(?:#[^\n]*)?\r?)*?\n {{{column}}}(?:[ \t]+\S|- )[^\n]*)+")
        return block.end() if block else self._at

    def _before(self, at: int) -> str:
        """The line up to `at`; of a long one, only the last stretch."""
        return self._text[max(0, at - 200) : at].rpartition("\n")[2]

    def _match(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self._text, self._at)
