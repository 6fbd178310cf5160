import random
from typing import Annotated, Literal

import pytest
from pydantic import Field

from prime_configs import BaseConfig, Follows, diff, load, loads, migrate, override, schema_for
from prime_configs.core.paths import leaves
from prime_configs.tools.config_values import plain_values

pytestmark = pytest.mark.filterwarnings("ignore::prime_configs.ConfigWarning")

MATH, CODE = {"id": "math"}, {"id": "code", "args": {"level": 2}}


def rl(*args, env=(MATH, CODE), **table):
    base = {"trainer": {}, "orchestrator": {"train": {"env": list(env)}}, "inference": {}}
    return load(schema_for("rl"), base, table, args=args)


def outline(a, b):
    return {change.path: [effect.path for effect in change.effects] for change in diff(a, b)}


class Adam(BaseConfig):
    type: Literal["adam"] = "adam"
    beta: float = 0.9


class SGD(BaseConfig):
    type: Literal["sgd"] = "sgd"
    momentum: float = 0.0


class Job(BaseConfig):
    rows: int = 2
    columns: int = 2
    cells: int = 0
    name: str = "job"
    limit: float = 1.0
    api_key: str | None = None
    optim: Annotated[Adam | SGD, Field(discriminator="type")] = Adam()
    stages: list[Adam] = []
    extra: dict[str, object] = {}

    __rules__ = [Follows("cells", "rows", "columns", compute=lambda rows, columns: rows * columns)]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        pytest.param(["--orchestrator.group-size", "4"], ["--orchestrator.rollouts-per-example", "4"], id="an alias"),
        pytest.param(["--trainer.optim.type", "adamw", "--orchestrator.batch-size", "128"], [], id="written defaults"),
        pytest.param(
            ["--max-steps", "5"], ["--trainer.max-steps", "5", "--orchestrator.max-steps", "5"], id="a shared key"
        ),
        pytest.param(["--model.name", "Qwen/Qwen3-0.6B"], [], id="a shared default"),
        pytest.param(["--trainer.optim.lr", "1"], ["--trainer.optim.lr", "1.0"], id="an integer for a float"),
        pytest.param(
            ["--deployment.num-infer-gpus", "4", "--inference.parallel.dp", "4"],
            ["--deployment.num-infer-gpus", "4"],
            id="a derived value that is written",
        ),
    ],
)
def test_spelling_is_no_difference(a, b):
    assert diff(rl(*a), rl(*b)) == diff(rl(*b), rl(*a)) == []


def test_named_entries_are_matched_by_name():
    assert diff(rl(), rl(env=[CODE, MATH])) == []
    assert outline(rl(), rl(env=[CODE | {"args": {"level": 3}}, MATH])) == {
        "orchestrator.train.env[code].args.level": []
    }


def test_an_added_entry_is_its_written_keys():
    (change,) = diff(rl(), rl(env=[{"id": "new"}, MATH, CODE]))
    assert (change.path, change.before, change.after.value) == ("orchestrator.train.env[new].id", None, "new")
    assert change.effects == ()
    assert "orchestrator.train.env[new].sampling.temperature" in [other.path for other in change.incidental]


def test_a_table_is_no_cause_if_keys_are_written_below_it():
    assert list(outline(Job(), Job(extra={"a": {"b": {"c": 1}}}))) == ["extra.a.b.c"]


def test_lora_is_the_reason_for_a_single_api_server():
    gpus = ("--deployment.num-infer-gpus", "4")
    found = outline(rl(*gpus), rl(*gpus, "--trainer.model.lora.rank", "4", "--max-steps", "5"))
    assert "inference.api_server_count" in found["trainer.model.lora.rank"]


def test_an_entry_that_only_changed_its_name_is_still_that_entry():
    assert outline(rl(), rl("--orchestrator.train.env.0.id", "sums")) == {"orchestrator.train.env[sums].id": []}


def test_a_written_list_removes_the_default_entries_it_leaves_out():
    changes = diff(rl(), rl(orchestrator={"filters": [{"type": "zero_advantage"}]}))
    assert [(change.path, change.kind, change.after) for change in changes] == [
        ("orchestrator.filters[gibberish]", "written", None),
        ("orchestrator.filters[repetition]", "written", None),
    ]


def test_entries_without_names_go_by_position():
    assert outline(Job(stages=[{}, {}]), Job(stages=[{}, {"beta": 0.5}])) == {"stages.1.beta": []}


def test_each_effect_stands_beneath_its_cause():
    found = outline(rl(), rl("--seq-len", "512", "--trainer.model.lora.rank", "4", "--trainer.optim.lr", "0.1"))
    assert found.keys() == {"seq_len", "trainer.model.lora.rank", "trainer.optim.lr"}
    assert found["trainer.optim.lr"] == []
    assert found["seq_len"] == [
        "trainer.model.seq_len",
        "orchestrator.seq_len",
        "orchestrator.train.env[math].extra_env_kwargs.max_seq_len",
        "orchestrator.train.env[code].extra_env_kwargs.max_seq_len",
    ]
    assert {"inference.enable_lora", "orchestrator.student.model.lora.name"} < set(found["trainer.model.lora.rank"])


