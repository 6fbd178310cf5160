"""Edits for the launches of other stacks."""

from pathlib import Path

import pytest
from stacks.conftest import MAXTEXT, MINIATURES, SKYRL, VERL


@pytest.mark.parametrize(
    ("stack", "line", "typo", "meant"),
    [
        ("maxtext", MAXTEXT, "learning_rat=1", "learning_rate=1"),
        ("skyrl", SKYRL, "trainer.epoch=2", "trainer.epochs=2"),
        ("verl", VERL, "algorithm.adv_estimator=grpoo", "algorithm.adv_estimator=grpo"),
    ],
)
def test_an_override_is_mended(run, write, stack, line, typo, meant):
    write("job.sh", f"{line} {typo}\n")
    assert run(f"validate job.sh --release {(MINIATURES / stack).as_posix()} --fix").status == 0
    assert Path("job.sh").read_text() == f"{line} {meant}\n"


def test_the_stacks_own_defaults_are_never_edited(run, write, copy):
    base = copy("maxtext") / "src/maxtext/configs/base.yml"
    base.write_text(broken := base.read_text() + "learning_rat: 1\n")
    for words in (base.as_posix(), write("mine.yml", "base_config: base.yml\n")):
        outcome = run(f"validate {words} --release ./maxtext --fix")
        assert "did you mean learning_rate?" in outcome.out
        assert base.read_text() == broken
