"""`prime-configs validate`."""

import pytest

WARNS = "max_steps = 9\n[bench]\n"


def result(run, line):
    (found,) = run(f"validate --json {line}").json["results"]
    return found


def codes(run, line):
    return [item["code"] for item in result(run, line)["diagnostics"]]


def test_a_verdict_names_the_kind_the_release_and_why(run):
    line = "new.toml: ok (rl, release 0.8: the newest that accepts it); not checked: memory\n"
    assert run("validate new.toml --ignore wasted-run") == (0, line, "")


def test_a_launch_line_is_one_config(run, write):
    write("more.toml", "[orchestrator]\ngroup_size = 8\n")
    assert run("validate @ new.toml --strict @ more.toml --orchestrator.batch-size 16").status == 0
    status, out, _ = run("validate @ new.toml @ more.toml --orchestrator.batch-size 12")
    assert status == 1
    assert "orchestrator.group_size = 8 (more.toml:2)" in out
    assert "new.toml + more.toml: failed, 1 error (rl, release 0.8" in out


def test_files_are_checked_each_on_its_own_with_any_flags(run, write):
    write("broken.toml", "a = ")
    status, out, _ = run("validate old.toml broken.toml absent.toml new.toml")
    assert (status, out.splitlines()[-1]) == (1, "4 configs checked: 2 ok, 2 failed")
    assert run("validate old.toml new.toml --max-steps x").out.endswith("0 ok, 2 failed\n")


def test_json_holds_everything_and_nothing_else(run, write):
    change = {"file": "train.toml", "line": 1, "column": 1, "end_line": 1, "end_column": 9, "text": "max_steps"}
    outcome = run(f"validate --json --release 0.8 new.toml {write('train.toml', 'max_step = 1')}")
    assert (outcome.status, outcome.err, outcome.json["ok"]) == (1, "", False)
    assert outcome.json["results"][1] == {
        "files": ["train.toml"],
        "kind": "trainer",
        "release": "0.8",
        "release_reason": "set by --release",
        "ok": False,
        "not_checked": [],
        "diagnostics": [
            {
                "severity": "error",
                "code": "unknown-key",
                "message": "max_step is not a known key",
                "path": "max_step",
                "file": "train.toml",
                "line": 1,
                "column": 1,
                "hint": "did you mean max_steps?",
                "origin": None,
                "related": [],
                "end_line": 1,
                "end_column": 9,
                "edits": [{"title": "Change max_step to max_steps", "safe": True, "changes": [change]}],
            }
        ],
    }


@pytest.mark.parametrize(
    ("name", "text", "kind", "is_a_guess"),
    [
        ("sft.toml", "[trainer]", "rl", False),
        ("train.toml", "data.seq_len = 8", "sft", False),
        ("rl.toml", "[data.fake]", "trainer", False),
        ("a.toml", "batch_size = 8\nbatch_sise = 8", "orchestrator", False),
        ("a.toml", "[[env]]\nid = 'a'", "orchestrator", False),
        ("a.toml", "[env]\nid = 'a'", "env-server", False),
        ("a.toml", "parallel.tp = 2", "inference", False),
        ("a.toml", "deployment.num_train_gpus = 2", "rl", False),
        ("my_infer.toml", "model.name = 'a'", "inference", False),
        ("orch-2.toml", "max_steps = 1", "orchestrator", False),
        ("world.toml", "max_steps = 1", "sft", True),
    ],
)
def test_the_kind_is_told_from_the_keys_and_then_from_the_name(run, write, name, text, kind, is_a_guess):
    assert result(run, write(name, text))["kind"] == kind
    assert ("guessed-kind" in codes(run, name)) == is_a_guess
    assert result(run, f"{name} --kind trainer")["kind"] == "trainer"


def test_the_kind_is_told_through_section_files_and_switches(run, write):
    write("empty.toml", "")
    assert result(run, "--trainer @ empty.toml --orchestrator @ empty.toml")["kind"] == "rl"
    assert result(run, "--dry-run @ new.toml")["ok"]


