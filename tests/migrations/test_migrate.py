"""`migrate()`: what it reports, and what it refuses."""

import pytest
import tomli

from prime_configs import ConfigError, diff, loads, migrate, schema_for
from prime_configs.core.paths import ABSENT, leaves, lookup
from prime_configs.migrations import texts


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
    monkeypatch.setattr(texts, "edit", lambda *_: broken)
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


@pytest.mark.parametrize(("text", "words"), [("model.tp = 1", "fit sft and trainer"), ("clean = true", "left empty")])
def test_nothing_is_rewritten_on_a_guess_of_the_kind(text, words):
    result = migrate(text, to="0.8")
    assert (result.text, [item.hint for item in result.manual]) == (text, ["name the kind with --kind"])
    assert words in result.manual[0].message


def test_a_guess_does_not_matter_where_no_kind_has_a_step():
    assert not migrate("log.level = 'debug'", to="0.8").manual


def test_an_unshipped_package_names_its_successor_and_its_install():
    (warning,) = [item for item in migrate("[[env]]\nid = 'reverse-text'", to="0.8").changes if item.hint]
    assert (warning.severity, warning.line) == ("warning", 2)
    assert "reverse-text-v1" in warning.hint
    assert "#subdirectory=environments/reverse_text" in warning.hint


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


@pytest.mark.parametrize(
    ("text", "version"),
    [
        ("", "0.4.0"),
        ("[sampling]\nmax_tokens = 5", "0.4.0"),
        ("group_size = 2", "0.5.1"),
        ("post_batch_filters = []", "0.6.0"),
        ("rollouts_per_example = 2\nalgo.type = 'grpo'", "0.7.0"),
        ("max_async_level = 1\nalgo.type = 'grpo'", "0.5.0"),
    ],
)
def test_the_keys_tell_the_oldest_version_that_a_file_can_be_for(text, version):
    result = migrate(text, to="0.8", kind="orchestrator")
    assert result.written_for == version
    assert result.defaults == migrate(text, to="0.8", kind="orchestrator", written_for=version).defaults


def test_retries_are_reported_as_gone_only_where_they_were_the_default():
    def is_reported(text, version):
        keys = default_keys(f"[[train.env]]\nid = 'a'\n{text}", to="0.8", kind="orchestrator", written_for=version)
        return "train.source.0.max_retries" in keys

    assert [is_reported("", "0.5.1"), is_reported("max_retries = 0", "0.5.1"), is_reported("", "0.5.0")] == [
        True,
        False,
        False,
    ]


@pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")
@pytest.mark.parametrize("kind", ["rl", "sft", "trainer", "orchestrator", "inference"])
def test_keeping_the_defaults_gives_the_old_release_s_values(kind):
    text = {"rl": "[trainer]\n[orchestrator]\n[inference]\n", "sft": "data.type = 'fake'\n"}.get(kind, "")
    result = migrate(text, "0.8", kind, written_for="0.5.1", keep_defaults=True)
    old, new = (
        loads(schema_for(kind, release), own).model_dump() for release, own in (("0.5.1", text), ("0.8", result.text))
    )
    kept = [path for path, _ in leaves(tomli.loads(result.text)) if lookup(old, path) is not ABSENT]
    assert not result.manual
    assert result.text != text
    assert all(lookup(old, path) == lookup(new, path) for path in kept)
    assert migrate(result.text, "0.8", kind, written_for="0.5.1", keep_defaults=True).text == result.text


def test_a_kept_default_is_a_change_and_no_longer_a_default():
    result = migrate("", "0.8", "trainer", written_for="0.7", partial=False, keep_defaults=True)
    assert tomli.loads(result.text) == {
        "model": {"attn": "flash_attention_2"},
        "rollout_transport": {"type": "filesystem"},
    }
    assert (len(result.changes), result.defaults) == (2, ())


def test_a_default_that_the_target_would_refuse_is_not_kept():
    text = "[trainer.rollout_transport]\ntype = 'zmq'\n[orchestrator]\n"
    result = migrate(text, "0.8", written_for="0.7", partial=False, keep_defaults=True)
    (warning,) = (item for item in result.changes if item.severity == "warning")
    assert warning.message.startswith('orchestrator.rollout_transport.type = "filesystem" cannot be kept: the parts')
    assert (result.manual, "filesystem" in result.text, "flash_attention_2" in result.text) == ((), False, True)
    assert [item.message.partition(":")[0] for item in result.defaults] == ["orchestrator.rollout_transport.type"]


def test_defaults_are_kept_only_if_the_keys_leave_no_doubt_about_them():
    (error,) = migrate("model.fp8 = true", "0.8", "trainer", keep_defaults=True).manual
    assert "--from" in error.hint
    assert not migrate(
        "model = { fp8 = true, moe_router_dtype = 'float32' }", "0.8", "trainer", keep_defaults=True
    ).manual


def test_diff_and_migrate_report_the_same_changes():
    text = "model.name = 'Qwen/Qwen3-4B'\n[trainer]\n[inference]\n[[orchestrator.train.env]]\nid = 'a'\n"
    result = migrate(text, "0.8", written_for="0.5.1")
    changes = diff(loads(schema_for("rl", "0.5.1"), text), loads(schema_for("rl", "0.8"), result.text))
    noted = {
        effect.path.removesuffix(".type").rpartition(".")[2]
        for change in changes
        for effect in change.effects
        if effect.note
    }
    assert noted == {item.path.removesuffix(".type").rpartition(".")[2] for item in result.defaults}
    assert {"max_retries", "moe_router_dtype"} < noted


def test_a_default_of_many_envs_is_listed_once():
    text = "".join(f"[[env]]\nid = '{name}'\n" for name in "abcde")
    assert "train.source.0.ratio and 4 more like it" in default_keys(text, to="0.8")


def test_it_takes_text_and_not_a_path(tmp_path):
    assert migrate("", "0.8", "trainer").kind == "trainer"
    with pytest.raises(TypeError, match="the text of a file"):
        migrate(tmp_path / "rl.toml", to="0.8")
