import pytest
from stacks.conftest import GYM, MINIATURES, only, problems


def test_a_sound_launch_passes_and_binds_no_port(check):
    result = check("gym", GYM)
    assert (result.ok, result.diagnostics) == (True, ())


@pytest.mark.parametrize(
    ("word", "hint"),
    [
        ("++agent.servers.simple.uses.name=quizz", 'did you mean "quiz"?'),
        ("++quiz.servers.quiz.domain=maths", 'did you mean "math"?'),
        ("++quiz.servers.quiz.port=eighty", None),
    ],
)
def test_one_mistake_is_one_error_at_its_override(check, word, hint):
    error = only(check("gym", f"{GYM} {word}"))
    assert (error.code, error.origin, error.hint) == ("bad-value", word, hint)


def test_a_server_that_is_wrong_has_no_echo_in_those_that_use_it(check, write):
    write("mine.yaml", "quiz:\n  servers:\n    quiz:\n      entrypoint: 5\n")
    error = only(check("gym", f"{GYM} @ mine.yaml"))
    assert (error.file, error.line) == ("mine.yaml", 4)


@pytest.mark.parametrize(
    ("use", "path", "says"), [("train", "", "needs a license"), ("exmple", ".use", "'train' or 'example'")]
)
def test_of_a_union_only_the_class_that_was_meant_is_heard(check, write, use, path, says):
    write("mine.yaml", f"quiz:\n  servers:\n    quiz:\n      datasets: [{{use: {use}}}]\n")
    error = only(check("gym", f"{GYM} @ mine.yaml"))
    assert error.path == f"quiz.servers.quiz.datasets.0{path}" and error.message.endswith(says)


def test_one_rule_that_fails_for_two_servers_is_told_twice(check):
    keys = ["agent.servers.simple.uses.name", "quiz.servers.quiz.uses.name"]
    result = check("gym", f"{GYM} ++{keys[0]}=one ++{keys[1]}=other")
    assert sorted(path for _, path in problems(result)) == keys


def test_an_overlay_may_use_a_server_of_its_base(check, write):
    write("mine.yaml", "mine:\n  servers:\n    a: {entrypoint: app.py, uses: {name: quiz}}\n")
    assert problems(check("gym", "mine.yaml")) == [("conflict", "mine.servers.a.uses.name")]
    assert check("gym", "mine.yaml", "--partial").ok


@pytest.mark.slow
def test_the_other_commands(run):
    release = f"--release {(MINIATURES / 'gym').as_posix()}"
    assert run(f"show {release} --json {GYM}").json["quiz"]["servers"]["quiz"]["domain"] == "math"
    assert "entrypoint" in run(f"keys {release}").out
