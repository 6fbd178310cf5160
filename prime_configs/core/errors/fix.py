"""A problem's remedy as data, which becomes a hint once the file, flag or command is known."""

from typing import NamedTuple

from prime_configs.core.errors.formatting import shown_key
from prime_configs.core.paths import KeyPath


class Fix(NamedTuple):
    """What would mend a problem. Programs read this; `hint` says the same to people."""

    new_key: KeyPath = ()
    """The key to write in place of the old one."""
    same_value: bool = False
    """The new key takes the old one's value as it is."""
    migrate_to: str | None = None
    """`prime-configs migrate` to this release rewrites the key."""
    other_release: str | None = None
    """This release accepts the key as it stands."""
    needs_base: bool = False
    """The config may be an overlay that was given without its base."""
    needs_checkout: bool = False
    """The config is newer than every built-in release, so only a checkout can judge it."""

    def hint(self, file: str | None = None, new_spelling: str | None = None, option: str = "--release") -> str | None:
        """`file` holds the key, `new_spelling` is the new key as a flag, and `option` names a release."""
        if self.needs_base:
            return "if this is an overlay, make its first line # prime-configs: base BASE, or pass --partial"
        if self.needs_checkout:
            return f"check it against the checkout that you run: {option} PATH"
        remedy = None
        if self.migrate_to and file and file.endswith(".toml"):
            import shlex

            remedy = f"run prime-configs migrate {shlex.quote(file)} --to {self.migrate_to}"
        elif self.new_key:
            new = new_spelling or shown_key(self.new_key)
            remedy = f"write {new} in its place" if self.same_value else f"the key to set now is {new}"
        if self.other_release is None:
            return remedy
        stay = f"if the config is for {self.other_release}, pass {option} {self.other_release}"
        if self.migrate_to == self.other_release:
            return f"{stay}; if it is for an earlier one, prime-configs migrate moves it there"
        return f"{stay}; to move it to {self.migrate_to}, {remedy}" if remedy else stay
