"""Thousands of mistakes: what is not printed is not worked out, and whoever asks for it gets all of it."""

import difflib
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import prime_configs as pc
from prime_configs.core.errors import field_messages
from prime_configs.core.errors.formatting import nearest
from prime_configs.loading import locations


@pytest.fixture
def file(write):
    return write("trainer.toml", "".join(f"max_steps{number} = 1\n" for number in range(1000)))


def calls_of(monkeypatch, module, name):
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


def test_hints_and_source_lines_are_not_made_for_what_is_not_printed(run, file, monkeypatch):
    hints = calls_of(monkeypatch, field_messages, "key_hint")
    source_lines = calls_of(monkeypatch, locations, "_with_carets")
    assert "and 950 more" in run(f"validate {file} --release 0.8").out
    assert (len(hints), len(source_lines)) == (200, 50)


def test_migrate_prints_as_many_for_each_file(run, file, write):
    other = write("orch.toml", "group_sise = 8\n")
    out = run(f"migrate {file} {other} --to 0.8").out
    assert "and 950 more" in out
    assert (out.count("error["), "group_sise" in out) == (51, True)


def test_json_has_the_last_diagnostic_whole(run, file):
    last = run(f"validate {file} --json").json["results"][0]["diagnostics"][999]
    assert (last["line"], last["hint"]) == (1000, "did you mean max_steps?")


def test_the_last_diagnostic_is_whole_in_python_and_in_a_pickle(file):
    last = pickle.loads(pickle.dumps(pc.check(pc.TrainerConfig, file).diagnostics[-1]))
    assert (last.hint, last.excerpt) == ("did you mean max_steps?", ("max_steps999 = 1", "^" * 12))


WORDS = st.text("abcá1", max_size=8)


@settings(derandomize=True, deadline=None)
@given(WORDS, st.lists(WORDS, max_size=20, unique=True), st.sampled_from([0.6, 0.7, 0.8, 0.85]))
def test_ruling_out_words_by_their_letters_changes_no_suggestion(word, candidates, cutoff):
    expected = difflib.get_close_matches(word, candidates, n=1, cutoff=cutoff)
    assert nearest(word, candidates, cutoff) == next(iter(expected), None)
