"""Migrates the layers of a launch so that they mean together what their migrated merge means."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from prime_configs.checking.inputs.kind import Detection, detect_kind
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, starts_with, with_value
from prime_configs.core.tables import plain
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.locate import in_reading_order, locate
from prime_configs.loading.stack import Stack
from prime_configs.migrations import report
from prime_configs.migrations.defaults import changed_defaults, keep_defaults
from prime_configs.migrations.options import Migration, Options
from prime_configs.migrations.overlay import Overlay, merge_of, merged, resolved_values
from prime_configs.migrations.texts import file_text, flags_text
from prime_configs.releases import KINDS, RELEASES
from prime_configs.releases.history.draft import Draft, WrittenFor, same
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import VERSIONS, Revision
from prime_configs.releases.history.trained_model import policy_key
from prime_configs.releases.history.versions import apply_steps
from prime_configs.releases.history.written_for import infer_source

_SAY_IF_OVERLAY = (
    "if it is one, make its first line # prime-configs: base FILE, or give both: @ BASE @ OVERLAY; "
    "if it is whole, pass --no-partial"
)
_SAY_IF_OVERLAY_IN_PYTHON = "if it is one, pass its bases, or partial=True; if it is whole, pass partial=False"


class _Outcome(NamedTuple):
    """What became of one file, or of the flags."""

    migration: Migration
    table: dict[str, Any]
    """Its new keys, from the top of the config."""
    below: tuple[Document | None, ...] = ()
    """The files that it was fitted to."""


class Migrator:
    """Migrates launches. A file that several share is migrated for the first, and the later ones are fitted to it.

    Nothing above a launch's last file can be fitted, so that file has to suit each launch as it is.
    """

    def __init__(self) -> None:
        self._outcomes: dict[Document, _Outcome] = {}

    def migrate(self, layers: Sequence[Layer], options: Options) -> list[Migration]:
        """Migrate a launch: a result for each file, weakest first, then one for any flags. Raises ConfigError."""
        launch = _Launch(layers, options)
        groups = [[layer] for layer in layers if layer.document] + [[layer for layer in layers if not layer.document]]
        outcomes: list[_Outcome] = []
        for group in filter(None, groups):
            document, below = group[0].document, tuple(layer.document for layer in launch.stack.layers)
            launch.stack.add(*group)
            if (outcome := self._outcomes.get(document) if document else None) is None:
                outcome = launch.migrate_top(group, outcomes)._replace(below=below)
            elif below and below != outcome.below and group[-1] is layers[-1]:
                outcome = launch.proven_again(group, outcomes, outcome)
            if document:
                self._outcomes[document] = outcome
            outcomes.append(outcome)
        return [outcome.migration for outcome in outcomes]


class _Launch:
    """The layers of one launch, which are added to `stack` and migrated from the bottom up."""

    def __init__(self, layers: Sequence[Layer], options: Options) -> None:
        self._layers, self._options = layers, options
        whole, target = merge_of(layers), options.target
        name = next((layer.document.file or "" for layer in layers if layer.document and not layer.at), "")
        self._detection = Detection(options.kind) if options.kind else _detect_kind(whole, name, target)
        self._kind = self._detection.kind
        self.stack = Stack(target.schema(self._kind))
        self._source = WrittenFor(options.source, options.source) if options.source else self._infer(whole)

    def migrate_top(self, own: list[Layer], lower: list[_Outcome]) -> _Outcome:
        """Migrate the layers `own`, which were added last. `lower` is what became of those below."""
        options, document = self._options, own[0].document
        first, is_last = len(self.stack.layers) - len(own), own[-1] is self._layers[-1]
        draft = self._draft(self._kind, first, partial=bool(options.partial))
        is_whole = not draft.partial and (is_last or _looks_whole(draft))
        manual = list(keep_defaults(draft, options.allow_keys)) if options.keep_defaults and is_whole else []
        defaults = list(changed_defaults(draft, options.allow_keys)) if is_whole else []
        manual += report.open_points(draft, options.allow_keys, partial=not is_whole)
        presumption: list[Finding] = []
        if options.partial is None and len(self._layers) == 1 and not manual:
            if options.presumes_whole or _looks_whole(draft):
                presumption = self._taken_as_whole(draft)
            else:
                draft, manual = self._as_overlay_too(draft)
        if doubt := self._doubt_about_kind(draft, first):
            unchanged = Migration(document.text if document else "", self._kind, (), self._located([doubt]), ())
            return _Outcome(unchanged, merge_of(own))

        overlay = Overlay(draft, first, merged(*(outcome.table for outcome in lower)), options.allow_keys)
        if not manual and not any(outcome.migration.manual for outcome in lower):
            manual += overlay.unproven()
        text, obstacles = _text_of(own, overlay.table, draft)
        changes = [*report.changes(draft, overlay.table), *overlay.notes, *report.unknown_base(draft)]
        migration = Migration(
            text,
            self._kind,
            changes=(*self._located(changes, lower), *self._located(presumption)),
            manual=self._located([*manual, *obstacles], lower),
            defaults=self._located(defaults, lower),
            written_for=self._source.oldest.name,
        )
        return _Outcome(migration, overlay.table)

    def proven_again(self, own: list[Layer], lower: list[_Outcome], earlier: _Outcome) -> _Outcome:
        """`earlier`, which is what became of a file in another launch, with an error if it does not suit this one."""
        needed = self.migrate_top(own, lower)
        manual = needed.migration.manual
        if not (manual or same(needed.table, earlier.table)):
            draft = self._draft(self._kind, 0, partial=bool(self._options.partial))
            tables = (merged(*(outcome.table for outcome in (*lower, top))) for top in (needed, earlier))
            wanted, got = (resolved_values(draft, table, self._options.allow_keys) for table in tables)
            if wanted is None or not same(wanted, got):
                files = listed((str(layer.document.file) for layer in self._layers[:-1] if layer.document), "and")
                message = f"this file needs other values on {files} than in the other launch that it is part of"
                hint = "migrate it on these bases alone, and give the other launch a file of its own"
                manual = self._located([Finding("error", "manual", message, next(leaves(own[0].value))[0], hint)])
        return earlier._replace(migration=replace(earlier.migration, manual=earlier.migration.manual or manual))

    def _infer(self, table: dict[str, Any]) -> WrittenFor:
        return infer_source(table, self._kind, self._options.target)

    def _draft(self, kind: str, first: int, *, partial: bool) -> Draft:
        layers, on_newer_base = list(self.stack.layers), False
        if first:
            base, own = self._infer(merge_of(layers[:first])).oldest, self._infer(merge_of(layers[first:])).newest
            on_newer_base = VERSIONS.index(base.name) > VERSIONS.index(own.name)
        target, source = self._options.target, self._source
        draft = Draft(
            self.stack.merged, kind, target, source=source, partial=partial, layers=layers, on_newer_base=on_newer_base
        )
        return apply_steps(draft)

    def _taken_as_whole(self, whole: Draft) -> list[Finding]:
        overlay = self._draft(self._kind, 0, partial=True)
        if same(whole.table, overlay.table):
            return []
        message = "this is taken to be a whole config; an overlay is migrated differently"
        hint = _SAY_IF_OVERLAY_IN_PYTHON if self._options.presumes_whole else _SAY_IF_OVERLAY
        return [Finding("note", "unchecked", message, _first_difference(whole, overlay), hint)]

    def _as_overlay_too(self, whole: Draft) -> tuple[Draft, list[Finding]]:
        """A draft that is right whether or not the file is an overlay, or else the question which it is."""
        overlay, allowed = self._draft(self._kind, 0, partial=True), self._options.allow_keys
        if not overlay.questions:
            if same(whole.table, overlay.table):
                return whole, []
            if same(*(resolved_values(whole, draft.table, allowed) for draft in (whole, overlay))):
                return overlay, []
        message = (
            f"this file may be an overlay, as it lacks {_what_is_lacking(whole)}; an overlay is migrated differently"
        )
        return overlay, [Finding("error", "manual", message, _first_difference(whole, overlay), _SAY_IF_OVERLAY)]

    def _doubt_about_kind(self, draft: Draft, first: int) -> Finding | None:
        """The error that asks for `--kind`, if a guess would decide the changes or leave the file empty."""
        among = self._detection.guessed_among
        drafts = (draft if kind == self._kind else self._draft(kind, first, partial=True) for kind in among)
        if any(other.changes or other.questions for other in drafts):
            message = f"the keys fit {listed(among, 'and')} alike, and the kind decides what becomes of them"
        elif not self._options.kind and len(self._layers) == 1 and draft.original and not draft.table:
            message = f"as a config of the kind {self._kind}, this file would be left empty"
        else:
            return None
        return Finding("error", "manual", message, (), "name the kind with --kind")

    def _located(self, findings: Iterable[Finding], lower: Sequence[_Outcome] = ()) -> tuple[Diagnostic, ...]:
        """The findings with their lines, and without what was said about a lower layer already."""
        stack, top = self.stack, self.stack.layers[-1]
        earlier = (outcome.migration for outcome in lower)
        said = {(item.code, item.message) for old in earlier for item in (*old.changes, *old.manual, *old.defaults)}
        diagnostics = []
        for finding in findings:
            is_own = finding.code != "changed-default" and bool(finding.path) and top.holds(finding.path)
            if is_own or (finding.code, finding.message) not in said:
                diagnostics.append(locate(finding, stack))
        return in_reading_order(diagnostics, stack)


def _detect_kind(table: dict[str, Any], file_name: str, target: Revision) -> Detection:
    """The kind of an old table. One that only the target has counts if the target takes the keys as they are."""
    own = detect_kind(table, file_name, [target.release]) if target.version is None else None
    if own and own.kind not in KINDS and resolve_table(target.schema(own.kind), plain(table), verdict_only=True).ok:
        return own
    return detect_kind(table, file_name, dict.fromkeys([*RELEASES.values(), target.release]))


def _text_of(own: list[Layer], table: dict[str, Any], draft: Draft) -> tuple[str, list[Finding]]:
    """The new text, or the old one and what is in the way. For flags that need no change, it is empty."""
    document, at = own[0].document, own[0].at
    if document is None:
        return "" if same(table, merge_of(own)) else flags_text(table), []
    inner = lookup(table, at)
    if inner is ABSENT or not same(table, with_value({}, at, inner)):
        outside = [shown_key(path) for path, _ in leaves(table) if not starts_with(path, at)] or [shown_key(at)]
        problem = f"this file is the section {shown_key(at)}, and the migration needs {listed(outside, 'and')}"
        hint = "move its keys into the main file, and migrate again"
    elif document.language != "toml" and not same(inner, document.data):
        problem, hint = "only a TOML file can be rewritten", "make the changes by hand"
    elif (text := file_text(document, at, inner, draft)) is None:
        problem, hint = (
            "the changes cannot be made safely in this text",
            "make them by hand; this is a bug in prime-configs",
        )
    else:
        return text, []
    return document.text, [
        Finding("error", "manual", problem, next((at + path for path, _ in leaves(document.data)), at), hint)
    ]


def _first_difference(whole: Draft, overlay: Draft) -> KeyPath:
    """A written key that is migrated differently in the two."""
    causes = [question.cause for question in overlay.questions.values()]
    for one, other in ((overlay, whole), (whole, overlay)):
        differing = (path for path, value in leaves(one.table) if not same(value, lookup(other.table, path)))
        causes += [DraftKey(one, path).written_at for path in differing]
    return next(filter(None, causes), ())


def _what_is_lacking(draft: Draft) -> str | None:
    """What a config that is launched by itself would name."""
    top = DraftKey(draft)
    orchestrator = top["orchestrator"] if draft.kind == "rl" else top
    # Up to 0.6 there was a default training env, so a file with every other part may still be whole.
    has_envs = orchestrator["train"].envs() or (orchestrator["eval"].envs() and top["inference"].is_table)
    if draft.kind in ("rl", "orchestrator") and not has_envs:
        return "training envs"
    if draft.kind == "sft" and not top["data"].exists:
        return "data"
    has_model = policy_key(orchestrator) or top["vllm.model"].exists or draft.kind == "env-server"
    return None if has_model else "a model's name"


def _looks_whole(draft: Draft) -> bool:
    return _what_is_lacking(draft) is None and (draft.kind != "rl" or "trainer" in draft.table)
