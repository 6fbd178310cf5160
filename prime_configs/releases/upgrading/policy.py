"""What a draft says about the model in training, in whichever spelling. Several steps hang on it."""

from prime_configs.core.display import shown
from prime_configs.releases import release_module
from prime_configs.releases.upgrading.draft import Spot

DEFAULT_MODEL = "Qwen/Qwen3-0.6B"

_STUDENT_TABLES = ("student.model", "student", "model.model", "model")


def model_keys(section: Spot, key: str) -> list[Spot]:
    """Where a section writes `key` of its model. The orchestrator has had four places for that."""
    is_orchestrator = (section.path or (section.draft.kind,)) == ("orchestrator",)
    tables = _STUDENT_TABLES if is_orchestrator else ("model",)
    return [section[table][key] for table in tables if section[table][key].exists]


def policy_key(section: Spot) -> Spot | None:
    """The key that holds the name by which an orchestrator's or SFT's `auto` renderer is chosen."""
    top = section.draft.top
    spots = [section["tokenizer.name"], top["tokenizer.name"], *model_keys(section, "name")]
    spots += [top["inference.model.name"], top["model.name"]]
    return next((spot for spot in spots if spot.is_set and spot.value and isinstance(spot.value, str)), None)


def policy_name(section: Spot) -> str:
    key = policy_key(section)
    return key.value if key else DEFAULT_MODEL


def has_own_renderer(section: Spot) -> bool:
    """Whether the target's `auto` renderer knows the policy."""
    return policy_name(section) in release_module(section.draft.target, "models").MODEL_RENDERERS


def auto_renderer_fails(section: Spot) -> bool:
    is_auto = section["renderer"].is_missing or section["renderer.name"].holds("auto")
    return is_auto and not has_own_renderer(section)


def is_vision_run(section: Spot) -> bool:
    return any(spot.is_table for spot in [section.draft.top["model.vlm"], *model_keys(section, "vlm")])


def ask_for_renderer(section: Spot, advice: str) -> None:
    problem = f'has to be named, as "auto" does not know {shown(policy_name(section))}'
    section["renderer"].ask(advice, problem, because=policy_key(section))


def fall_back_to_chat_template(orchestrator: Spot) -> None:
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
