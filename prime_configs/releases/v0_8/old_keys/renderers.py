"""Old renderer keys, and files that relied on running without a renderer."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import SFT_RENDERERS, TASKSETS
from prime_configs.releases.history.scopes import ORCHESTRATOR, SFT
from prime_configs.releases.history.steps import Drop, rewrite
from prime_configs.releases.history.trained_model import (
    ask_for_renderer,
    auto_renderer_fails,
    fall_back_to_chat_template,
)

# The first switch that is on decides.
_RETENTIONS = {"preserve_all_thinking": "all", "preserve_thinking_between_tool_calls": "tool_cycle"}
_ALWAYS_RENDERED = "a renderer now always does the tokenizing"
_NAME_A_RENDERER = "the default renderer cannot keep thinking; name a model's renderer, or give up the option"
_DEEPSEEK_THINKING = '"deepseek-v3" never opens a thinking block now, and "deepseek-r1" always does'
_SFT_RENDERER = "SFT needs a model-specific renderer; set renderer.name to the one whose template this model uses"


@rewrite(
    ORCHESTRATOR + SFT,
    " ".join(f"renderer.{switch}" for switch in _RETENTIONS),
    since="0.7.0",
    summary='write `renderer.thinking_retention = "all"`, or `"tool_cycle"` for thinking between tool calls; '
    "the default renderer has neither",
)
def thinking_retention(section: DraftKey) -> None:
    renderer = section["renderer"]
    switch = next((switch for switch in _RETENTIONS if renderer[switch].holds(True)), None)
    written = [renderer[key] for key in _RETENTIONS if renderer[key].exists]
    is_settled = len(written) == len(_RETENTIONS) or switch == next(iter(_RETENTIONS))
    if written and not is_settled and written[0].ask_without_base("write the thinking_retention that you mean"):
        return
    if switch and renderer["name"].holds("default"):
        renderer[switch].ask(_NAME_A_RENDERER)
    elif switch:
        effect = "thinking is kept while a rollout is extended turn by turn, but a full re-render follows the template"
        renderer[switch].move_to(renderer["thinking_retention"], _RETENTIONS[switch], effect)
    elif written:
        written[0].switch_off(renderer["thinking_retention"], NONE)
    for key in written:
        key.remove()


@rewrite(
    ORCHESTRATOR + SFT,
    since="0.6.0",
    when='`renderer.enable_thinking` with the name `"deepseek-v3"`',
    summary=f"delete it if it is `false`. By hand: {_DEEPSEEK_THINKING}",
)
def deepseek_thinking(section: DraftKey) -> None:
    switch = section["renderer.enable_thinking"]
    if section["renderer.name"].holds("deepseek-v3") and switch.exists:
        if switch.holds(False):
            switch.remove()
        else:
            switch.ask(f"{_DEEPSEEK_THINKING}; name the one that you mean, and delete this key")


@rewrite(
    ORCHESTRATOR,
    since=TASKSETS,
    when='a model that `"auto"` does not know',
    summary='write `renderer.name = "default"`, which uses the chat template. By hand for a vision model, '
    "or with `thinking_retention`",
)
def model_without_renderer(orchestrator: DraftKey) -> None:
    if auto_renderer_fails(orchestrator):
        if orchestrator["renderer.thinking_retention"].is_set:
            ask_for_renderer(orchestrator, _NAME_A_RENDERER)
        else:
            fall_back_to_chat_template(orchestrator)


@rewrite(
    SFT,
    since=SFT_RENDERERS,
    when='the renderer `"default"`, or a model that `"auto"` does not know, unless all data is fake',
    summary=f"By hand: {_SFT_RENDERER}",
)
def sft_without_renderer(sft: DraftKey) -> None:
    if sft["data.type"].holds("fake") and not sft["val"].is_set:
        return
    if sft["renderer.name"].holds("default"):
        sft["renderer.name"].ask(_SFT_RENDERER)
    elif auto_renderer_fails(sft):
        ask_for_renderer(sft, _SFT_RENDERER)


STEPS = (
    Drop(ORCHESTRATOR, "renderer", values=(NONE,), since="0.7.0", effect=_ALWAYS_RENDERED),
    Drop(SFT, "renderer", values=(NONE,), since="0.8.0", effect=_ALWAYS_RENDERED),
    thinking_retention,
    deepseek_thinking,
    model_without_renderer,
    sft_without_renderer,
)
