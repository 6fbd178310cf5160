"""Old keys of the inference server."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.scopes import INFERENCE
from prime_configs.releases.history.steps import Ask, Respell, rewrite


@rewrite(
    INFERENCE,
    "model.enable_auto_tool_choice",
    since="0.5.0",
    summary='write `model.tool_call_parser`: a parser such as `"hermes"` for `true`, and `"None"` for `false`',
)
def tool_choice(inference: DraftKey) -> None:
    switch, parser = inference["model.enable_auto_tool_choice"], inference["model.tool_call_parser"]
    if switch.holds(True) and parser.is_missing:
        switch.move_to(parser, "hermes")
    elif switch.holds(True) and not parser.exists:
        switch.ask_without_base('write the parser as tool_call_parser, such as "hermes", and delete this key')
    elif switch.holds(False) and parser.exists:
        parser.replace(NONE)
    elif switch.holds(False):
        switch.move_to(parser, NONE)
    switch.remove()


STEPS = (
    tool_choice,
    Respell(INFERENCE, "all2all_backend", {"flashinfer_all2allv": "flashinfer_nvlink_two_sided"}, since="0.5.1"),
    Ask(
        INFERENCE,
        "all2all_backend",
        values=("naive", "pplx"),
        since="0.5.1",
        advice='choose "allgather_reducescatter", "deepep_high_throughput", "deepep_low_latency", '
        '"flashinfer_nvlink_one_sided" or "flashinfer_nvlink_two_sided"',
    ),
)
