"""A base and its overlays, migrated, mean what their migrated merge means."""

import json
from random import Random

import pytest
import tomli

from prime_configs import check, migrate, schema_for
from prime_configs.core.paths import as_path, with_value
from prime_configs.loading.saving.toml_writer import write_toml
from prime_configs.migrations.overlay import merged

MODEL = "[model]\nname = 'Qwen/Qwen3-4B'\n[trainer]\n[inference]\n"
BASE = MODEL + "[[orchestrator.train.env]]\nid = 'a'\n"
TEACHER = {"model": {"name": "big"}, "client": {"base_url": ["http://teacher/v1"]}}

# Each group has values that switch something on, and off again.
SWITCHES = [
    {"trainer.model.fp8": [True, False]},
    {"trainer.experimental.token_export": [{}, "None"]},
    {"trainer.loss.ipo_mask_low": [0.1, 0.2], "trainer.loss.ipo_mask_high": [0.1, 0.2]},
    {"orchestrator.buffer.online_difficulty_filtering": [True, False]},
    {"orchestrator.train.sampling.min_tokens": [4, 0], "orchestrator.train.sampling.seed": [7, "None"]},
    {"orchestrator.train.sampling.repetition_penalty": [1.2, 1.0]},
    {"orchestrator.train.sampling.temperature": [0.5, "None"]},
    {"orchestrator.training_mode": ["opd", "sft", "rl"], "orchestrator.teacher": [TEACHER, TEACHER, "None"]},
    {"orchestrator.advantage.length_penalty": [{"coef": 0.5}, {}, "None"]},
    {"orchestrator.use_renderer": [True, False]},
    {"orchestrator.renderer": [{"name": "qwen3"}, "None"]},
    {
        "orchestrator.renderer.preserve_all_thinking": [True, False],
        "orchestrator.renderer.preserve_thinking_between_tool_calls": [True, False],
    },
    {"orchestrator.train.num_workers": [2, 4, "auto"]},
    {"inference.model.enable_auto_tool_choice": [True, False]},
    {"orchestrator.max_inflight_rollouts": [256, "None"], "orchestrator.seed": [1, 42]},
]
# With these, the base's own migration adds or drops keys in a way that the overlay alone does not reveal.
CONDITIONS = [
    {"orchestrator.use_renderer": [True, False], "orchestrator.renderer": [{"name": "qwen3"}, "None"]},
    {"inference.model.enable_auto_tool_choice": [True, False], "inference.model.tool_call_parser": ["glm45"]},
    {"model.name": ["/models/tuned", "Qwen/Qwen3-8B"]},
    {"trainer.model.fsdp_cpu_offload": [True, False], "trainer.model.impl": ["hf", "custom"]},
    {
        "orchestrator.train.env": [[{"id": "b", "sampling": {"min_tokens": 2}}], [{"id": "c"}, {"id": "d"}]],
        "orchestrator.train.num_workers": [2, "auto"],
        "orchestrator.train.sampling.seed": [7],
    },
    {"trainer.max_steps": [5], "max_steps": [7]},
]


def random_layers(random, groups, overlays):
    keys = [key for group in random.sample(groups, random.randint(1, 2)) for key in group.items()]

    def layer(share):
        return merged(
            *(with_value({}, as_path(key), random.choice(values)) for key, values in keys if random.random() < share)
        )

    return [merged(tomli.loads(BASE), layer(0.9)), *(layer(0.7) for _ in range(overlays))]


def meaning(*texts):
    """None if 0.8 refuses them. Sending vLLM its own default is the same as sending nothing."""
    config = check(schema_for("rl", "0.8"), *map(tomli.loads, texts)).config
    neutral = [("min_tokens", 0), ("repetition_penalty", 1.0)]
    return config and json.loads(
        config.model_dump_json(), object_pairs_hook=lambda pairs: dict(pair for pair in pairs if pair not in neutral)
    )


@pytest.mark.slow
def test_layers_on_a_known_base_mean_what_their_merge_means():
    proven = 0
    for seed in range(150):
        random = Random(seed)
        layers = random_layers(random, SWITCHES + CONDITIONS, random.randint(1, 2))
        texts = list(map(write_toml, layers))
        results = [migrate(text, "0.8", "rl", bases=texts[:index]) for index, text in enumerate(texts)]
        if not any(result.manual for result in results):
            whole = migrate(write_toml(merged(*layers)), "0.8", "rl")
            assert meaning(*(result.text for result in results)) == (meaning(whole.text) or "refused"), texts
            proven += 1
    assert proven > 100


@pytest.mark.slow
def test_an_overlay_on_an_unknown_base_never_lets_the_base_win_in_silence():
    same = 0
    for seed in range(300):
        layers = random_layers(Random(seed), SWITCHES, 1)
        base, whole = (migrate(write_toml(table), "0.8", "rl") for table in (layers[0], merged(*layers)))
        overlay = migrate(write_toml(layers[1]), "0.8", "rl", partial=True)
        if not (base.manual or whole.manual or overlay.manual) and (layered := meaning(base.text, overlay.text)):
            assert layered == meaning(whole.text), layers
            same += 1
    assert same > 120


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("trainer.model.fp8 = false", 'trainer.model.quantization = "None"'),
        ("orchestrator.train.sampling.min_tokens = 0", "orchestrator.train.sampling.extra_body.min_tokens = 0"),
        ("trainer.experimental.token_export = 'None'", "trainer.enable_token_export = false"),
    ],
)
def test_a_neutral_value_is_spelt_out_only_where_it_may_override(old, new):
    assert migrate(old, "0.8", partial=True).text == new
    assert migrate(old, "0.8", bases=[BASE]).text == new, "another launch may put it on another base"
    assert tomli.loads(migrate(f"# prime-configs: base rl.toml\n{old}", "0.8", bases=[BASE]).text) != tomli.loads(new)


