"""`migrate()`: what it reports, and what it refuses."""

import pytest
import tomli

from prime_configs import ConfigError, migrate
from prime_configs.migrations import migration


def default_keys(text, **options):
    return [item.message.partition(":")[0] for item in migrate(text, **options).defaults]


def test_a_current_file_is_returned_as_it_is():
    text = "\ufeff[ trainer ]\r\n\r\n\n[orchestrator]   # nothing old"
    result = migrate(text, to="v0.8.0")
    assert (result.text, result.kind, result.changes, result.manual) == (text, "rl", (), ())


def test_a_byte_order_mark_is_kept():
    assert migrate("\ufeffrollouts_per_example = 2\n", to="0.8").text == "\ufeffgroup_size = 2\n"


def test_each_change_names_the_old_key_its_last_place_and_its_line():
    result = migrate("max_async_level = 1\nseed = 7\n[sampling]\nmax_tokens = 5\n", to="0.8")
    assert [(item.line, item.severity, item.code, item.message) for item in result.changes] == [
        (1, "note", "removed", "max_async_level = 1 is removed"),
        (2, "warning", "changes-run", "seed = 7 is removed: the order of the problems cannot be seeded"),
        (3, "note", "rewritten", "sampling is now train.sampling"),
        (4, "note", "rewritten", "sampling.max_tokens is now train.sampling.max_completion_tokens"),
    ]


def test_errors_in_the_result_point_into_the_old_text():
    text = "max_async_level = 1\ntoml_files = ['a']\n\n[sampling]\ntemperature = 3.0\nmax_tokenz = 1\n"
    result = migrate(text, to="0.8", kind="orchestrator")
    assert [(item.line, item.code) for item in result.manual] == [(2, "manual"), (5, "bad-value"), (6, "unknown-key")]
    assert tomli.loads(result.text).keys() == {"toml_files", "train"}


def test_a_key_that_awaits_a_decision_outlives_its_table():
    result = migrate("[buffer]\nenv_ratios = [1, 2]\nseed = 1\n", to="0.8")
    assert result.text == "[buffer]\nenv_ratios = [1, 2]\n"
    assert [item.path for item in result.manual] == ["buffer.env_ratios"]


def test_an_old_key_that_no_step_fits_does_not_send_you_back_to_migrate():
    (error,) = migrate("[model]\nfp8 = 'maybe'\n", to="0.8", kind="trainer").manual
    assert "by hand" in error.hint


@pytest.mark.parametrize("broken", ["group_size = 3 # eight\n", "group_size = 8\n", "group_size = = 8 # eight\n"])
def test_an_edit_that_fails_its_proof_is_not_offered(monkeypatch, broken):
    monkeypatch.setattr(migration, "edit", lambda *_: broken)
    text = "rollouts_per_example = 8 # eight\n"
    result = migrate(text, to="0.8")
    assert result.text == text
    assert "cannot be made safely" in result.manual[0].message


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("trajectory_strategy = 'interleaved'", "orchestrator"),
        ("[model]\nenable_auto_tool_choice = true", "inference"),
        ("[loss]\ntoken_mask_low = 0.1", "trainer"),
    ],
)
def test_old_keys_tell_the_kind(text, kind):
    assert migrate(text, to="0.5.1").kind == kind


def test_a_guessed_kind_is_owned_up_to():
    assert "guessed-kind" in [item.code for item in migrate("model.tp = 1", to="0.8").changes]


def test_allowed_keys_pass():
    assert not migrate("ours = 1\nseed = 42", to="0.8", kind="orchestrator", allow_keys=["ours"]).manual


@pytest.mark.parametrize(
    ("text", "options", "code"),
    [
        ("a = = 1", {"to": "0.8"}, "syntax"),
        ("", {"to": "0.6"}, "unsupported-release"),
        ("", {"to": "0.8", "kind": "evals"}, "unknown-kind"),
        ("", {"to": "0.5.1", "written_for": "0.7.0"}, "unsupported-release"),
    ],
)
def test_bad_input(text, options, code):
    with pytest.raises(ConfigError) as caught:
        migrate(text, **options)
    assert caught.value.diagnostics[0].code == code


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        (
            "rl",
            "[trainer.model]\nimpl = 'hf'\nfsdp_cpu_offload = true\n[trainer.rollout_transport]\ntype = 'filesystem'",
        ),
        ("rl", "[model]\nname = 'ours'\n[weight_broadcast]\ntimeout = 5"),
        ("sft", "[model]\nname = 'ours'"),
        ("inference", "[kv_cache_offload.cpu]\nnum_bytes = 5"),
    ],
)
def test_an_overlay_gains_nothing_that_would_override_its_base(kind, text):
    result = migrate(text, to="0.8", kind=kind, partial=True)
    assert (result.text, result.manual, result.defaults) == (text, (), ())


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("orchestrator", "train.num_workers = 2"),
        ("orchestrator", "renderer = { name = 'auto', tool_parser = 'qwen3' }"),
        ("inference", "deployment.router_port = 9000"),
        ("inference", "deployment = { type = 'disaggregated', num_decode_nodes = 4 }"),
    ],
)
def test_an_overlay_asks_where_the_answer_is_in_its_base(kind, text):
    assert [item.code for item in migrate(text, to="0.8", kind=kind, partial=True).manual] == ["manual"]


def test_changed_defaults_are_those_left_unset():
    assert "dist_timeout_seconds" in default_keys("", to="0.8", kind="sft")
    assert "dist_timeout_seconds" not in default_keys("dist_timeout_seconds = 600", to="0.8", kind="sft")
    assert "dist_timeout_seconds" not in default_keys("", to="0.5.1", kind="sft")


def test_changed_defaults_are_those_that_matter():
    assert "optim.betas2" in default_keys("optim.type = 'muon'", to="0.8", kind="trainer")
    assert "optim.betas2" not in default_keys("", to="0.8", kind="trainer")
    assert "buffer.hash_keys" in default_keys("", to="0.5.1", kind="orchestrator")
    assert "buffer.hash_keys" not in default_keys("", to="0.8", kind="orchestrator")


def test_the_source_version_narrows_the_changed_defaults():
    keys = default_keys("", to="0.8", kind="trainer", written_for="v0.7.0")
    assert keys == ["model.attn", "rollout_transport.type"]
    assert default_keys("", to="0.8", kind="trainer", written_for="0.8") == []


def test_a_default_of_many_envs_is_listed_once():
    text = "".join(f"[[env]]\nid = '{name}'\n" for name in "abcde")
    assert "train.source.0.ratio and 4 more like it" in default_keys(text, to="0.8")


def test_it_takes_text_and_not_a_path(tmp_path):
    assert migrate("", "0.8", "trainer").kind == "trainer"
    with pytest.raises(TypeError, match="the text of a file"):
        migrate(tmp_path / "rl.toml", to="0.8")
