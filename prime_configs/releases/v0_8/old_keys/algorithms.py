"""The move from `student`, `teacher`, `training_mode` and `advantage` to `model` and `algo`."""

from prime_configs.core.tables import NONE
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.milestones import ALGORITHMS
from prime_configs.releases.history.revisions import Milestone, lacks
from prime_configs.releases.history.scopes import ORCHESTRATOR, TRAINING_ENV, in_each_client
from prime_configs.releases.history.steps import Drop, Move, rewrite
from prime_configs.releases.history.trained_model import DEFAULT_MODEL

_TEACHER_TABLES = {"opd": "algo.teacher", "sft": "algo.sampling.source"}
_DEFAULT_URLS = ["http://localhost:8000/v1"]
_PENALTY_COEFFICIENT = 0.25
_NO_TIMEOUTS = "request timeouts cannot be set here"


@rewrite(
    ORCHESTRATOR,
    "training_mode teacher",
    since=ALGORITHMS,
    summary='write the mode as `algo.type` (delete `"rl"`), and the teacher\'s name and client keys in one table: '
    '`algo.teacher` for `"opd"`, `algo.sampling.source` for `"sft"`',
)
def training_mode(orchestrator: DraftKey) -> None:
    mode, teacher = orchestrator["training_mode"], orchestrator["teacher"]
    if teacher.holds(NONE):
        teacher.remove()
    if mode.holds("opd", "sft") and teacher.is_missing:
        mode.ask("this mode needs a teacher that is served elsewhere; give its name and URL in teacher")
    elif mode.holds("opd", "sft"):
        if not teacher.is_table and mode.ask_without_base("write the teacher here too, as the mode decides its place"):
            return
        effect = "the opd loss now masks only tokens whose probability fell by over 0.2" if mode.holds("opd") else None
        if teacher.is_table:
            _flatten_teacher(teacher, orchestrator[_TEACHER_TABLES[mode.value]])
        mode.move_to(orchestrator["algo.type"], effect=effect)
        for section in (orchestrator, *orchestrator["train"].envs()):
            section["advantage"].remove(reason="this loss did not weigh by it")
    elif teacher.exists:
        teacher.ask('only "opd" and "sft" take a teacher; write one of them as training_mode, or delete the teacher')
    elif mode.holds("rl") and not mode.ask_without_base("delete it if the base has no teacher either"):
        mode.switch_off(orchestrator["algo.type"], "grpo")


def _flatten_teacher(teacher: DraftKey, flat: DraftKey) -> None:
    if teacher["model.name"].is_missing:
        flat["name"].add(DEFAULT_MODEL, because=teacher)
    if teacher["client.base_url"].is_missing and not teacher["client.elastic"].is_set:
        flat["base_url"].add(_DEFAULT_URLS, because=teacher)
    teacher["model.name"].move_to(flat["name"])
    for key in teacher["client"].children():
        key.move_to(flat[key.path[-1:]])
    for key in teacher["model"].children():
        key.remove("a teacher has only a name and the keys of a client")
    for table in (teacher["model"], teacher["client"], teacher):
        table.remove_if_empty()


@rewrite(
    ORCHESTRATOR + TRAINING_ENV,
    "advantage",
    since=ALGORITHMS,
    summary='write `algo`: the default advantage is `type = "grpo"`, and a penalty\'s `coef` is '
    "`algo.length_penalty.num_output_tokens_weight`; raw rewards, custom advantages and the other penalties are gone",
)
def advantage(section: DraftKey) -> None:
    old, penalty = section["advantage"], section["advantage.length_penalty"]
    if not old.exists or _ask_for_algorithm(old):
        return
    if penalty.holds(NONE) and not penalty.is_in_list:
        penalty.switch_off(section["algo.length_penalty"], NONE)
    elif (penalty.is_table or old.is_in_list) and old.ask_without_base("write the whole algo table that you mean"):
        return
    if not old["length_weighted_baseline"].holds(False):
        old["length_weighted_baseline"].remove("the baseline is now the plain group mean")
    if penalty.is_table:
        section["algo.type"].add("grpo", because=old)
        _convert_penalty(penalty, section["algo.length_penalty"])
    elif section.is_in_list:
        # An env's own table overrode the orchestrator's, and has to go on doing so.
        old.move_to(section["algo"], {"type": "grpo"})
    old.remove()


def _ask_for_algorithm(old: DraftKey) -> bool:
    """Whether the advantage is one that no `algo` reproduces."""
    penalty = old["length_penalty"]
    if old.holds(NONE) or old["type"].holds("custom"):
        old.ask("raw-reward and imported advantages are gone, so choose an algo.type")
    elif penalty["type"].holds("tokens", "turns") or penalty["gate_by_correctness"].holds(True):
        penalty.ask(
            "the only length penalty is algo.length_penalty, a different formula with weights for output tokens, "
            "input tokens and turns"
        )
    else:
        return False
    return True


def _convert_penalty(old: DraftKey, new: DraftKey) -> None:
    effect = "length is now measured against the group's longest rollout, not seq_len"
    if old["coef"].exists:
        old["coef"].move_to(new["num_output_tokens_weight"], effect=effect)
    else:
        new["num_output_tokens_weight"].add(_PENALTY_COEFFICIENT, effect, because=old)
    new["num_input_tokens_weight"].add(0.0, because=old)
    new["num_turns_weight"].add(0.0, because=old)


def _client_key_is_gone(key: str, version: str) -> Milestone:
    return Milestone(version, lacks(ORCHESTRATOR, f"model.client.{key} student.client.{key}"))


STEPS = (
    Move(ORCHESTRATOR, "student.model student model.model", "model", since=ALGORITHMS),
    Move(ORCHESTRATOR, "client", "model.client", since=ALGORITHMS),
    training_mode,
    advantage,
    *(
        Drop(
            ORCHESTRATOR + TRAINING_ENV,
            in_each_client(key),
            since=_client_key_is_gone(key, version),
            safe=(default,),
            effect=effect,
        )
        for key, default, version, effect in (
            ("timeout", 1200, "0.7.0", _NO_TIMEOUTS),
            ("connect_timeout", 30, "0.7.0", _NO_TIMEOUTS),
            ("dp_rank_count", 1, "0.8.0", "a router now spreads requests over the ranks"),
        )
    ),
)