def test_an_overlay_undoes_what_was_added_to_its_base():
    base = BASE.replace("Qwen/Qwen3-4B", "/models/tuned")
    result = migrate("model.name = 'Qwen/Qwen3-8B'  # known\n", "0.8", bases=[base])
    assert result.text == "model.name = 'Qwen/Qwen3-8B'  # known\norchestrator.renderer.name = \"auto\"\n"
    assert "the base's value would win" in result.changes[0].message


def test_an_overlay_stops_where_it_would_have_to_remove_a_key():
    base = BASE + "[orchestrator]\ntraining_mode = 'opd'\nteacher.model.name = 'big'\n"
    (error,) = migrate("[orchestrator]\ntraining_mode = 'rl'\nteacher = 'None'\n", "0.8", bases=[base]).manual
    assert (error.code, error.file, error.line) == ("manual", "<string>", 3)
    assert "orchestrator.algo.teacher has to go" in error.message


def test_an_old_overlay_wins_over_a_base_that_is_migrated_already():
    base = MODEL + "[trainer.model.quantization]\ntype = 'fp8'\n[orchestrator]\ngroup_size = 4\n"
    base += "train.source = [{ legacy.id = 'a' }]\n"
    result = migrate("trainer.model.fp8 = false\norchestrator.rollouts_per_example = 8\n", "0.8", bases=[base])
    assert result.text == 'trainer.model.quantization = "None"\norchestrator.group_size = 8\n'
    assert not result.manual
    assert "depends on the base" in migrate("orchestrator.training_mode = 'rl'", "0.8", bases=[base]).manual[0].message


def test_what_is_said_of_a_base_is_not_said_again():
    base = BASE + "[orchestrator]\nseed = 7\n"
    assert migrate(base, "0.8").defaults
    result = migrate("max_steps = 5\n", "0.8", bases=[base])
    assert (result.text, result.changes, result.defaults) == ("max_steps = 5\n", (), ())


PARTIAL = "# prime-configs: partial\n"
ENVS = BASE.removeprefix(MODEL)


@pytest.mark.parametrize(
    ("overlay", "options", "is_whole"),
    [(ENVS, {}, True), ("max_steps = 5", {}, False), (PARTIAL + ENVS, {}, False), (ENVS, {"partial": True}, False)],
    ids=["whole", "incomplete", "marked", "said"],
)
def test_an_overlay_that_completes_a_partial_base_is_a_whole_run(overlay, options, is_whole):
    result = migrate(overlay, "0.8", bases=[PARTIAL + MODEL], written_for="0.7", **options)
    assert (any("model.attn" in item.message for item in result.defaults), result.manual) == (is_whole, ())


def test_a_text_that_names_a_base_which_is_not_given_is_partial():
    result = migrate("# prime-configs: base rl.toml\ntrainer.model.fp8 = false\n", "0.8")
    assert "quantization" in result.text
    assert "the base is unknown" in result.changes[0].message


@pytest.mark.parametrize(
    ("base", "overlay"),
    [
        (
            "orchestrator.buffer.online_difficulty_filtering = true",
            "orchestrator.buffer.online_difficulty_filtering = false",
        ),
        ("orchestrator.train.num_workers = 2", "orchestrator.train.num_workers = 4"),
    ],
    ids=["filter", "workers"],
)
def test_an_old_overlay_does_not_lose_to_what_its_base_was_migrated_to(base, overlay):
    migrated = migrate(write_toml(merged(*map(tomli.loads, (BASE, base)))), "0.8").text
    result = migrate(overlay, "0.8", bases=[migrated])
    assert "depends on the base" in result.manual[0].message
    assert "the base is migrated already" in result.changes[0].message


def test_an_old_overlay_that_only_sets_the_replicas_needs_its_base():
    text = "deployment.num_prefill_replicas = 2\n"
    assert "depends on the base" in migrate(text, "0.8", "inference", partial=True, written_for="0.6").manual[0].message
    assert not migrate(text, "0.8", "inference", partial=True, written_for="0.7").manual


def test_an_overlay_that_is_known_to_be_old_is_unchecked_even_if_it_stays_as_it_is():
    def codes(version):
        return [item.code for item in migrate("max_steps = 5", "0.8", "rl", partial=True, written_for=version).changes]

    assert (codes("0.6"), codes("0.8")) == (["unchecked"], [])


def test_an_overlay_does_not_repeat_the_defaults_that_its_base_keeps():
    text = "[trainer.model]\nseq_len = 4096\n"
    result = migrate(text, "0.8", bases=[BASE], written_for="0.6", keep_defaults=True)
    assert (result.text, result.changes) == (text, ())


def test_a_text_that_is_taken_to_be_whole_says_so_where_that_matters():
    tuned = "model.name = '/models/tuned'\n[trainer]\n[orchestrator]\n"
    warning, note = migrate(tuned, "0.8").changes
    assert (note.code, "partial=True" in note.hint) == ("unchecked", True)
    assert migrate(tuned, "0.8", partial=False).changes == (warning,)
    assert "unchecked" not in [item.code for item in migrate(BASE, "0.8").changes]


@pytest.mark.parametrize(
    "overlay",
    ["orchestrator.training_mode = 'sft'", "trainer.loss = { ipo_mask_low = 0.1, ipo_mask_high = 0.3 }"],
    ids=["mode", "loss"],
)
def test_an_overlay_that_may_change_the_type_of_a_table_needs_its_base(overlay):
    assert "depends on the base" in migrate(overlay, "0.8", partial=True).manual[0].message
