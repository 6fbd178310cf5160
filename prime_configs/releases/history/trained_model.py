"""What a draft says about the model in training, in whichever spelling. Several steps hang on it."""

from prime_configs.core.errors.formatting import shown
from prime_configs.releases.history.keys import DraftKey

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"

_STUDENT_TABLES = ("student.model", "student", "model.model", "model")


def model_keys(section: DraftKey, key: str) -> list[DraftKey]:
    """Where a section writes `key` of its model. The orchestrator has had four places for that."""
    is_orchestrator = (section.path or (section.draft.kind,)) == ("orchestrator",)
    tables = _STUDENT_TABLES if is_orchestrator else ("model",)
    return [section[table][key] for table in tables if section[table][key].exists]


def policy_key(section: DraftKey) -> DraftKey | None:
    """The key that holds the name by which an orchestrator's or SFT's `auto` renderer is chosen."""
    top = section.top
    keys = [section["tokenizer.name"], top["tokenizer.name"], *model_keys(section, "name")]
    keys += [top["inference.model.name"], top["inference.vllm.model"], top["model.name"]]
    return next((key for key in keys if key.is_set and key.value and isinstance(key.value, str)), None)


def policy_name(section: DraftKey) -> str:
    key = policy_key(section)
    return key.value if key else DEFAULT_MODEL


def auto_renderer_fails(section: DraftKey) -> bool:
    is_auto = section["renderer"].is_missing or section["renderer.name"].holds("auto")
    return is_auto and not section.draft.target.auto_renderer_knows(policy_name(section))


def picks_parsers_for(inference: DraftKey, name_starts: tuple[str, ...]) -> bool:
    """Whether the server leaves a parser to `auto`, for a model whose name starts in one of these ways."""
    table = inference["vllm"] if inference["vllm"].exists else inference["model"]
    name = inference["vllm.model"].get(inference["model.name"].get(inference.top["model.name"].value))
    is_auto = any(table[key].get("auto") == "auto" for key in ("tool_call_parser", "reasoning_parser"))
    return is_auto and str(name).startswith(name_starts)


def is_vision_run(section: DraftKey) -> bool:
    return any(key.is_table for key in [section.top["model.vlm"], *model_keys(section, "vlm")])


def ask_for_renderer(section: DraftKey, advice: str) -> None:
    problem = f'has to be named, as "auto" does not know {shown(policy_name(section))}'
    section["renderer"].ask(advice, problem, because=policy_key(section))


def fall_back_to_chat_template(orchestrator: DraftKey) -> None:
    """Name the default renderer, for a policy that `auto` does not know."""
    effect = (
        "the model has no renderer of its own, so its chat template is used; an env with tools also needs "
        "renderer.tool_parser, and a fine-tune of a known family can name that family's renderer"
    )
    name = orchestrator["renderer.name"]
    if is_vision_run(orchestrator):
        ask_for_renderer(
            orchestrator, "a vision model cannot use the default renderer; set renderer.name to its family"
        )
    elif name.exists:
        name.replace("default", effect)
    else:
        name.add("default", effect, because=policy_key(orchestrator) or orchestrator)
