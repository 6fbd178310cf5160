import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import pytest
from pydantic import Field, SecretStr

from prime_configs import BaseConfig, ConfigError, Follows, Moved, derive, explain, load, override, schema_for

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

RUN = """\
seq_len = 4096
[deployment]
num_infer_gpus = 4
[trainer]
[orchestrator]
rollouts_per_example = 4
[orchestrator.train.sampling]
temperature = 0.7
[[orchestrator.train.env]]
id = "math"
ratio = 3
[[orchestrator.train.env]]
id = "code.v2"
ratio = 1
[inference]
parallel.dp = 2
"""


@pytest.fixture
def rl(write):
    return lambda *args: load(schema_for("rl"), write("rl.toml", RUN), args=args)


class Adam(BaseConfig):
    type: Literal["adam"] = "adam"
    beta: float = 0.9


class SGD(BaseConfig):
    type: Literal["sgd"] = "sgd"
    momentum: float = 0.0
    """How much of the last step is kept."""


def round_up(job):
    yield derive("width", -(-job.width // 8) * 8, "width", why="it is rounded up", quiet=True)


class Job(BaseConfig):
    size: int = Field(4, ge=1)
    """How big it is."""
    width: int = 0
    name: str = "job"
    folder: Path = Path("out")
    api_key: str | None = None
    login: SecretStr | None = None
    optim: Annotated[Adam | SGD, Field(discriminator="type")] = Adam()

    __shorthands__ = [Moved("bulk", "size", deprecated=False, both="layer")]
    __rules__ = [Follows("width", "size", compute=lambda size: size * 3), round_up]


def chain(origin):
    """Each first source, as far as they go."""
    return [(origin.path, origin.value, origin.place), *(chain(origin.sources[0]) if origin.sources else ())]


def test_a_default_comes_with_its_description_and_type():
    found = explain(Job(), "size")
    assert (found.value, found.default, found.origin.state) == (4, 4, "default")
    assert (found.description, found.accepts, found.feeds) == ("How big it is.", "an integer, at least 1", ("width",))


def test_the_winning_layer_and_those_it_beat_under_any_name(write, monkeypatch):
    monkeypatch.setenv("JOB_SIZE", "3")
    files = write("a.toml", "\nbulk = 1\n"), write("b.toml", "size = 2\n")
    origin = explain(load(Job, *files, env_prefix="JOB_", args=["--size", "5"]), "size").origin
    assert origin.place == "--size 5"
    assert [(other.path, other.place) for other in origin.overrides] == [
        ("size", "JOB_SIZE"),
        ("size", "b.toml:1"),
        ("bulk", "a.toml:2"),
    ]


def test_mappings_are_told_apart_by_number():
    origin = explain(load(Job, {"size": 1}, {"size": 2}), "size").origin
    assert (origin.place, origin.overrides[0].place) == ("mapping 2", "mapping 1")


def test_several_derivations_of_one_key_form_one_chain():
    origin = explain(Job(size=5), "width").origin
    assert chain(origin) == [("width", 16, "derived"), ("width", 15, "derived"), ("size", 5, "given")]
    assert origin.overrides == ()


def test_an_override_is_a_layer():
    origin = explain(override(Job(size=5), {"size": 6}), "size").origin
    assert (origin.place, [other.value for other in origin.overrides]) == ("override size", [5])


def test_a_config_that_skipped_validation():
    assert explain(Job.model_construct(size=9), "size").origin.state == "written"


def test_a_reference_leads_to_what_it_names(write):
    job = load(Job, write("job.toml", 'size = 2\nname = "n${size}"\nfolder = "${.name}"\n'))
    assert chain(explain(job, "folder").origin) == [
        ("folder", "n2", "job.toml:3"),
        ("name", "n2", "job.toml:2"),
        ("size", 2, "job.toml:1"),
    ]


def test_the_chain_goes_through_a_shared_key_to_the_flag_and_the_file_it_beat(rl):
    origin = explain(rl("--seq-len", "512"), "orchestrator.train.env.0.extra_env_kwargs.max_seq_len").origin
    assert chain(origin)[1:] == [("orchestrator.seq_len", 512, "derived"), ("seq_len", 512, "--seq-len 512")]
    assert [(other.value, other.place) for other in origin.sources[0].sources[0].overrides] == [(4096, "rl.toml:1")]


def test_a_written_value_that_a_rule_replaced(rl):
    origin = explain(rl(), "inference.parallel.dp").origin
    assert chain(origin) == [("inference.parallel.dp", 4, "derived"), ("deployment.num_infer_gpus", 4, "rl.toml:3")]
    assert [(other.value, other.place) for other in origin.overrides] == [(2, "rl.toml:16")]


def test_a_key_that_a_rule_adds_to_an_inherited_table_overrides_nothing(rl):
    assert explain(rl(), "orchestrator.train.env.0.sampling.extra_body.top_k").origin.overrides == ()


def test_a_key_of_an_inherited_section_leads_to_its_namesake():
    table = {"algo": {"type": "max_rl"}, "train": {"source": [{"legacy": {"id": "a"}}]}}
    origin = explain(load(schema_for("orchestrator", "0.8"), table), "train.source.0.algo.type").origin
    assert chain(origin)[-1] == ("algo.type", "max_rl", "given")


@pytest.mark.parametrize(
    ("typed", "own"),
    [
        ("--orchestrator.rollouts-per-example", "orchestrator.group_size"),
        ("orchestrator.model.name", "orchestrator.student.model.name"),
        ("orchestrator.client.base-url", "orchestrator.student.client.base_url"),
        ("orchestrator.env[1].id", "orchestrator.train.env.1.id"),
        ("orchestrator.train.env.math.ratio", "orchestrator.train.env.0.ratio"),
        ("orchestrator.train.env[code.v2].ratio", "orchestrator.train.env.1.ratio"),
        ('orchestrator.train.env."code.v2".ratio', "orchestrator.train.env.1.ratio"),
    ],
)
def test_a_key_is_taken_as_it_would_be_written(rl, typed, own):
    assert explain(rl(), typed).path == own


@pytest.mark.parametrize(
    ("typed", "hint"),
    [
        ("trainer.optim.lrr", "did you mean trainer.optim.lr?"),
        ("trainr.optim.lr", "did you mean trainer.optim.lr?"),
        ("trainer.model.lora.rnak", "did you mean trainer.model.lora.rank?"),
        ("gpu_memory_utilization", "did you mean inference.gpu_memory_utilization?"),
        ("orchestrator.train.env.7.id", 'orchestrator.train.env has "math" and "code.v2"'),
        ("orchestrator.train.env[maths]", 'did you mean "math"?'),
        ("seq_len.x.y", "prime-configs keys searches the keys and their descriptions"),
    ],
)
def test_an_unknown_key_gets_the_nearest(rl, typed, hint):
    with pytest.raises(ConfigError) as raised:
        explain(rl(), typed)
    assert [(item.code, item.hint) for item in raised.value.diagnostics] == [("unknown-key", hint)]


def test_a_key_that_this_config_leaves_out_says_why(rl):
    assert explain(rl(), "trainer.model.lora.rank").origin.why == "trainer.model.lora is switched off"
    found = explain(Job(), "optim.momentum")
    assert (found.origin.state, found.description) == ("unset", "How much of the last step is kept.")
    assert found.origin.sources[0].value == "adam"


def test_a_section_explains_all_its_keys(rl):
    keys = explain(rl(), "inference.parallel").keys
    assert [(key.path, key.origin.state) for key in keys] == [
        ("inference.parallel.tp", "default"),
        ("inference.parallel.dp", "derived"),
    ]


def test_a_part_of_a_config_still_knows_its_parent(rl):
    assert chain(explain(rl().trainer, "model.seq_len").origin)[-1] == ("seq_len", 4096, "rl.toml:1")


def test_secrets_are_masked_wherever_they_went(write, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "hunter-three")
    text = 'api_key = "hunter-one"\nname = "x ${api_key}"\nfolder = "${oc.env:MY_TOKEN}"\nlogin = "hunter-four"\n'
    job = load(Job, write("job.toml", text), args=["--api-key", "hunter-two"])
    for found in (explain(job), explain(job, "")):
        assert "hunter" not in f"{found} {found!r} {json.dumps(asdict(found))}"
    assert explain(job, "name").value == "x ***"


def test_the_overview_parts_written_from_derived():
    overview = explain(Job(bulk=5))
    assert [(origin.path, origin.value) for origin in overview.written + overview.derived] == [
        ("bulk", 5),
        ("width", 16),
    ]
    assert (overview.run, overview.defaults) == (None, 6)


def test_the_overview_sums_up_the_run(rl):
    run = explain(rl()).run
    assert (run.renderer, run.renderer_is_auto) == ("qwen3", True)
    assert run.environments == {"math": 0.75, "code.v2": 0.25}
    assert run.batch == {"rollouts": 128, "examples": 32, "group_size": 4, "in_flight": 128}
    assert [nodes.gpus for nodes in run.nodes] == [{"training": 1, "inference": 4, "idle": 3}]


def test_a_batch_that_is_no_multiple_of_its_groups_is_not_shown_as_a_product():
    table = {"batch_size": 128, "train": {"source": [{"legacy": {"id": "a"}, "group_size": 3}]}}
    with pytest.warns(UserWarning, match="not a multiple"):
        config = load(schema_for("orchestrator", "0.8"), table)
    assert "128 rollouts, in groups of 3" in str(explain(config))


def test_a_huge_run_still_fits_one_screen():
    sources = [{"legacy": {"id": f"env{number}"}} for number in range(40)]
    deployment = {"type": "multi_node", "num_train_nodes": 5000, "num_infer_nodes": 3, "gpus_per_node": 72}
    table = {"trainer": {}, "orchestrator": {"train": {"source": sources}}, "inference": {}, "slurm": {}}
    screen, _, rest = str(explain(load(schema_for("rl", "0.8"), table, {"deployment": deployment}))).partition("\n\n")
    assert len(screen.splitlines()) < 24
    assert max(map(len, screen.splitlines())) <= 80
    assert "[TTTTTTTTTTTTTTTT] x 5000  360000 training" in screen
    assert "34 more" in screen
    assert "orchestrator.train.source.*.sampling.extra_body.top_k = -1  40 entries" in rest


@pytest.mark.parametrize(
    ("key", "choice", "default"),
    [
        ("trainer.optim.type", "muon", "adamw"),
        ("inference.deployment.type", "multi_node", "single_node"),
        ("orchestrator.post_batch_filters.0.type", "repetition", None),
    ],
    ids=["a section", "one that is switched off", "an entry of a list"],
)
def test_a_tag_takes_the_choices_of_every_variant(key, choice, default):
    config = load(schema_for("rl", "0.8"), {"trainer": {"optim": {"type": "sgd"}}, "orchestrator": {}})
    tag = explain(config, key)
    assert (f'"{choice}"' in tag.accepts, tag.default, tag.required) == (True, default, default is None)