def test_an_effect_of_two_causes_stands_beneath_both():
    assert outline(Job(), Job(rows=3, columns=3)) == {"rows": ["cells"], "columns": ["cells"]}
    assert outline(Job(rows=1, columns=4), Job()) == {"rows": [], "columns": []}


def test_a_change_has_both_values_and_places(write):
    job = load(Job, write("job.toml", "\nrows = 3\n"))
    (change,) = diff(job, override(job, {"rows": 4}))
    assert [(side.value, side.place) for side in (change.before, change.after)] == [
        (3, "job.toml:2"),
        (4, "override rows"),
    ]


def test_another_variant_brings_its_own_keys():
    (change,) = diff(Job(), Job(optim={"type": "sgd"}))
    assert (change.path, [other.path for other in change.incidental]) == (
        "optim.type",
        ["optim.beta", "optim.momentum"],
    )


def test_sections_that_are_switched_on_and_off():
    assert outline(rl(), rl(ckpt={}, max_steps=1))["ckpt"] == ["trainer.ckpt", "orchestrator.ckpt"]
    on = rl("--trainer.ckpt.interval", "5", "--orchestrator.ckpt.interval", "5")
    off = override(on, {"trainer.ckpt": None, "orchestrator.ckpt": None})
    assert outline(on, off) == {f"{part}.ckpt": [f"{part}.ckpt.interval"] for part in ("trainer", "orchestrator")}


def test_a_reference_is_an_effect_of_what_it_names():
    a, b = (load(Job, {"name": "n${limit}", "limit": limit, "api_key": str(limit)}) for limit in (10, 20))
    assert outline(a, b) == {"limit": ["name"], "api_key": []}


def test_values_are_compared_as_toml_sees_them():
    assert diff(Job(limit=float("nan")), Job(limit=float("nan"))) == []
    assert outline(Job(extra={"a": 1}), Job(extra={"a": True, "b": None})) == {"extra.a": [], "extra.b": []}
    assert outline(Job(extra={"a": 1}), Job(extra={"a": {"b": 1}})).keys() == {"extra.a.b"}


def test_a_changed_secret_is_noticed_but_not_shown():
    (change,) = diff(Job(api_key="hunter-one"), Job(api_key="hunter-two"))
    assert str(change).startswith('~ api_key = "***", changed')
    assert "hunter" not in repr(change)


def test_long_values_are_shown_where_they_part():
    (change,) = diff(Job(name="x" * 200 + "old"), Job(name="x" * 200 + "new"))
    assert '"...xxxxxxxxxxxxold" -> "...xxxxxxxxxxxxnew"' in str(change)


def test_parts_of_configs_can_be_compared():
    assert outline(rl().trainer, rl(seq_len=64).trainer) == {"model.seq_len": []}


def test_a_migration_leaves_only_what_the_release_changes():
    text = "[trainer]\n[orchestrator]\nmax_inflight_rollouts = 200\nmodel.name = 'Qwen/Qwen3-0.6B'\n"
    text += "[[orchestrator.train.env]]\nid = 'a'\nargs.x = 1\n[orchestrator.eval]\neval_base_model = false\n"
    text += "[[orchestrator.eval.env]]\nid = 'b'\n"
    old, new = loads(schema_for("rl"), text), loads(schema_for("rl", "0.8"), migrate(text, to="0.8").text)
    (change,) = diff(old, new)
    assert (change.kind, change.before.value, change.after.value) == ("schema", "rl 0.5.1", "rl 0.8")
    effects = {effect.path: effect for effect in change.effects}
    assert effects["trainer.model.optim_cpu_offload"].after.value is True
    assert "not retried" in effects["orchestrator.train.max_retries"].note
    assert not [path for path in effects if "inflight" in path or "skip_first_step" in path or "args.x" in path]

    edited = override(new, {"orchestrator.max_inflight_episodes": 300})
    slip, _ = diff(edited, old)
    assert (slip.before.value, slip.after.path) == (300, "orchestrator.max_inflight_rollouts")


FLAGS = [
    "--seq-len 512",
    "--bench",
    "--wandb.name x",
    "--ckpt.interval 3",
    "--trainer.model.lora.rank 8",
    "--trainer.optim.type sgd",
    "--deployment.num-infer-gpus 4",
    "--inference.parallel.dp 2",
    "--orchestrator.batch-size 512",
    "--orchestrator.train.sampling.temperature 0.5",
    "--orchestrator.eval.interval 7",
]


@pytest.mark.parametrize("seed", range(20))
def test_every_value_that_differs_is_reported(seed):
    pick = random.Random(seed)
    a, b = (rl(*" ".join(pick.sample(FLAGS, 3)).split()) for _ in range(2))
    changes = [other for change in diff(a, b) for other in (change, *change.effects, *change.incidental)]
    reported = {side.path for change in changes for side in (change.before, change.after) if side}
    old, new = (dict(leaves(plain_values(config))) for config in (a, b))
    differing = {".".join(map(str, key)) for key in old | new if old.get(key) != new.get(key)}
    assert differing <= reported
