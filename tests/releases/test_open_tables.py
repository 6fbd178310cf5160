"""How text is read in tables that take any key."""

import pytest
from releases.cases import BOTH, cases, ok, report_on, warns

from prime_configs import schema_for
from prime_configs.core.paths import lookup
from prime_configs.core.schema.fields import fields_of
from prime_configs.releases.common.open_tables import from_text, is_inner

LOSS = 'loss.type = "custom"; loss.import_path = "m.f"'


@pytest.mark.parametrize(
    ("text", "value"),
    [("TRUE", True), ("false", False), ("-2", -2), ("1e3", 1000.0), (".5", 0.5), ("+5", 5.0), ("-007", -7.0)],
)
def test_text_that_becomes_a_number_or_boolean(text, value):
    assert repr(from_text(text)) == repr(value)


@pytest.mark.parametrize("text", ["007", "1_000", "inf", "-inf", "NaN", "None", "1.2.3", ""])
def test_text_that_stays(text):
    assert from_text(text) == text


@cases(
    BOTH,
    "text becomes a number only if every value is text",
    warns(f'{LOSS}; loss.kwargs = {{v = "1.10", w = "x"}}', "converted loss.kwargs.v", values={"loss.kwargs.v": 1.1}),
    ok(f'{LOSS}; loss.kwargs = {{v = "1.10", w = 1}}', {"loss.kwargs.v": "1.10"}),
    "an inner table is left alone, and None is read as None",
    ok(f'{LOSS}; loss.kwargs.inner.v = "1"', {"loss.kwargs.inner.v": "1"}),
    ok(f'{LOSS}; loss.kwargs.v = "None"', {"loss.kwargs.v": "None"}),
)
def test_only_a_table_of_nothing_but_text_is_converted(case):
    case.verify("trainer")


@pytest.mark.parametrize(
    ("kind", "snippet", "key", "word", "value", "codes"),
    [
        ("inference", "", "vllm_extra.a", "3", 3, []),
        ("inference", "vllm_extra.b = 1", "vllm_extra.a", "3", "3", ["stays-text"]),
        ("inference", "", "vllm_extra.a.b", "3", "3", ["stays-text"]),
        ("inference", "", "vllm_extra.a", "[1]", "[1]", []),
        ("orchestrator", "", "train.sampling.extra_body.a", "[1]", "[1]", []),
        ("trainer", LOSS, "loss.kwargs.a", "[1]", [1], []),
        ("trainer", LOSS, "loss.kwargs.a", "[oops", "[oops", []),
    ],
)
def test_flags_into_an_open_table(kind, snippet, key, word, value, codes):
    report = report_on(kind, "0.5.1", snippet, f"--{key}", word)
    assert (lookup(report.config, key), [diagnostic.code for diagnostic in report.diagnostics]) == (value, codes)


def test_a_path_through_plain_sections_is_not_an_inner_one():
    assert not is_inner([fields_of(schema_for("trainer")).keys["model"]])
