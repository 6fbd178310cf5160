"""Several files are replaced all or none. `tests/migrations/test_interrupted.py` stops a write at each step."""

import os
import signal
import threading
from pathlib import Path

import pytest

from prime_configs import ConfigError
from prime_configs.loading.saving.together import undo_unfinished_writes, write_together

NAMES = ["a.toml", "b.toml", "c.toml"]
CHANGES = dict.fromkeys(NAMES, (b"old", b"new"))


@pytest.fixture(autouse=True)
def files(write):
    for name in NAMES:
        write(name, "old")


def contents():
    return {name: Path(name).read_text() for name in os.listdir()}


def before_renaming(monkeypatch, name, action):
    """Makes `action` run once, just before the file `name` is replaced."""
    replace = os.replace

    def hooked(source, target):
        if Path(target).name == name:
            monkeypatch.setattr(os, "replace", replace)
            action()
        replace(source, target)

    monkeypatch.setattr(os, "replace", hooked)


@pytest.fixture
def half_written(monkeypatch):
    """`a.toml` is new, and the disk failed before it could be put back."""

    def fail(*_):
        monkeypatch.setattr(os, "replace", fail)
        raise OSError(5, "Input/output error")

    replace = os.replace
    before_renaming(monkeypatch, "b.toml", fail)
    with pytest.raises(OSError, match=r"error: 'b\.toml'"):
        write_together(CHANGES)
    monkeypatch.setattr(os, "replace", replace)


def test_a_file_that_changed_after_it_was_read_stops_them_all():
    Path("c.toml").write_text("edited")
    with pytest.raises(OSError, match=r"changed after it was read: 'c\.toml'"):
        write_together(CHANGES)
    assert contents() == {"a.toml": "old", "b.toml": "old", "c.toml": "edited"}


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_that_would_end_the_process_undoes_the_write_first(monkeypatch, number):
    before_renaming(monkeypatch, "c.toml", lambda: signal.getsignal(number)(number, None))
    handler = signal.signal(number, signal.SIG_DFL)
    with pytest.raises(KeyboardInterrupt):
        write_together(CHANGES)
    assert (contents(), signal.signal(number, handler)) == (dict.fromkeys(NAMES, "old"), signal.SIG_DFL)


@pytest.mark.parametrize("target", ["notes.txt", ".prime-configs-0.undo"])
def test_a_pointer_that_leads_to_no_other_journal_harms_nothing(write, target):
    write("notes.txt", "mine")
    write(".prime-configs-0.undo", f'"{target}"')
    undo_unfinished_writes(".")
    assert (Path("notes.txt").read_text(), os.path.exists(".prime-configs-0.undo")) == ("mine", False)


def test_only_looking_changes_nothing(half_written):
    before = contents()
    with pytest.raises(ConfigError, match="cut short"):
        undo_unfinished_writes(".", only_look=True)
    assert contents() == before


def test_an_edit_to_a_file_that_was_not_replaced_yet_is_kept(half_written):
    Path("c.toml").write_text("edited")
    undo_unfinished_writes(".")
    assert contents() == {"a.toml": "old", "b.toml": "old", "c.toml": "edited"}


def test_an_edit_to_a_replaced_file_is_not_undone(half_written):
    Path("a.toml").write_text("edited")
    with pytest.raises(ConfigError, match=r"a\.toml was edited since; put \S+\.0\.old in its place, or delete that"):
        undo_unfinished_writes(".")
    next(Path().glob("*.0.old")).unlink()
    undo_unfinished_writes(".")
    assert contents() == {"a.toml": "edited", "b.toml": "old", "c.toml": "old"}


def test_a_file_that_was_put_back_by_hand_is_no_edit(half_written):
    Path("a.toml").write_text("old")
    undo_unfinished_writes(".")
    assert contents() == dict.fromkeys(NAMES, "old")


def test_a_write_that_is_going_on_is_waited_for(monkeypatch):
    other = threading.Thread(target=undo_unfinished_writes, args=["."])
    before_renaming(monkeypatch, "c.toml", lambda: (other.start(), other.join(0.1)))
    write_together(CHANGES)
    other.join()
    assert contents() == dict.fromkeys(NAMES, "new")
