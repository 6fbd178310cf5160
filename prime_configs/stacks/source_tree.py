"""A release that is a folder of someone's code, which a worker runs."""

import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from prime_configs.foreign.process import Worker
from prime_configs.releases import Release
from prime_configs.stacks.git import State, ask_for_state

if TYPE_CHECKING:
    from prime_configs.foreign.mirror import Mirrors


class SourceTree(Release):
    """The code at `root`. With a `commit`, that is a copy of one revision, and not a work tree."""

    def __init__(self, name: str, kinds: Sequence[str], root: str, worker: Worker, commit: str | None = None) -> None:
        super().__init__(name, kinds)
        self.root, self.worker, self._commit = root, worker, commit
        self._state: Callable[[], State] | None = None

    @property
    def state(self) -> State:
        """Its commit, and whether it has local changes."""
        return State(self._commit) if self._commit else self._ask_for_state()()

    @property
    def label(self) -> str:
        commit, has_local_changes = self.state
        at = f" at {commit[:9]}" if commit and not self.name.endswith(f"@{commit[:9]}") else ""
        return f"{self}{at}{' with local changes' * has_local_changes}"

    @property
    def details(self) -> dict[str, Any]:
        return {"commit": self.state.commit, "local_changes": self.state.has_local_changes}

    @functools.cached_property
    def mirrors(self) -> "Mirrors":
        from prime_configs.foreign.mirror import Mirrors

        return Mirrors(self.worker)

    def portable(self, value: Any) -> Any:
        root = os.path.join(self.root, "")
        return f"<checkout>/{value[len(root) :]}" if isinstance(value, str) and value.startswith(root) else value

    def prepare(self, kind: str | None) -> None:
        if not self._commit:
            self._ask_for_state()

    def refresh(self) -> bool:
        self._state = None
        return not self.worker.is_outdated

    def close(self) -> None:
        self._state = None
        self.worker.stop()

    def _ask_for_state(self) -> Callable[[], State]:
        self._state = self._state or ask_for_state(self.root)
        return self._state
