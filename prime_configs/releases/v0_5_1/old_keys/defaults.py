"""Defaults that changed between 0.4.0 and 0.5.1."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.defaults import ChangedDefault
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import ALGORITHMS
from prime_configs.releases.history.revisions import Milestone
from prime_configs.releases.history.scopes import ENV, INFERENCE, ORCHESTRATOR, RL, SFT, TRAINER
from prime_configs.releases.history.trained_model import model_keys

_CONVERTED_MODELS = ("Qwen/Qwen3-30B-A3B", "moonshotai/Moonlight-16B-A3B-Instruct")
_POLICY_CLIENTS = ("client", "student.client", "model.client")
_TEACHER_CLIENTS = ("teacher.client", "algo.teacher", "algo.sampling.source")
_SESSION_HEADER = "extra_headers_from_state.X-Session-ID"
_LORA_MODULES = ["q_proj", "k_proj", "v_proj", "o_proj", "gate_proj", "up_proj", "down_proj", "experts"]
_FILTER_LISTS = ("filters", "post_batch_filters")


def _has_default_loss(trainer: DraftKey) -> bool:
    return not trainer["loss.type"].exists or trainer["loss.type"].holds("default")


def _names_converted_model(section: DraftKey) -> bool:
    return any(holder["model.name"].holds(*_CONVERTED_MODELS) for holder in (section, section.top))


def _leaves_key_variable_out(orchestrator: DraftKey) -> bool:
    teachers = [orchestrator[client] for client in _TEACHER_CLIENTS if orchestrator[client].is_table]
    return not _policy_client_has(orchestrator, "api_key_var") or any(not t["api_key_var"].exists for t in teachers)


def _old_key_variables(orchestrator: DraftKey) -> dict[str, str]:
    clients = [client for client in _TEACHER_CLIENTS if orchestrator[client].is_table]
    clients += [] if _policy_client_has(orchestrator, "api_key_var") else [_policy_client(orchestrator)]
    return {f"{client}.api_key_var": "OPENAI_API_KEY" for client in clients}


def _policy_client(orchestrator: DraftKey) -> str:
    """The key of the policy's client, in the spelling that a new key is to be written in."""
    default = "model.client" if orchestrator.target_has(ALGORITHMS) else "client"
    return next((client for client in _POLICY_CLIENTS if orchestrator[client].is_table), default)


def _policy_client_has(orchestrator: DraftKey, key: str) -> bool:
    return any(orchestrator[client][key].exists for client in _POLICY_CLIENTS)


def _leaves_alpha_out(orchestrator: DraftKey) -> bool:
    has_lora = orchestrator.top["trainer.model.lora"].is_table or bool(model_keys(orchestrator, "lora"))
    return has_lora and not model_keys(orchestrator, "lora.alpha")


def _section_sets(rl: DraftKey, key: str) -> bool:
    return rl["trainer"][key].exists or rl["orchestrator"][key].exists


def _enforces_a_filter(orchestrator: DraftKey) -> bool:
    return any(switch.holds(True) for name in _FILTER_LISTS for switch in orchestrator.matching(f"{name}.*.enforce"))


