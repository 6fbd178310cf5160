"""The end of `legacy` envs, and of the `-v1` that told a taskset from one."""

from prime_configs.core.errors.formatting import listed
from prime_configs.releases.history.env_packages import package_of, successors
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import TASKSETS_ONLY
from prime_configs.releases.history.scopes import ENV, ENV_SERVER
from prime_configs.releases.history.steps import rewrite

# Those that v0.8.0 ships with -v1, and main without. A taskset of the user's own keeps its name.
_SHIPPED = """
    aime24 aime25 aime26 alphabet-sort apex-shortlist arxivmath automationbench bfcl-v3 browsecomp browsecomp-plus
    charxiv clbench code-golf color-codeword deepdive deepseek-prover deepwiki enterprise-ops-gym forth-lang
    frontierscience general-agent glossary goedel-pset gpqa graphwalks gsm8k hle humaneval i3-code i3-logic i3-math
    i3-science ifbench ifeval kimina kuhn-poker livecodebench longbenchpro longcot longcot-mini longpdfs math-env
    math500 mcp-atlas minif2f mmlu-pro mmmu mmmu-pro mrcr-v2 multiswe nl2repobench numina oolong-pairs oolong-real
    oolong-synth openenv-wordle openseeker openswe openthoughts-tblite papersearchqa patterned-needle-in-haystack
    pinchbench programbench prolog proposer-solver proverbench r2e-gym redsearcher reverse-text s1-deepresearch scaleswe
    scicode scratchpad senior-swe-bench simpleqa simpleqa-verified swebench-multilingual swebench-pro swebench-verified
    swelego swerebench-v2 swesmith tau2-bench tau2-synth tau3-bench terminal-bench-2 terminal-lego tmax triviaqa
    unscramble uuid-ctf verbatim-copy virl39k wideseek wiki-search wikispeedia wordle
"""
_WITH_ENV_ENDING = ("automationbench", "longcot", "programbench", "swesmith")
_IDS = ("env.id", "env.taskset.id", "env.taskset.task.judge.id", "env.taskset.task.judges.*.id")
_NO_BRIDGE = "only tasksets run now, so name one as env.taskset.id, with its own keys in place of args"


def _new_id(old: str) -> str:
    """A shipped taskset's id without its `v1` ending. It keeps its dashes or underscores."""
    stem, separator, ending = old[:-3], old[-3:-2], old[-2:]
    if ending != "v1" or separator not in ("-", "_") or stem.replace("_", "-") not in _SHIPPED.split():
        return old
    return f"{stem}{separator}env" if stem in _WITH_ENV_ENDING else stem


@rewrite(ENV + ENV_SERVER, "legacy", since=TASKSETS_ONLY, summary=f"delete it without an `id`. By hand: {_NO_BRIDGE}")
def legacy(env: DraftKey) -> None:
    old = env["legacy.id"]
    if not old.is_set:
        env["legacy"].remove(reason="it was unused without an id")
        return
    found = package_of(str(old.value).rpartition("/")[2].partition("@")[0])
    tasksets = [_new_id(name) for name in successors(found[0])] if found else []
    old.ask(f"{_NO_BRIDGE}; its successor is {listed(tasksets)}" if tasksets else _NO_BRIDGE)


@rewrite(
    ENV + ENV_SERVER,
    since=TASKSETS_ONLY,
    when="the id of a shipped taskset, env or judge that ends in `-v1`",
    summary="write it without that ending; a source without a `name` is then reported under the new id",
)
def id_endings(env: DraftKey) -> None:
    for pattern in _IDS:
        names_the_source = pattern in _IDS[:2] and env.is_in_list and not env["name"].is_set
        effect = "this source has no name, so its metrics and logs take the new id" if names_the_source else None
        for key in env.matching(pattern):
            if isinstance(key.value, str):
                key.replace(_new_id(key.value), effect)


STEPS = (legacy, id_endings)
