"""Copies the keys at the top of an `rl` config into its trainer, orchestrator and inference sections."""

from collections.abc import Callable, Iterable
from pathlib import PurePath
from typing import Any, NamedTuple

from prime_configs.core.errors.finding import Finding, Mention
from prime_configs.core.errors.formatting import shown, shown_key
from prime_configs.core.paths import KeyPath, as_path
from prime_configs.core.schema.key_lookup import find_targets
from prime_configs.core.schema.section import Section
from prime_configs.core.shorthands import Rewriting
from prime_configs.core.tables import NONE, Table, duplicate

BOTH = ("trainer", "orchestrator")


class Share(NamedTuple):
    source: str
    target: str
    change: Callable[[Any, Table], Any] | None = None
    """Makes the copy from the value and the root table, where it is not the value itself."""
    yields: bool = False
    """A written target is left alone, and is no conflict."""


def same_path(keys: str, parts: Iterable[str], section: str = "") -> list[Share]:
    """Shared keys that are copied to the same path in each of `parts`. `keys` are separated by blanks."""
    prefix = f"{section}." if section else ""
    return [Share(prefix + key, f"{part}.{prefix}{key}") for key in keys.split() for part in parts]


def _run_folder(folder: Any, root: Table) -> Any:
    text = folder.as_posix() if isinstance(folder, PurePath) else folder
    return f"{text}/run_default" if isinstance(text, str) and text != NONE else folder


SHARED_IN_EVERY_RELEASE = (
    *same_path("name vlm", ("trainer", "inference"), "model"),
    *same_path("level json_logging", BOTH, "log"),
    *same_path("output_dir", ("trainer",), "ckpt"),
    *same_path("interval resume_step keep_last keep_interval", BOTH, "ckpt"),
    *same_path("project entity group tags offline", BOTH, "wandb"),
    *same_path("name trust_remote_code chat_template", BOTH, "tokenizer"),
    Share("tokenizer.chat_template", "inference.model.chat_template"),
    Share("trainer.tokenizer.chat_template", "inference.model.chat_template", yields=True),
    *same_path("max_steps", BOTH),
    Share("seq_len", "trainer.model.seq_len"),
    Share("seq_len", "orchestrator.seq_len"),
    Share("output_dir", "trainer.output_dir"),
    Share("output_dir", "orchestrator.output_dir", _run_folder),
)


class SharedKeys:
    """A shorthand that copies top-level keys into the parts. It copies the text "None", but not a JSON null."""

    def __init__(self, *shares: Share, equal_values_agree: bool) -> None:
        self.shares = shares
        self.equal_values_agree = equal_values_agree
        self._paths = [(share, as_path(share.source), as_path(share.target)) for share in shares]

    def __call__(self, root: Table, rewriting: Rewriting) -> None:
        conflicts: dict[KeyPath, list[Mention]] = {}
        for share, source, target in self._paths:
            holder = root.find(source[:-1])
            if holder is None or source[-1] not in holder:
                continue
            value, origin = holder[source[-1]], holder.origin(source[-1])
            if value is None and not share.yields:
                holder.place(source[-1], None, None)
            if value is None or not isinstance(root.get(target[0]), Table):
                continue
            copy = share.change(value, root) if share.change else duplicate(value)
            inside = root.reach(target[:-1], origin)
            if inside is None:
                continue
            if target[-1] not in inside:
                inside.place(target[-1], copy, origin)
                rewriting.copied(target, copy, source, f"it is copied from {share.source}")
                continue
            written = inside.origin(target[-1]) or target
            own, shared = (str(side) if isinstance(side, PurePath) else side for side in (inside[target[-1]], copy))
            if not share.yields and own is not None and not (self.equal_values_agree and own == shared):
                mentions = conflicts.setdefault(source, [Mention(source, shown(value, source))])
                mentions.append(Mention(written, shown(inside[target[-1]], written)))
                rewriting.unsettle(target)
        for mentions in conflicts.values():
            rewriting.report(self._conflict_error(*mentions))

    def refuses_none(self, cls: type[Section], path: KeyPath) -> bool:
        """Whether a part would refuse its copy of "None" at `path`."""
        copies = (find_targets(cls, target) for _, source, target in self._paths if source == path)
        return any(targets and not any(target.shape.nullable for target in targets) for targets in copies)

    def _conflict_error(self, shared: Mention, *own: Mention) -> Finding:
        key, others = shown_key(shared.path), " and ".join(shown_key(mention.path) for mention in own)
        relation = "must agree with" if self.equal_values_agree else "cannot be written beside"
        message = f"{others} {relation} the top-level {key}, which sets it"
        hint = f"delete {others}, or delete {key} and set it in each part"
        return Finding("error", "conflict", message, own[0].path, hint, (*own, shared))


class SwitchesOn:
    """A shorthand: these sections, written at the top, are switched on in the trainer and the orchestrator."""

    def __init__(self, *sections: str, even_if_none: bool) -> None:
        self._sections = sections
        self._even_if_none = even_if_none

    def __call__(self, root: Table, rewriting: Rewriting) -> None:
        for name in self._sections:
            if name in root and root[name] is None:
                root.place(name, None, None)
            if not (isinstance(root.get(name), Table) or (self._even_if_none and root.get(name) is not None)):
                continue
            for part in BOTH:
                if isinstance(root.get(part), Table) and name not in root[part]:
                    root[part].place(name, Table(), root.origin(name))
                    rewriting.copied((part, name), {}, (name,), f"the top-level {name} switches it on")