CHANGED_DEFAULTS = (
    ChangedDefault(
        TRAINER,
        "loss.type",
        "masks on importance ratios",
        "masks on probability differences",
        "0.5.0",
        when=_has_default_loss,
        even_if_written=True,
    ),
    ChangedDefault(
        TRAINER,
        "loss.type",
        "masks both ways",
        "masks one way, by the sign of the advantage",
        "0.5.1",
        when=_has_default_loss,
        even_if_written=True,
    ),
    ChangedDefault(
        TRAINER, "loss.kl_tau", "`0.0`", "`0.001`", "0.5.0", keep=0.0, when=lambda t: not t["loss.type"].holds("custom")
    ),
    ChangedDefault(
        TRAINER + SFT,
        "optim.betas2",
        "`0.999` for Muon, which never received it",
        "`0.95`",
        "0.5.0",
        keep=0.999,
        when=lambda section: section["optim.type"].holds("muon"),
    ),
    ChangedDefault(
        TRAINER,
        "model.fused_lm_head_token_chunk_size",
        "on, with 2048 vocabulary rows",
        '`"disabled"`',
        "0.5.0",
        until=Milestone("0.7.0"),
    ),
    ChangedDefault(
        TRAINER + SFT,
        "model.name",
        "replaced by a converted copy, for Qwen3-30B-A3B and Moonlight-16B-A3B-Instruct",
        "loaded as written",
        "0.5.0",
        when=_names_converted_model,
        even_if_written=True,
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "model.client.api_key_var",
        '`"OPENAI_API_KEY"`',
        '`"VLLM_API_KEY"`, in any client',
        "0.5.0",
        keep=_old_key_variables,
        when=_leaves_key_variable_out,
        even_if_written=True,
    ),
    ChangedDefault(ORCHESTRATOR, "model.lora.alpha", "`32.0`", "the trainer's", "0.5.0", when=_leaves_alpha_out),
    ChangedDefault(TRAINER + ORCHESTRATOR + SFT, "log.vf_level", '`"warn"`', '`"info"`', "0.5.0", keep="warn"),
    ChangedDefault(
        ORCHESTRATOR,
        "prime_monitor.base_url",
        "on the path `/api/internal/rft`",
        "on `/api/v1/rft`",
        "0.5.0",
        when=lambda orchestrator: orchestrator["prime_monitor"].is_table,
    ),
    ChangedDefault(
        RL,
        "monitors.wandb wandb",
        "two runs, with `-trainer` and `-orchestrator` after the name",
        "one run",
        "0.5.0",
        when=lambda rl: (rl["wandb"].is_table or rl["monitors.wandb"].is_table) and not rl["wandb.shared"].exists,
        even_if_written=True,
    ),
    ChangedDefault(
        RL,
        "log.level",
        '`"info"`, overwriting the sections\' own',
        "unset, so the sections' own count",
        "0.5.1",
        when=lambda rl: _section_sets(rl, "log.level"),
    ),
    ChangedDefault(
        RL,
        "output_dir",
        '`"outputs"`, overwriting the sections\' own',
        "unset, so the sections' own count",
        "0.5.1",
        when=lambda rl: _section_sets(rl, "output_dir"),
    ),
    ChangedDefault(
        RL,
        "trainer.tokenizer.name",
        '`"Qwen/Qwen3-0.6B"`, even under a top-level `model.name`',
        "the model's",
        "0.5.1",
        when=lambda rl: rl["model.name"].exists and not rl["tokenizer.name"].exists,
    ),
    ChangedDefault(ORCHESTRATOR, "renderer", "none, so the server tokenized", '`"auto"`', "0.5.1"),
    ChangedDefault(
        ORCHESTRATOR,
        "filters",
        "empty in 0.4.0 and only counting in 0.5.0",
        "a list that enforces `zero_advantage` (0.8: `post_batch_filters`)",
        "0.5.1",
        when=lambda orchestrator: (
            not (orchestrator["post_batch_filters"].exists or orchestrator["filters"].was_written)
        ),
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "filters",
        "masking a rollout when enforced",
        "keeping it from the trainer",
        "0.5.1",
        when=_enforces_a_filter,
        even_if_written=True,
    ),
    ChangedDefault(
        ENV,
        "max_retries",
        "`0`",
        "`3`",
        "0.5.1",
        keep=0,
        until=Milestone("0.7.0"),
        when=lambda env: not env.top[env.path[:-2]]["max_retries"].exists,
    ),
    ChangedDefault(
        ORCHESTRATOR,
        "buffer.hash_keys",
        '`["task", "prompt"]`',
        '`["env_name", "prompt"]`',
        "0.5.1",
        keep=["task", "prompt"],
        until=Milestone("0.6.0"),
    ),
    ChangedDefault(
        ORCHESTRATOR,
        f"model.client.{_SESSION_HEADER}",
        '`"example_id"`',
        '`"trajectory_id"`',
        "0.5.1",
        keep=lambda orchestrator: {f"{_policy_client(orchestrator)}.{_SESSION_HEADER}": "example_id"},
        when=lambda orchestrator: not _policy_client_has(orchestrator, _SESSION_HEADER),
        until=Milestone(LATER),
    ),
    ChangedDefault(
        TRAINER + SFT,
        "model.lora.target_modules",
        "eight names",
        "those, `fc1_latent_proj` and `fc2_latent_proj`",
        "0.5.1",
        keep=_LORA_MODULES,
        when=lambda section: section["model.lora"].is_table,
    ),
    ChangedDefault(
        INFERENCE,
        "vllm.tool_call_parser model.tool_call_parser",
        "off",
        '`"auto"`, chosen by the model\'s name',
        "0.5.1",
        keep=NONE,
    ),
    ChangedDefault(
        INFERENCE,
        "vllm.reasoning_parser model.reasoning_parser",
        "off",
        '`"auto"`, chosen by the model\'s name',
        "0.5.1",
        keep=NONE,
    ),
    ChangedDefault(
        RL,
        "inference.vllm.api_server_count inference.api_server_count",
        "mostly as written",
        "raised to fill the GPUs, as are `parallel.dp` and `data_parallel_size_local` on several nodes",
        "0.5.1",
        when=lambda rl: rl["inference"].is_table,
        even_if_written=True,
    ),
)
