"""What this release's orchestrator derives and checks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from prime_configs.core.rules import Outcomes, derive, reject, sets, warn
from prime_configs.core.shorthands import Rewriting, dropped
from prime_configs.core.tables import Table
from prime_configs.releases.common.cautions import header
from prime_configs.releases.common.renderer_rules import unknown_model
from prime_configs.releases.common.sampling import request_token_ids
from prime_configs.releases.v0_5_1.environments import workers_for

if TYPE_CHECKING:
    from prime_configs.releases.v0_5_1.orchestrator import OrchestratorConfig


def discard_unusable_client(table: Table, rewriting: Rewriting) -> None:
    if "client" not in table:
        return
    if not isinstance(table["client"], Table):
        value, origin = table.take("client")
        hint = 'write client.base_url = ["http://..."]'
        rewriting.report(dropped(value, origin or ("client",), "it is not a table", hint=hint))
    elif not isinstance((table.find(("student",)) or Table()).get("client", Table()), Table):
        table.take("client")  # Merging would hide that `student.client` is no table, which is an error.


def teacher_matches_the_mode(config: OrchestratorConfig) -> Outcomes:
    if config.training_mode == "rl" and config.teacher is not None:
        hint = 'set training_mode = "opd" or "sft", or delete the teacher'
        yield reject('the mode "rl" takes no teacher', "teacher", "training_mode", hint=hint)
    elif config.training_mode != "rl" and config.teacher is None:
        hint = f"add [{header(config, 'teacher')}], with model.name and client.base_url"
        yield reject(f'the mode "{config.training_mode}" needs a teacher', "teacher", "training_mode", hint=hint)


@sets("renderer")
def teacher_rollouts_need_no_renderer(config: OrchestratorConfig) -> Outcomes:
    if config.training_mode == "sft":
        why = 'in the mode "sft", the teacher\'s server tokenizes'
        yield derive("renderer", None, "training_mode", why=why, hint="delete the renderer")


def renderer_is_there_when_needed(config: OrchestratorConfig) -> Outcomes:
    if config.renderer is not None:
        return
    if config.pool_size is not None:
        yield reject("pool_size needs a renderer, and there is none", "pool_size", "renderer", hint="delete pool_size")
    if config.student.model.vlm is not None:
        hint = 'delete renderer = "None"' if config.training_mode != "sft" else 'use the mode "rl" or "opd"'
        yield reject("a vision model needs a renderer, and there is none", "student.model.vlm", "renderer", hint=hint)


def auto_knows_the_model(config: OrchestratorConfig) -> Outcomes:
    otherwise = (
        '; or set it to "default" for the model\'s chat template; or set renderer = "None" to let the server tokenize'
    )
    if error := unknown_model(config, otherwise):
        yield error


def set_up_training_environments(config: OrchestratorConfig) -> Outcomes:
    for index, env in enumerate(config.train.env):
        key = f"train.env.{index}"
        why, hint = "it is taken from the orchestrator's seq_len", "set seq_len instead"
        yield derive(f"{key}.extra_env_kwargs.max_seq_len", config.seq_len, "seq_len", why=why, hint=hint)
        if config.training_mode != "sft":
            yield from request_token_ids(key, env.sampling, "training_mode")
        if env.num_workers == "auto":
            workers, why = workers_for(config.max_inflight_rollouts or 1), "a worker handles 256 rollouts"
            yield derive(f"{key}.num_workers", workers, "max_inflight_rollouts", why=why, quiet=True)


def teacher_is_named(config: OrchestratorConfig) -> Outcomes:
    teacher = config.teacher
    if teacher is None:
        return
    if "name" not in teacher.model.model_fields_set:
        message = "the teacher has no name, so it is the default model"
        yield warn("surprising-default", message, "teacher", "teacher.model.name", hint="set teacher.model.name")
    if teacher.client.elastic is None and "base_url" not in teacher.client.model_fields_set:
        message = "the teacher has no URL, so it is looked for at the student's default one"
        yield warn(
            "surprising-default", message, "teacher", "teacher.client.base_url", hint="set teacher.client.base_url"
        )
