"""Which names hold a secret: of keys, variables, flags, headers and query parameters alike."""

import functools
import re

from prime_configs.core.paths import KeyPath

# Each pattern is searched for in a name that was put in lower case, with _ between its words.
_TELLTALES = ("key", "secret", "pass", "pwd", "_pat", "auth", "credential", "cookie", "token", "webhook")
_ISSUERS = "hf|hub|huggingface|gh|github|gitlab|wandb|slack|openai|anthropic"
# Most keys that end in _key name a column or an entry, as prompt_key does. After one of these, it opens a service.
_KEY_HOLDERS = (
    f"{_ISSUERS}|judge|grader|llm|prime|openrouter|together|fireworks|groq|gemini|google|azure|aws|deepseek|mistral"
    "|tavily|serper|exa|e2b|sandbox|service|admin|master|encryption"
)
_ALWAYS = (
    r"api_?key|(access|secret|private|auth|signing|license|subscription)_?key"
    r"|secret(?!ar)|passw(or)?d|passphrase|authorization|credential|cookie"
)
_ISSUED = rf"(^|_)(({_ISSUERS}|bot|api|access|auth|bearer|refresh|secret)_?token(?!iz)|({_KEY_HOLDERS})_key$)"
_SOME_TOKEN = r"(^|_)(token|auth)$"
_IN_CAPITALS = r"_(key|pass|pwd|pat)$|_key_(?!value)|(^|_)token_"
# What tells one secret from its siblings, as in HF_TOKEN_2.
_ENDING = r"(_?\d|_([a-z]|old|new|alt|backup|prod|dev|staging|test|ro|rw|read|write|value|b64|base64)){1,8}$"

_ABOUT_A_SECRET = (
    r"_(vars?|env|file|path|dir|names?|url|uri|endpoint|ids?|type|mode|method|provider|backend|dispatcher|ref"
    r"|len|length|size|limit|count|budget|ttl|timeout|expiry)$|^(max|min|num|no)_"
)
_VOCABULARY_TOKEN = (
    r"(^|_)(eos|eot|bos|pad|unk|sep|cls|mask|stop|start|begin|end|per|image|video|audio|vision|special"
    r"|first|last|next|new|think|thinking|answer|max|min|num)_token(_|$)"
)


@functools.lru_cache(maxsize=4096)
def is_secret(key: str) -> bool:
    """True for `api_key`, `Authorization` or `HF_TOKEN_2`; false for `api_key_var`, `max_tokens` or `eos_token`."""
    key = key[-200:].strip("-+~ ")
    if not any(map(key.lower().__contains__, _TELLTALES)):
        return False
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\s.-]", "_", key).lower()
    name = re.sub(_ENDING, "", words)
    is_an_issuers_variable = key.isupper() and re.match(f"({_ISSUERS})_", name)
    if re.search(r"webhook(_?(url|uri|endpoint))?$", name):  # Whoever has the address can post to it.
        return True
    if re.search(_ABOUT_A_SECRET, name) or (re.search(_VOCABULARY_TOKEN, name) and not is_an_issuers_variable):
        return False
    if re.search(f"{_ALWAYS}|{_ISSUED}|{_SOME_TOKEN}", name):
        return True
    return key.isupper() and bool(re.search(_IN_CAPITALS, name))


def is_secret_variable(word: str) -> bool:
    """Whether a word is just the name of a secret variable, such as `HF_TOKEN`."""
    return word.isupper() and word.isidentifier() and is_secret(word)


def is_secret_path(path: KeyPath) -> bool:
    """Whether the key, or any section above it, has the name of a secret."""
    return any(isinstance(part, str) and is_secret(part) for part in path)
