"""A diagnostic ends after the last character of what it is about."""

import pytest

import prime_configs as pc


def marked(name, text, *words):
    """The text between the start and the end of each error."""
    lines = text.split("\n")

    def offset(line, column):
        return sum(len(earlier) + 1 for earlier in lines[: line - 1]) + column - 1

    with pc.Checker(release="0.8", isolated=True) as checker:
        found = [item for result in checker.check(name, *words, texts={name: text}) for item in result.diagnostics]
    placed = [item for item in found if item.severity == "error" or item.code in ("shell-value", "bad-marker")]
    return [text[offset(item.line, item.column) : offset(item.end_line, item.end_column)] for item in placed]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("sft.toml", "max_step = 1\n", ["max_step"]),
        ("sft.toml", "[optim]\r\nlr = 'fast'\r\n", ["'fast'"]),
        ("sft.toml", "wandb = { name = '模型😀', projct = 'a' }", ["projct"]),
        ("sft.toml", "max_steps = [\n  1,\n]\n", ["[\n  1,\n]"]),
        ("sft.toml", "max_steps =\n", [""]),
        ("sft.toml", "max_steps = 1 # prime-configs: ignor\n", ["# prime-configs: ignor"]),
        ("sft.json", '{"max_step": 1, "optim": {"lr": "fast"}}', ['"max_step"', '"fast"']),
        ("sft.yaml", "optim:\n  lr: fast\n", ["fast"]),
        ("sft.yaml", "max_steps: |\n  many\n  more\noptim: {}\n", ["|\n  many\n  more"]),
        ("job.sh", "uv run sft \\\n  --max-step 1\n", ["--max-step"]),
        ("job.sh", 'N=1\nuv run sft --max-step="${N}0" --wandb.name "$NAME"\n', ['--max-step="${N}0"', "$NAME"]),
    ],
)
def test_the_range_holds_the_mistake(write, name, text, expected):
    assert marked(name, text) == expected


def test_without_a_column_there_is_no_end():
    (item,) = pc.check(pc.SFTConfig, args=["--max-step", "1"]).diagnostics
    assert (item.column, item.end_line, item.end_column) == (None, None, None)
