"""Checks that the parts of an `rl` config agree with each other."""

from typing import Any

from prime_configs.core.paths import as_path
from prime_configs.core.relations import read
from prime_configs.core.rules import Outcomes, reject
from prime_configs.releases.common.rl import BaseRLConfig

# prime-rl lets the trainer load this owner's converted copies of a model under another name.
_CONVERTED_COPIES = "Jackmin108/"
_BENCH_AT_THE_TOP = "delete bench in the parts, and set bench = true at the top level"


def policy_key(rl: BaseRLConfig, key: str) -> str:
    return f"orchestrator.{rl.orchestrator.__policy_key__}.{key}"


def must_agree(rl: BaseRLConfig, key: str, *others: str, hint: str | None = None) -> Outcomes:
    """Reject the config unless `key` is the same in the trainer, in the orchestrator and at `others`."""
    keys = (f"trainer.{key}", f"orchestrator.{key}", *others)
    values: list[Any] = [read(rl, as_path(path)) for path in keys]
    if any(value != values[0] for value in values):
        yield reject(f"the parts must have the same {key}", *keys, hint=hint or f"set {key} once, at the top level")


def on_in_both(rl: BaseRLConfig, name: str, *keys: str) -> Outcomes:
    """Requires a section to be on in both the trainer and the orchestrator, with equal `keys`, or off in both."""
    on = [getattr(part, name) is not None for part in (rl.trainer, rl.orchestrator)]
    if all(on):
        for key in keys:
            yield from must_agree(rl, f"{name}.{key}")
    elif any(on):
        message = f"{name} must be on in both the trainer and the orchestrator, or in neither"
        yield reject(message, f"trainer.{name}", f"orchestrator.{name}", hint=f"write [{name}] at the top level")


def folders_nest(rl: BaseRLConfig) -> Outcomes:
    if rl.trainer.output_dir != rl.orchestrator.output_dir.parent:
        yield reject(
            "the orchestrator's output_dir must be directly inside the trainer's",
            "orchestrator.output_dir",
            "trainer.output_dir",
            hint="set output_dir once, at the top level",
        )


def models_agree(rl: BaseRLConfig) -> Outcomes:
    part, model = ("inference", rl.inference.model) if rl.inference else ("trainer", rl.trainer.model)
    if model.name != rl.orchestrator.policy.name and (rl.inference or not model.name.startswith(_CONVERTED_COPIES)):
        message = f"the orchestrator and the {part} section must name the same model"
        yield reject(
            message, f"{part}.model.name", policy_key(rl, "name"), hint="set model.name once, at the top level"
        )


def chat_templates_agree(rl: BaseRLConfig) -> Outcomes:
    yield from must_agree(rl, "tokenizer.chat_template", *["inference.model.chat_template"] * bool(rl.inference))


def _one_part_benches(rl: BaseRLConfig) -> bool:
    """Whether `bench` is set in just one part. That makes `max_steps` and `ckpt` differ too, but is one mistake."""
    return (rl.trainer.bench is not None) != rl.orchestrator.bench and not rl.bench


def steps_agree(rl: BaseRLConfig) -> Outcomes:
    if not _one_part_benches(rl):
        hint = _BENCH_AT_THE_TOP if rl.trainer.bench or rl.orchestrator.bench else None
        yield from must_agree(rl, "max_steps", hint=hint)


def checkpoints_agree(rl: BaseRLConfig) -> Outcomes:
    if rl.trainer.bench is None:
        yield from on_in_both(rl, "ckpt", "interval", "resume_step")
    elif rl.orchestrator.ckpt is not None and not _one_part_benches(rl):
        message = "the trainer's own bench switches its ckpt off, so the orchestrator cannot have one"
        yield reject(message, "orchestrator.ckpt", "trainer.bench", hint=_BENCH_AT_THE_TOP)


def wandb_agrees(rl: BaseRLConfig) -> Outcomes:
    yield from on_in_both(rl, "wandb", "project")


def bench_agrees(rl: BaseRLConfig) -> Outcomes:
    if _one_part_benches(rl):
        message = "bench must be on in both the trainer and the orchestrator, or in neither"
        yield reject(message, "trainer.bench", "orchestrator.bench", hint=_BENCH_AT_THE_TOP)


def samples_fit_the_trainer(rl: BaseRLConfig) -> Outcomes:
    if rl.trainer.model.seq_len < rl.orchestrator.seq_len:
        yield reject(
            "the trainer's seq_len must be at least the orchestrator's",
            "trainer.model.seq_len",
            "orchestrator.seq_len",
            hint="set seq_len once, at the top level",
        )


AGREEMENT = (
    folders_nest,
    models_agree,
    chat_templates_agree,
    steps_agree,
    samples_fit_the_trainer,
    checkpoints_agree,
    wandb_agrees,
)
