"""What the engine may ask of any section. `BaseConfig` adds the methods that call the engine."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from pydantic import BaseModel, ConfigDict

from prime_configs.core.errors.fix import Fix
from prime_configs.core.paths import KeyPath

if TYPE_CHECKING:
    from prime_configs.core.relations import Follows
    from prime_configs.core.rules import Rule
    from prime_configs.core.shorthands import Shorthand


class Options(NamedTuple):
    """How a section is read and saved, set as its `__options__`."""

    references: bool = True
    """At the root: resolve `${...}` and `???`, unless the caller says otherwise."""
    open_word: Callable[[str, Sequence[Any]], Any] | None = None
    """At the root: reads a flag's word for a key in an open table, given the declared `Key`s above it.
    By default `3` is a number and `true` a boolean."""
    read_by: str | None = None
    """At the root: the name of another program whose schema this is. A byte-order mark, which it cannot read, gets a
    warning. Files are read as it reads them: a YAML `defaults` key stays, and no value is taken for a misreading or,
    by its type alone, for a secret."""
    reads_none: bool = True
    """The text "None" means None."""
    saves_defaults: bool = True
    """A resolved dump writes every value here and below, not just those that were written."""


class Explanation(NamedTuple):
    """What a root class knows about a key or value that its schema lacks."""

    code: str
    reason: str
    """Follows the key in the message: "was removed in 2.0"."""
    hint: str | None = None
    stands_for: tuple[str | KeyPath, ...] = ()
    """The keys that it was meant to set. Rules that read them are skipped."""
    fix: Fix | None = None
    """Without a `hint`, one is worded from this, to fit the file or flag that has the key."""


class PluginSection(NamedTuple):
    """The class that a plugin puts in the place of a declared one."""

    tables: tuple[str, ...]
    """The names of the keys that may hold it."""
    selector: str
    """The key below those that has to name the plugin."""
    cls: type[Section]


class Section(BaseModel):
    # Where the section stands in its config's record. A slot, because a private attribute would take part in `==`.
    __slots__ = ("__trace__",)

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True, populate_by_name=True)

    # Annotated for type checkers only: pydantic would evaluate the annotations again for every subclass.
    if TYPE_CHECKING:
        __shorthands__: ClassVar[list[Shorthand]]
        __rules__: ClassVar[list[Rule | Follows]]
        __options__: ClassVar[Options]
        __model_validators__: ClassVar[dict[str, str]]
        __cautions__: ClassVar[Any]
        """A function for warnings about the section and all below it. Only the outermost is called, after all rules."""
    else:
        __shorthands__, __rules__, __cautions__ = [], [], None
        __options__ = Options()

    def __unsaved__(self) -> Collection[str]:
        """The keys that even a resolved dump leaves out, since writing them would change the run."""
        return ()

    @classmethod
    def __explain_unknown__(cls, path: KeyPath, value: Any) -> Explanation | None:
        """Override on a root class to explain an unknown key, tag or choice, such as one that was renamed."""
        return None

    @classmethod
    def __synonyms__(cls) -> Mapping[str, Sequence[str]]:
        """Override on a root class to lead from other tools' words to keys: `{"learning_rate": ["optim.lr"]}`.

        Each path may be just the end of one. Those that the schema lacks are passed over.
        """
        return {}

    @classmethod
    def __plugin_sections__(cls, plugin_id: str) -> Iterable[PluginSection]:
        """Override on a root class, so that a search for a plugin's id finds the keys that it brings."""
        return ()

    @classmethod
    def __plugins__(cls, table: str, selector: str) -> Mapping[str, type[Section] | None]:
        """Override on a root class, for the ids that the key `selector` takes in a table of this name.

        With each is the class of its own keys, unless `__plugin_sections__` gives that.
        """
        return {}

    @classmethod
    def __fallback_hint__(cls) -> str | None:
        """Override on a root class to give the hint for an unknown key that resembles no known one."""
        return None
