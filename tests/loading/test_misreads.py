"""Input that is accepted, but not as it was meant, keeps its result and gets a warning."""

import warnings
from typing import Any

import pytest
from pydantic import Field

from prime_configs import BaseConfig, ConfigWarning, check, compose


class Run(BaseConfig):
    steps: int = 1
    sizes: list[float] = []
    tags: list[str] = []
    compile: bool | int = False
    extra: dict[str, Any] = {}


def warned(*layers, args=()):
    report = check(Run, *layers, args=args)
    assert report.ok
    return [(item.code, item.path) for item in report.diagnostics]


def test_a_boolean_for_a_number_is_pointed_at(write):
    report = check(Run, write("run.yaml", "steps: on"))
    assert report.config.steps == 1
    assert [(item.place, item.message) for item in report.diagnostics] == [
        ("run.yaml:1:8", "steps is a number, so true counts as 1")
    ]


def test_a_boolean_is_noticed_in_a_list_and_through_a_reference():
    found = warned({"compile": True, "steps": "${compile}", "sizes": [1, False]})
    assert found == [("converted", "steps"), ("converted", "sizes.1")]


def test_a_key_that_takes_booleans_gets_no_warning():
    assert warned({"compile": True, "extra": {"a": True}}) == []


@pytest.mark.parametrize("words", [["a,b"], ["a,", "b"]])
def test_commas_between_a_flags_entries(words):
    assert warned(args=["--tags", *words]) == [("converted", "tags")]


@pytest.mark.parametrize("words", [["a", "b"], ['["a,b"]'], ["Hello, world"], ["a,b", "c,d"]])
def test_commas_that_are_text(words):
    assert warned(args=["--tags", *words]) == []


@pytest.mark.parametrize(("word", "hint"), [("tags=a,b", '["a", "b"]'), ("sizes=1,2", "[1, 2]")])
def test_the_hint_for_a_list_without_brackets_parts_it_at_the_commas(word, hint):
    (error,) = check(Run, args=[word]).diagnostics
    assert error.hint.endswith(hint)


@pytest.mark.parametrize(
    ("text", "value"), [("run #3", "run"), ("#fff", None), ("a#1 #2", "a#1"), ("'a #1' #2", "a #1")]
)
def test_an_override_that_compose_cuts_at_a_comment(text, value):
    with pytest.warns(ConfigWarning, match="ends before the #"):
        assert compose(args=[f"name={text}"]) == {"name": value}


@pytest.mark.parametrize("text", ["a#1", "'run #3'", "['#a', ' #b']"])
def test_a_hash_that_starts_no_comment(text):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert "#" in str(compose(args=[f"name={text}"]))


def test_a_number_that_is_out_of_bounds_is_not_taken_for_text():
    class Bounded(BaseConfig):
        size: int = Field(1, gt=0)

    (item,) = check(Bounded, args=["--size", "0"]).diagnostics
    assert (item.message, item.hint) == ("size must be above 0, not 0", None)
