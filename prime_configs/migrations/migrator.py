"""Migrates the layers of a launch so that they mean together what their migrated merge means."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from prime_configs.checking.inputs.kind import Detection, detect_kind
from prime_configs.core.engine.resolve import resolve_table
from prime_configs.core.errors.diagnostic import Diagnostic
from prime_configs.core.errors.finding import Finding
from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.core.paths import ABSENT, KeyPath, leaves, lookup, same, starts_with, with_value
from prime_configs.core.tables import plain
from prime_configs.loading.layers import Document, Layer
from prime_configs.loading.locate import in_reading_order, locate
from prime_configs.loading.markers import is_marked_partial
from prime_configs.loading.stack import Stack
from prime_configs.migrations import report
from prime_configs.migrations.defaults import changed_defaults, keep_defaults
from prime_configs.migrations.options import Migration, Options
from prime_configs.migrations.overlay import Overlay, merge_of, merged, resolved_values
from prime_configs.migrations.shared_overlay import SharedOverlay
from prime_configs.migrations.texts import file_text, flags_text
from prime_configs.migrations.wholeness import looks_whole, what_is_lacking
from prime_configs.releases import KINDS, RELEASES
from prime_configs.releases.history.draft import Draft, WrittenFor
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Revision, number
from prime_configs.releases.history.versions import apply_steps, steps_between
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


class _OnPartialBase(Draft):
    """A base that is migrated as a part keeps its neutral values, so the whole run has to keep them too."""

    def fits_other_bases(self, index: int) -> bool:
        return True


class Migrator:
    """Migrates launches. A file that several share is migrated for the first, and the later ones are fitted to it.

    Nothing above a launch's last file can be fitted, so that file has to suit each launch as it is.
    """

    def __init__(self) -> None:
        self._outcomes: dict[Document, _Outcome] = {}

    def migrate(self, layers: Sequence[Layer], options: Options) -> list[Migration]:
        """Migrate a launch: a result for each file, weakest first, then one for any flags. Raises ConfigError."""
        launch = _Launch(layers, options)
        layers = launch.layers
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
        self._options, self._shared = options, [SharedOverlay.of(top, layers[:i]) for i, top in enumerate(layers)]
        self.layers = [shared.own if shared else layer for shared, layer in zip(self._shared, layers, strict=True)]
        whole, target = merge_of(layers), options.target
        name = next((layer.document.file or "" for layer in layers if layer.document and not layer.at), "")
        self._detection = Detection(options.kind) if options.kind else _detect_kind(whole, name, target)
        self._kind = self._detection.kind
        self.stack = Stack(target.schema(self._kind))
        self._dates = [infer_source(merge_of([layer]), self._kind, target) for layer in layers]

    def migrate_top(self, own: list[Layer], lower: list[_Outcome]) -> _Outcome:
        """Migrate the layers `own`, which were added last. `lower` is what became of those below."""
        options, document = self._options, own[0].document
        first, is_last = len(self.stack.layers) - len(own), own[-1] is self.layers[-1]
        draft = self._top_draft(first)
        is_whole = not draft.partial and (is_last or looks_whole(draft))
        manual = list(keep_defaults(draft, options.allow_keys)) if options.keep_defaults and is_whole else []
        defaults = list(changed_defaults(draft, options.allow_keys)) if is_whole else []
        manual += report.open_points(draft, options.allow_keys, partial=not is_whole)
        caveats: list[Finding] = []
        if options.partial is None and len(self.layers) == 1 and not manual:
            if options.presumes_whole or looks_whole(draft):
                caveats = self._taken_as_whole(draft)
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
        if (shared := self._shared[first]) and not (manual or obstacles):
            alone = plain(self._part([shared.written]).table)
            if not (manual := self._conflicts(shared, overlay.table, alone)):
                text, caveats = shared.recorded(text, overlay.table, alone)
        migration = Migration(
            text,
            self._kind,
            changes=(*self._located(changes, lower), *self._located(caveats)),
            manual=self._located([*manual, *obstacles], lower),
            defaults=self._located(defaults, lower),
            written_for=draft.source.oldest.name,
        )
        return _Outcome(migration, overlay.table)

    def proven_again(self, own: list[Layer], lower: list[_Outcome], earlier: _Outcome) -> _Outcome:
        """`earlier`, which is what became of a file in another launch, with an error if it does not suit this one."""
        needed = self.migrate_top(own, lower)
        manual = needed.migration.manual
        if not (manual or same(needed.table, earlier.table)):
            draft = self._top_draft(len(self.stack.layers) - len(own))
            tables = (merged(*(outcome.table for outcome in (*lower, top))) for top in (needed, earlier))
            wanted, got = (resolved_values(draft, table, self._options.allow_keys) for table in tables)
            if wanted is None or not same(wanted, got):
                files = listed((str(layer.document.file) for layer in self.layers[:-1] if layer.document), "and")
                message = f"this file needs other values on {files} than in the other launch that it is part of"
                hint = "migrate it on these bases alone, and give the other launch a file of its own"
                manual = self._located([Finding("error", "manual", message, next(leaves(own[0].value))[0], hint)])
        return earlier._replace(migration=replace(earlier.migration, manual=earlier.migration.manual or manual))

    def _written_for(self) -> WrittenFor:
        """The versions that the layers so far allow. An overlay that may have been migrated elsewhere has no say."""
        if source := self._options.source:
            return WrittenFor(source, source)
        dates, target = self._dates[: len(self.stack.layers)], self._options.target
        heard = (date for i, date in enumerate(dates) if not self._shared[i] or steps_between(date.newest, target))
        oldest = max((d.oldest for d in heard if not _is_newer([d], dates)), key=_order, default=dates[0].oldest)
        ends = (date.newest for date in self._dates if _order(date.newest) >= _order(oldest))
        return WrittenFor(oldest, min(ends, key=_order))

    def _top_draft(self, first: int) -> Draft:
        """The draft of the layers so far. On a base that is marked partial, an unmarked file may complete the run."""
        options, files = self._options, [layer.document.text for layer in self.stack.layers if layer.document]
        draft = self._draft(self._kind, first, partial=bool(options.partial))
        is_completed = options.may_be_completed and not is_marked_partial(files[-1]) and looks_whole(draft)
        return self._draft(self._kind, first, partial=False) if is_completed else draft

    def _draft(self, kind: str, first: int, *, partial: bool) -> Draft:
        layers, cls = list(self.stack.layers), _OnPartialBase if self._options.partial else Draft
        draft = cls(self.stack.merged, kind, self._options.target, source=self._written_for(), partial=partial)
        draft.layers, draft.on_newer_base = layers, _is_newer(self._dates[:first], self._dates[first : len(layers)])
        return apply_steps(draft)

    def _part(self, layers: Sequence[Layer]) -> Draft:
        """The draft of some layers, on an unknown base."""
        target, source = self._options.target, self._written_for()
        return apply_steps(Draft(merge_of(layers), self._kind, target, source=source, partial=True, layers=layers))

    def _conflicts(self, shared: SharedOverlay, needed: dict[str, Any], alone: dict[str, Any]) -> list[Finding]:
        *below, _ = layers = self.stack.layers
        if not _is_newer([self._dates[len(below)]], self._dates[: len(below)]):
            return shared.conflicts(needed, alone, []) if shared.fitted_elsewhere else []
        # A question that the overlay adds is about an old key whose successor it has, perhaps from another base.
        asked, before = self._part(layers).questions, self._part(below).questions
        return shared.conflicts(needed, alone, [asked[key].cause for key in asked if key not in before])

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
            f"this file may be an overlay, as it lacks {what_is_lacking(whole)}; an overlay is migrated differently"
        )
        return overlay, [Finding("error", "manual", message, _first_difference(whole, overlay), _SAY_IF_OVERLAY)]

    def _doubt_about_kind(self, draft: Draft, first: int) -> Finding | None:
        """The error that asks for `--kind`, if a guess would decide the changes or leave the file empty."""
        among = self._detection.guessed_among
        drafts = (draft if kind == self._kind else self._draft(kind, first, partial=True) for kind in among)
        if any(other.changes or other.questions for other in drafts):
            message = f"the keys fit {listed(among, 'and')} alike, and the kind decides what becomes of them"
        elif not self._options.kind and len(self.layers) == 1 and draft.original and not draft.table:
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


def _order(version: Revision) -> tuple[int, ...]:
    return number(version.name)


def _is_newer(some: Sequence[WrittenFor], others: Sequence[WrittenFor]) -> bool:
    return any(_order(one.oldest) > _order(other.newest) for one in some for other in others)


def _detect_kind(table: dict[str, Any], file_name: str, target: Revision) -> Detection:
    """The kind of an old table. One that only the target has counts if the target takes the keys as they are."""
    own = detect_kind(table, file_name, [target.release]) if target.version is None else None
    if own and own.kind not in KINDS and resolve_table(target.schema(own.kind), plain(table), verdict_only=True).ok:
        return own
    has_every_kind = KINDS.keys() <= set(target.kinds)
    return detect_kind(table, file_name, dict.fromkeys([*RELEASES.values(), *[target.release] * has_every_kind]))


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
