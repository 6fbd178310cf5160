"""Defaults that changed: a file that leaves such a key out still validates, and runs differently."""

import functools
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

from prime_configs.core.paths import ABSENT, same
from prime_configs.core.tables import NONE
from prime_configs.releases.history.draft import Draft
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Milestone, Revision
from prime_configs.releases.history.scopes import Scope


@dataclass(frozen=True, eq=False)
class ChangedDefault:
    scope: Scope
    key: str
    """If it has moved since: its spellings, newest first and parted by spaces."""
    before: str
    after: str
    since: str | Milestone
    _: KW_ONLY
    keep: Any = ABSENT
    """The value that restores the old run, if one does. A function of the section gives values by key."""
    when: Callable[[DraftKey], bool] | None = None
    """Whether the key matters in this section. It always does by default."""
    even_if_written: bool = False
    """What changed is the meaning of a value, so `when` alone decides."""
    until: Milestone | None = None
    """What removed the key, or changed its default again."""

    @functools.cached_property
    def milestone(self) -> Milestone:
        if isinstance(self.since, Milestone):
            return self.since
        sign = None if self.keep is ABSENT or callable(self.keep) else self._has_other_default
        return Milestone(self.since, sign, can_be_undone=True)

    @property
    def story(self) -> str:
        return f"{self.before} -> {self.after} (since {self.milestone.date})".replace("`", "")

    def lies_between(self, source: Revision, target: Revision) -> bool:
        is_outdated = self.until is not None and target.reached(self.until)
        return target.shows(self.milestone) and not source.reached(self.milestone) and not is_outdated

    def relied_on(self, draft: Draft) -> list[DraftKey]:
        """The keys of a migrated draft for which the change makes a difference."""
        keys = (section[self._spelling(draft.target)] for section in self._sections(draft))
        return list(filter(self._is_relied_on, keys))

    def old_values(self, draft: Draft) -> list[tuple[DraftKey, Any]]:
        """What has to be written into a migrated draft so that it runs as before. Empty if nothing does that."""
        if self.keep is ABSENT:
            return []
        found, spelling = [], self._spelling(draft.target)
        for section in self._sections(draft):
            if self._is_relied_on(section[spelling]):
                values = self.keep(section) if callable(self.keep) else {spelling: self.keep}
                found += [(section[key], value) for key, value in values.items() if not section[key].exists]
        return found

    def _is_relied_on(self, key: DraftKey) -> bool:
        return self.even_if_written or not key.exists

    def _sections(self, draft: Draft) -> list[DraftKey]:
        return [section for section in DraftKey(draft).sections(self.scope) if self.when is None or self.when(section)]

    def _spelling(self, revision: Revision) -> str:
        newest, *older = self.key.split()
        return next((key for key in older if revision.declared(self.scope, key)), newest)

    def _has_other_default(self, revision: Revision) -> bool:
        defaults = [key.default() for key in revision.declared(self.scope, self._spelling(revision))]
        return not all(same(NONE if value is None else value, self.keep) for value in defaults)
