"""The keys that the plugins inside verifiers 0.3.0 add to those that every harness, judge, env or taskset has."""

import functools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

from annotated_types import MinLen
from pydantic import Field

from prime_configs.core.config import BaseConfig
from prime_configs.core.rules import Outcomes, Rule, reject
from prime_configs.releases.common.types import Count, Natural, OpenTable, Positive
from prime_configs.releases.v0_8.agents import AgentConfig
from prime_configs.releases.v0_8.runtimes import RuntimeConfig


class Keys:
    """What a plugin, or a table of its own, takes: an annotation or further `Keys` for each key.

    Its rules see None for a key that is not written. With `text_too`, a string may stand in place of the table.
    """

    def __init__(
        self,
        types: Mapping[str, Any] = {},
        required: Sequence[str] = (),
        rules: Sequence[Rule] = (),
        text_too: bool = False,
    ) -> None:
        self.types, self.required, self.rules, self.text_too = types, required, rules, text_too

    @functools.cached_property
    def section(self) -> Any:
        """A class that checks these keys. It is made on first use, since most configs need none."""
        annotations = {
            name: (kind.section | str | None if kind.text_too else kind.section) if isinstance(kind, Keys) else kind
            for name, kind in self.types.items()
        }
        defaults = {name: None for name in self.types if name not in self.required}
        namespace = {"__module__": __name__, "__annotations__": annotations, "__rules__": list(self.rules)}
        return type("PluginKeys", (BaseConfig,), namespace | defaults)


def cdp_has_a_url(harness: Any) -> Outcomes:
    if (harness.browser == "cdp") != bool(harness.cdp_url):
        yield reject('browser = "cdp" and cdp_url only go together', "cdp_url", "browser")


def summary_limit_is_sound(harness: Any) -> Outcomes:
    limit = harness.summarize_at_tokens
    low, high = limit if isinstance(limit, tuple) else (limit, limit)
    if limit is not None and not 0 < low <= high:
        yield reject("summarize_at_tokens must be positive, and a range must not fall", "summarize_at_tokens")


def no_tool_is_disabled(harness: Any) -> Outcomes:
    if harness.disabled_tools:
        yield reject("its tools cannot be disabled", "disabled_tools", hint="choose them with builtin_skills")


def verdicts_differ(judge: Any) -> Outcomes:
    if judge.choices and (not all(judge.choices) or judge.choices[0].upper() == judge.choices[1].upper()):
        yield reject("choices must be two different words", "choices")


def server_is_named(taskset: Any) -> Outcomes:
    if not (taskset.env or taskset.base_url):
        yield reject("env or base_url is required", "env")


_VERSIONED = Keys({"version": str})
_PLAIN_VERSION = Annotated[str, Field(pattern=r"^[A-Za-z0-9._+-]+$")]
_FIELDS = {"question_field": str, "answer_field": str, "view": Literal["last_reply", "full_trace"]}
_TEXT_OR_FILE = Keys({"path": Path}, required=("path",), text_too=True)
_GAMES = Literal["Wordle-v0", "Wordle-v0-long", "Hangman-v0", "WordLadder-v0", "WordSearch-v0"]

HARNESSES = {
    "bash": Keys({"edit": bool, "search": bool}),
    "browser-use": Keys({"browser": Literal["chromium", "cdp"], "cdp_url": str | None}, rules=(cdp_has_a_url,)),
    "claude-code": Keys({"version": _PLAIN_VERSION}),
    "codex": Keys({"version": str, "multi_agent": bool}),
    "hermes-agent": Keys({"version": _PLAIN_VERSION, "use_bundled_skill": bool}),
    "kimi-code": _VERSIONED,
    "mini-swe-agent": _VERSIONED,
    "null": Keys(),
    "openclaw": Keys({"version": _PLAIN_VERSION, "use_bundled_skill": bool}),
    "pi": _VERSIONED,
    "pool": Keys({"version": _PLAIN_VERSION}),
    "rlm": Keys(
        {
            "version": str,
            "max_depth": int,
            "builtin_skills": list[Literal["edit", "search"]],
            "summarize_at_tokens": int | tuple[int, int] | None,
            "disabled_tools": Any,
        },
        rules=(summary_limit_is_sound, no_tool_is_disabled),
    ),
    "terminus-2": _VERSIONED,
}

JUDGES = {
    "reference": Keys(_FIELDS | {"choices": tuple[str, str]}, rules=(verdicts_differ,)),
    "rubric": Keys(
        _FIELDS | {"path": Path, "weights": dict[str, float], "max_criteria": int | None, "structured_output": bool},
        required=("path",),
    ),
}

ENVS = {
    "agentic-judge": Keys(
        {
            "solver": AgentConfig,
            "judge": AgentConfig,
            "share_runtime": bool,
            "task": Keys({"prompt": _TEXT_OR_FILE, "hint": _TEXT_OR_FILE, "rubric": Path | None}),
            "score": Keys({"task_weight": float, "judge_weight": float}),
        }
    ),
    "best-of-n": Keys({"agent": AgentConfig, "n": Count, "threshold": float}),
    "single-agent": Keys({"agent": AgentConfig}),
    "user-sim": Keys(
        {"assistant": AgentConfig, "user": AgentConfig, "persona": str, "done_marker": Annotated[str, MinLen(1)]}
    ),
}
DEFAULT_HARNESSES = {("user-sim", "user"): "null"}
"""By env and agent, where a harness table without an id is not bash's."""

TASKSETS = {
    "harbor": Keys(
        {"dataset": str, "repo": str | None, "registry_path": Path | None, "registry_url": str | None}
        | {"tasks": list[str] | None, "timeout_multiplier": Positive, "resource_multiplier": Positive}
        | dict.fromkeys(("ignore_timeouts", "require_image", "ignore_dockerfile", "ignore_separate_verifier"), bool)
    ),
    "lean": Keys(
        {
            "dataset": Keys(
                {"name": str, "split": str, "statement_column": str, "normalize_mathlib_imports": bool}
                | dict.fromkeys(
                    ("subset", "header_column", "imports_column", "name_column", "proof_column"), str | None
                ),
                required=("name",),
            ),
            "docker_image": str,
        },
        required=("dataset",),
    ),
    "openenv": Keys(
        {"env": str | None, "base_url": str | None, "use_docker": bool}
        | {"provider_kwargs": OpenTable, "resets": list[OpenTable]},
        rules=(server_is_named,),
    ),
    "textarena": Keys({"game": _GAMES}, required=("game",)),
}

TASKS = dict.fromkeys(TASKSETS, Keys()) | {
    "lean": Keys({"lean_project_path": str, "proof_file_path": str, "compile_timeout": int})
}
"""Each taskset's keys under `task`."""

TASKSET_ENVS = {
    "harbor": Keys({"agent": AgentConfig, "verifier_runtime": RuntimeConfig | None, "verifier_retries": Natural}),
    "lean": ENVS["single-agent"],
    "openenv": Keys({"player": AgentConfig}),
    "textarena": Keys({"player": AgentConfig}),
}
"""The env that each taskset runs in, unless `env.id` names another."""

BY_KEY = {"taskset.id": TASKSETS, "harness.id": HARNESSES, "env.id": ENVS, "env.taskset.id": TASKSET_ENVS}
BY_KEY |= {"judge.id": JUDGES, "judges.id": JUDGES}
