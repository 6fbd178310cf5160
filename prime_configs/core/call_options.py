"""The options of `model_validate` and its siblings."""

from typing import Any, Literal, NamedTuple


class CallOptions(NamedTuple):
    """None leaves an option to each class's `model_config`."""

    mode: Literal["python", "json", "string"] = "python"
    """Outside Python, a strict key takes text for a date, a path or an enum, as there is no other way to write one."""
    strict: bool | None = None
    extra: str | None = None
    by_alias: bool | None = None
    by_name: bool | None = None

    def keywords(self, context: Any) -> dict[str, Any]:
        """Those that are set, as pydantic's validators take them."""
        if self == FROM_LAYERS:
            return {}
        options = self._asdict() | {"mode": None, "context": context}
        return {name: value for name, value in options.items() if value is not None}


FROM_PYTHON = CallOptions()
FROM_LAYERS = CallOptions("json", by_alias=True, by_name=True)
"""Files and flags may use a key's name or its alias, whatever the class says, since a saved config has either."""
