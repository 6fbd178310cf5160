"""Defaults that follow other keys, through layers, old keys and subclasses. The schema is shaped like SkyRL's."""

import operator
import pickle
from typing import Any

import pytest

from prime_configs import BaseConfig, Follows, Moved, Removed, check, dumps, extend, load, loads, override


class Model(BaseConfig):
    path: str = "small"


class Role(BaseConfig):
    model: Model = Model()


class Algorithm(BaseConfig):
    max_seq_len: int = 0
    temperature: float = 1.0


class Trainer(BaseConfig):
    policy: Role = Role()
    ref: Role = Role()
    algorithm: Algorithm = Algorithm()
    max_prompt_length: int = 512
    rope_scaling: dict[str, Any] | None = None
    rope_theta: float | None = None

    __rules__ = [Follows("ref.model.path", "policy.model.path")]


class Sampling(BaseConfig):
    max_generate_length: int = 1024
    temperature: float = 1.0
    top_p: float = 1.0


class Engine(BaseConfig):
    backend: str = "vllm"
    num_engines: int = 1
    engine_init_kwargs: dict[str, Any] = {}


class Generator(BaseConfig):
    sampling_params: Sampling = Sampling()
    eval_sampling_params: Sampling = Sampling(temperature=0.0)
    inference_engine: Engine = Engine()
    max_input_length: int = 0
    rope_scaling: dict[str, Any] | None = None
    rope_theta: float | None = None
    batched: bool = False

    __shorthands__ = [
        Moved("backend", "inference_engine.backend"),
        Moved("num_inference_engines", "inference_engine.num_engines"),
        Removed("model_name", "the policy's model is served"),
    ]
    __rules__ = [Follows("eval_sampling_params.max_generate_length", "sampling_params.max_generate_length")]


TEMPERATURES = ("trainer.algorithm.temperature", "generator.sampling_params.temperature")


class Run(BaseConfig):
    trainer: Trainer = Trainer()
    generator: Generator = Generator()

    __rules__ = [
        Follows(
            "trainer.algorithm.max_seq_len",
            "generator.max_input_length",
            "generator.sampling_params.max_generate_length",
            compute=operator.add,
        ),
        Follows("generator.max_input_length", "trainer.max_prompt_length"),
        Follows("generator.rope_scaling", "trainer.rope_scaling"),
        Follows("generator.rope_theta", "trainer.rope_theta"),
        Follows(*TEMPERATURES),
    ]


class StrictRun(Run):
    __rules__ = [Follows(*TEMPERATURES, when="always")]


def run(*args):
    return load(Run, args=args)


def told(*args, cls=Run):
    return check(cls, args=args).diagnostics


def test_a_partly_written_table_keeps_its_defaults():
    args = ["generator.sampling_params.max_generate_length=8192", "generator.eval_sampling_params.top_p=0.7"]
    assert run(*args).generator.eval_sampling_params == Sampling(max_generate_length=8192, temperature=0, top_p=0.7)
    explicit = run(*args, "generator.eval_sampling_params.max_generate_length=1024")
    assert explicit.generator.eval_sampling_params.max_generate_length == 1024


def test_defaults_follow_final_values_and_chain():
    trainer = {"policy": {"model": {"path": "medium"}}, "rope_scaling": {"factor": 2}, "rope_theta": 1e6}
    config = load(Run, {"trainer": trainer}, args=["trainer.policy.model.path=large", "trainer.max_prompt_length=2048"])
    assert config.trainer.ref.model.path == "large"
    assert (config.generator.rope_scaling, config.generator.rope_theta) == ({"factor": 2}, 1e6)
    assert (config.generator.max_input_length, config.trainer.algorithm.max_seq_len) == (2048, 3072)


def test_a_default_yields_but_a_derived_key_is_refused():
    derived, source = (f"{key}={value}" for key, value in zip(TEMPERATURES, (0.3, 0.6), strict=True))
    assert run(source, derived).trainer.algorithm.temperature == 0.3
    (error,) = told(source, derived, cls=StrictRun)
    assert error.code == "derived-key" and all(key in error.message for key in TEMPERATURES)

    config = load(StrictRun, args=[source])
    assert config.trainer.algorithm.temperature == 0.6
    assert loads(StrictRun, dumps(config, resolved=True)) == config


def test_there_is_no_plus_but_a_free_table_takes_any_key():
    assert "subclass" in told("+trainer.algorithm.foo=1")[0].hint
    assert [(item.code, item.path) for item in told("trainer.algorithm.foo=1")] == [
        ("unknown-key", "trainer.algorithm.foo")
    ]
    engine = run("generator.inference_engine.engine_init_kwargs.foo=1").generator.inference_engine
    assert engine.engine_init_kwargs == {"foo": 1}


class Dapo(Algorithm):
    overlong_buffer_len: int = 512


def test_a_mounted_subclass_survives_later_merges():
    config = load(extend(Run, {"trainer.algorithm": Dapo}), args=["trainer.algorithm.overlong_buffer_len=64"])
    merged = override(config, {"trainer.algorithm": {"temperature": 0.5}})
    assert merged.trainer.algorithm == Dapo(overlong_buffer_len=64, temperature=0.5, max_seq_len=1536)


def test_an_object_of_a_subclass_survives_later_merges():
    config = Run(trainer={"algorithm": Dapo(overlong_buffer_len=64)})
    merged = override(config, {"trainer.algorithm.temperature": 0.5})
    assert merged.trainer.algorithm == Dapo(overlong_buffer_len=64, temperature=0.5, max_seq_len=1536)


def test_legacy_paths_are_translated_with_a_warning():
    table = {"backend": "sglang", "num_inference_engines": 4, "model_name": "x", "batched": True}
    report = check(Run, {"generator": table})
    assert report.config.generator.inference_engine == Engine(backend="sglang", num_engines=4)
    assert report.config.generator.batched
    assert {item.path for item in report.diagnostics} == {f"generator.{key}" for key in table if key != "batched"}
    assert {item.severity for item in told("generator.backend=sglang", "generator.model_name=x")} == {"warning"}


@pytest.mark.parametrize(
    ("other", "code", "path"),
    [
        ("generator.inference_engine.backend=vllm", "duplicate-key", "generator.backend"),
        ("generator.bached=true", "unknown-key", "generator.bached"),
    ],
)
def test_an_error_beside_a_legacy_key_is_the_only_one(other, code, path):
    errors = [(item.code, item.path) for item in told("generator.backend=sglang", other) if item.severity == "error"]
    assert errors == [(code, path)]


def test_a_section_stands_alone_with_what_it_followed():
    trainer = run("trainer.max_prompt_length=2048", "trainer.policy.model.path=large").trainer
    assert trainer.algorithm.max_seq_len == 3072
    for alone in (pickle.loads(pickle.dumps(trainer)), loads(Trainer, dumps(trainer)), Trainer(**trainer.model_dump())):
        assert alone == trainer
    changed = override(trainer, {"policy.model.path": "huge"})
    assert (changed.ref.model.path, changed.algorithm.max_seq_len) == ("huge", 3072)
