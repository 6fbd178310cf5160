"""Keeps secrets out of messages and reports."""

import re
from typing import Any

from prime_configs.core.paths import KeyPath

MASK = "***"

_SECRET_WORDS = (
    r"api_?key|(access|secret|private|auth)_key|secret|passw(or)?d|passphrase|authorization|credential|cookie"
)
_NAMES_A_SECRET = r"_(var|env|file|path|dir|name|url|id)$"
_VOCABULARY_TOKEN = r"(^|_)(eos|bos|pad|unk|sep|cls|mask|stop|start|end|per|image|video|special|first|last)_token$"
_ASSIGNMENT = r"""(?P<key>[\w-]+)["']?\s*[=:]\s*"""
_VALUE = r"""\"\"\".*|'''.*|"(?:[^"\\]|\\.)*"?|'[^']*'?|\[[^\]]*\]?|\{[^}]*\}?|[^,}#]*[^,}#\s]"""
_URL_PASSWORD = r"(://[^/\s:@]{0,200}:)[^/\s@]{1,500}@"


def is_secret(key: str) -> bool:
    """True for `api_key`, `Authorization` or `HF_TOKEN`; false for `api_key_var`, `max_tokens` or `eos_token`."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s-]", "_", key[-200:]).lower()
    if re.search(_NAMES_A_SECRET, name) or re.search(_VOCABULARY_TOKEN, name):
        return False
    return bool(re.search(rf"{_SECRET_WORDS}|(^|_)(token|auth)$", name)) or key.endswith("_KEY")


def masked(value: Any, path: KeyPath = ()) -> Any:
    """A copy of plain data, found at `path`, with each secret replaced."""
    if isinstance(value, dict):
        return {key: masked(inner, (*path, key)) for key, inner in value.items()}
    if isinstance(value, list):
        return [masked(item, path) for item in value]
    if value is None or isinstance(value, bool):
        return value
    if any(isinstance(part, str) and is_secret(part) for part in path):
        return MASK
    return _mask_urls(value) if isinstance(value, str) else value


def mask_line(line: str) -> str:
    """A line of TOML, JSON or YAML with each secret value replaced. The line need not be valid."""
    kept, position = [], 0
    for assignment in re.finditer(rf"(?<![\w-]){_ASSIGNMENT}", line):
        if assignment.start() < position or not is_secret(assignment["key"]):
            continue
        if value := re.compile(_VALUE).match(line, assignment.end()):
            kept += [line[position : assignment.end()], f'"{MASK}"']
            position = value.end()
    return _mask_urls("".join([*kept, line[position:]]))


def _mask_urls(text: str) -> str:
    return re.sub(_URL_PASSWORD, rf"\1{MASK}@", text) if "@" in text else text
