"""The move from switches and a flat `[renderer]` to one typed table."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import TASKSETS, TYPED_RENDERERS
from prime_configs.releases.history.scopes import ORCHESTRATOR, SFT
from prime_configs.releases.history.steps import Drop, Move, Respell, rewrite
from prime_configs.releases.history.trained_model import (
    auto_renderer_fails,
    fall_back_to_chat_template,
    is_vision_run,
    policy_key,
)

_OLD_NAMES = {
    "qwen3_vl": "qwen3-vl",
    "glm5": "glm-5",
    "glm4.5": "glm-4.5",
    "deepseek_v3": "deepseek-v3",
    "kimi_k2": "kimi-k2",
    "kimi_k25": "kimi-k2.5",
    "nemotron3": "nemotron-3",
    "gpt_oss": "gpt-oss",
}
_WRITE_THE_RENDERER = "write the whole [renderer] that you mean, and delete this key"


@rewrite(
    ORCHESTRATOR,
    "use_token_client",
    since="0.5.1",
    summary='delete it, as a renderer now tokenizes the prompts; for `false`, write `renderer = "None"` (0.5.1 only)',
)
def token_client(orchestrator: DraftKey) -> None:
    switch = orchestrator["use_token_client"]
    if not orchestrator["use_renderer"].exists and switch.ask_without_base(_WRITE_THE_RENDERER):
        return
    if not switch.holds(False) or is_vision_run(orchestrator):
        switch.remove("prompts are now tokenized by a renderer, not by the server")
    elif orchestrator["use_renderer"].exists or orchestrator["renderer"].exists:
        switch.remove()
    else:
        switch.move_to(orchestrator["renderer"], NONE)


@rewrite(
    ORCHESTRATOR,
    "use_renderer",
    since="0.5.1",
    summary='delete it; for `false`, write `renderer = "None"` in place of any `[renderer]` (0.5.1 only, and not '
    "for a vision model)",
    new="renderer",
)
def renderer_switch(orchestrator: DraftKey) -> None:
    switch, renderer = orchestrator["use_renderer"], orchestrator["renderer"]
    if not switch.holds(False):
        _switch_on(switch, renderer)
    elif is_vision_run(orchestrator):
        switch.ask("vision models need a renderer; delete this key, and name one in [renderer]")
    else:
        if renderer.is_table:
            renderer.remove(reason="it was switched off")
        switch.move_to(renderer, NONE)


@rewrite(
    SFT,
    "use_renderer",
    since="0.5.1",
    summary="delete it; for `true`, write a `[renderer]` with a `name`, and for `false`, none",
)
def sft_renderer_switch(sft: DraftKey) -> None:
    switch, renderer = sft["use_renderer"], sft["renderer"]
    if switch.holds(False):
        renderer.remove(reason="it was switched off")
        switch.switch_off(renderer, NONE)
    elif switch.holds(True) and renderer.is_missing:
        switch.move_to(renderer["name"], "auto")
    else:
        _switch_on(switch, renderer)


def _switch_on(switch: DraftKey, renderer: DraftKey) -> None:
    """Remove a `use_renderer = true`, or ask if a base that had it off may have lost its `[renderer]`."""
    if renderer["name"].exists or not switch.ask_without_base(_WRITE_THE_RENDERER):
        switch.remove()


@rewrite(ORCHESTRATOR + SFT, since=TYPED_RENDERERS, when="`renderer` without `name`", summary='add `name = "auto"`')
def nameless_renderer(section: DraftKey) -> None:
    if section["renderer"].is_table and section["renderer.name"].is_missing:
        section["renderer.name"].add("auto", because=section["renderer"])


@rewrite(
    ORCHESTRATOR + SFT,
    since=TYPED_RENDERERS,
    when='`renderer.tool_parser` or `renderer.reasoning_parser`, with a name other than `"default"`',
    summary='write `name = "default"` where `"auto"` does not know the model; otherwise delete both',
)
def parsers(section: DraftKey) -> None:
    name, keys = section["renderer.name"], [section["renderer.tool_parser"], section["renderer.reasoning_parser"]]
    if not any(key.exists for key in keys) or not name.exists or name.holds("default"):
        return
    if auto_renderer_fails(section):
        name.replace("default")
    elif name.holds("auto") and section.draft.partial and policy_key(section) is None:
        name.ask('write "default" if "auto" does not know the model, or else delete the parsers', "takes no parsers")
    else:
        for key in keys:
            key.remove(reason="only the default renderer read it")


@rewrite(
    ORCHESTRATOR,
    since=TYPED_RENDERERS,
    until=TASKSETS,
    when='a model that `"auto"` does not know, outside `training_mode = "sft"`',
    summary='write `renderer.name = "default"`, which uses the chat template. By hand for a vision model',
)
def model_without_renderer(orchestrator: DraftKey) -> None:
    if auto_renderer_fails(orchestrator) and not orchestrator["training_mode"].holds("sft"):
        fall_back_to_chat_template(orchestrator)


STEPS = (
    Move(ORCHESTRATOR + SFT, "renderer.settings", "renderer", since="0.5.1"),
    Move(ORCHESTRATOR, "renderer.pool_size renderer_pool_size", "pool_size", since="0.5.1"),
    Drop(SFT, "renderer.pool_size renderer_pool_size", since="0.5.1"),
    token_client,
    renderer_switch,
    sft_renderer_switch,
    nameless_renderer,
    Respell(ORCHESTRATOR + SFT, "renderer.name", _OLD_NAMES, since="0.5.1"),
    parsers,
    model_without_renderer,
)