def test_a_folder_is_searched_and_other_files_are_passed_over(run, write):
    write("runs/deep/sft.toml", "max_steps = 1")
    write("runs/typo.toml", "max_stepz = 1")
    write("runs/sft.json", '{"max_steps": 1}')
    write("runs/pyproject.toml", "[project]\nname = 'x'")
    write("runs/site.toml", "theme = 'dark'")
    write("runs/results.json", '{"accuracy": 1}')
    write("runs/.venv/broken.toml", "=")
    outcome = run("validate runs --json")
    assert [found["files"] for found in outcome.json["results"]] == [
        ["runs/sft.json"],
        ["runs/typo.toml"],
        ["runs/deep/sft.toml"],
    ]
    assert [line.split(":")[0] for line in outcome.err.splitlines()] == ["runs/pyproject.toml", "runs/site.toml"]


def test_finding_nothing_is_an_error(run, write):
    write("other/pyproject.toml", "")
    status, out, _ = run("validate other")
    assert (status, "error[nothing-to-check]" in out) == (1, True)


def test_strict_fails_on_warnings_that_are_not_ignored(run, write):
    write("sft.toml", WARNS)
    assert run("validate sft.toml").status == 0
    assert "failed, 1 warning under --strict" in run("validate sft.toml --strict").out
    assert run("validate sft.toml --strict --ignore overwritten").status == 0
    assert run("validate old.toml --strict --orchestrator.group-size 8").status == 0  # It has a note.
    assert run("validate sft.toml --foo 1 --ignore unknown-key").status == 1


def test_overlays(run, write):
    overlay = "[deployment]\nnum_train_gpus = 2\n"
    assert "--partial" in run(f"validate {write('a.toml', overlay)}").out
    assert "ok (partial rl" in run("validate a.toml --partial").out
    write("marked.toml", "# prime-configs: partial\n" + overlay)
    assert run("validate marked.toml").status == 0
    assert run("validate marked.toml --no-partial").status == 1
    assert run("validate @ new.toml @ marked.toml --deployment.num-infer-gpus 7").status == 1


def test_defaults_come_from_the_nearest_pyproject_that_has_them(run, write):
    write("pyproject.toml", "[tool.prime-configs]\nstrict = true\nallow-key = ['launcher']\n")
    write("sub/pyproject.toml", "[project]\ndependencies = ['prime-configs']\n")
    write("sub/sft.toml", WARNS + "[launcher]\n")
    write("lax/pyproject.toml", "[tool.prime-configs]\nignore = ['overwritten']\nformat = 'github'\n")
    write("lax/sft.toml", WARNS + "[launcher]\n")
    assert (codes(run, "sub/sft.toml"), run("validate sub/sft.toml").status) == (["overwritten"], 1)
    assert run("validate sub/sft.toml --no-strict").status == 0
    assert run("validate lax/sft.toml").out.startswith("::error ")
    assert codes(run, "lax/sft.toml --allow-key launcher") == []


@pytest.mark.parametrize(
    ("setting", "advice"),
    [
        ("strcit = true", "did you mean strict?"),
        ("release = 0.8", "in quotes"),
        ("ignore = 'a'", "a list"),
        ("=", "TOML"),
    ],
)
def test_bad_project_settings_are_bad_usage(run, write, setting, advice):
    write("pyproject.toml", f"[tool.prime-configs]\n{setting}\n")
    status, _, err = run("validate new.toml")
    assert (status, advice in err) == (2, True)


def test_github_annotations_are_one_escaped_line_each(run, write):
    write("a,b/sft.toml", 'max_steps = "100%\\n::warning::x"')
    annotation, summary = run("validate a,b/sft.toml --format github").out.splitlines()
    assert annotation.startswith("::error file=a%2Cb/sft.toml,line=1,col=13,title=bad-value::max_steps must be")
    assert '"100%25\\n::warning::x"' in annotation
    assert summary.startswith("a,b/sft.toml: failed")


def test_only_the_first_diagnostics_are_printed(run, write):
    write("sft.toml", "".join(f"key{number} = 1\n" for number in range(60)))
    out = run("validate sft.toml").out
    assert (out.count("error["), "... and 10 more" in out, "60 errors" in out) == (50, True, True)


def test_references_and_variables_count_only_on_request(run, write, monkeypatch):
    write("sft.toml", "max_steps = '${data.batch_size}'\ndata.batch_size = 4\n")
    monkeypatch.setenv("RUN_MAX_STEPS", "3")
    assert [run(f"validate sft.toml {option}").status for option in ("", "--references", "--env-prefix RUN_")] == [
        1,
        0,
        0,
    ]


def test_a_deletion_in_hydras_style_is_not_taken_for_a_file(run):
    assert "~max_steps: error[bad-flag]" in run("validate new.toml ~max_steps").out
