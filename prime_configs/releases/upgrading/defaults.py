"""Defaults that changed: a file that leaves such a key out still validates, and runs differently."""

from collections.abc import Callable
from dataclasses import dataclass

from prime_configs.releases.upgrading.draft import Draft, Spot
from prime_configs.releases.upgrading.scopes import Scope, sections_in


@dataclass(frozen=True)
class ChangedDefault:
    scope: Scope
    key: str
    before: str
    after: str
    since: str
    when: Callable[[Spot], bool] | None = None
    """Whether the key matters in this section. It always does by default."""
    even_if_written: bool = False
    """What changed is the meaning of a value, so `when` alone decides."""
    until: str | None = None
    """The version that removed the key, or changed its default again."""

    def relied_on(self, draft: Draft) -> list[Spot]:
        """The places in a migrated draft where the change makes a difference."""
        sections = [section for section in sections_in(draft, self.scope) if self.when is None or self.when(section)]
        return [section[self.key] for section in sections if self.even_if_written or not section[self.key].exists]
