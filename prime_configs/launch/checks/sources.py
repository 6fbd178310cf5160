"""Checks of the environments that a run trains and evaluates on, and of how their rollouts are sampled."""

from prime_configs.core.errors.formatting import listed, shown_key
from prime_configs.launch.checks.messages import FAILS, WASTED, Warnings, for_each, header, warning
from prime_configs.launch.facts import Fact, if_known
from prime_configs.launch.parts import EnvSource
from prime_configs.launch.run import Run

_GROUP_BASELINES = ("grpo", "max_rl")


def _sampled(run: Run) -> list[EnvSource]:
    """The sources whose rollouts the policy samples and is trained on."""
    if not run.orchestrator.training or run.trainer.fake_data.get() is not None or run.job.bench:
        return []
    return [source for source in run.sources if (source.algorithm or run.orchestrator.algorithm).get() != "sft"]


def _own_or_shared(own: Fact[int], shared: Fact[int]) -> Fact[int]:
    """The shared key if it gave the source its value, so that one mistake is reported once."""
    return shared if own.get() in (None, shared.get_if_known()) else own


def there_is_something_to_train_on(run: Run) -> Warnings:
    sources = run.orchestrator.training
    if sources.value == [] and run.job.infer_nodes.get_if_known() != 0:  # With none, no orchestrator is started.
        message = f"there is {'no environment' if sources.name == 'env' else 'nothing'} to train on"
        yield warning(FAILS, message, sources, hint=f"add a [[{header(sources)}]] entry")


def every_source_has_a_port(run: Run) -> Warnings:
    first = run.orchestrator.first_env_port
    if first.value + len(run.sources) + len(run.evaluations) - 1 > 65535:
        yield warning("out-of-range", "the last source's port would be above 65535", first)


@for_each(lambda run: run.sources)
def groups_fit_the_batch(source: EnvSource, run: Run) -> Warnings:
    size, in_flight, batch = source.group_size, run.orchestrator.in_flight, run.orchestrator.batch_size
    if not size.is_written:
        return
    if size.size > (in_flight.get() or size.size) and run.since("0.8"):
        message = "a group of this source is larger than the episodes that may run at once"
        yield warning("mismatch", message, size, in_flight, hint=f"raise {in_flight.name}")
    elif batch.size % size.size and run.since("0.8"):
        yield warning("mismatch", "batch_size is not a multiple of this source's group_size", size, batch)


def shared_request_fields_arrive(run: Run) -> Warnings:
    orchestrator = run.orchestrator
    for shared, sources in (
        (orchestrator.request_fields, run.sources),
        (orchestrator.eval_request_fields, run.evaluations),
    ):
        for source in sources if (names := shared.get_if_known()) else ():
            own = source.request_fields.get_if_known()
            if own is not None and (lost := [shown_key((name,)) for name in names or () if name not in own]):
                lacks = listed(lost[:5], "and")
                message = f"an entry's own extra_body replaces the shared one whole, so it lacks {lacks}"
                yield warning("dropped", message, source.request_fields, shared, hint="repeat those keys in the entry")


@for_each(_sampled)
def groups_can_be_compared(source: EnvSource, run: Run) -> Warnings:
    orchestrator = run.orchestrator
    algorithm, advantage = source.algorithm or orchestrator.algorithm, source.advantage or orchestrator.advantage
    has_baseline = algorithm.get() in _GROUP_BASELINES or (algorithm.get(), advantage.get()) == ("rl", "default")
    size = _own_or_shared(source.group_size, orchestrator.group_size)
    if has_baseline and size.get() == 1 and source.has_one_agent:
        yield from group_has_several(size, "a rollout is its own baseline, so every advantage is zero")


def group_has_several(size: Fact[int], outcome: str) -> Warnings:
    if size.get() == 1:
        message = f"in a group of one, {outcome}"
        yield warning(WASTED, message, size, hint=f"set {size.key} to 2 or more; 8 and 16 are usual")


@for_each(_sampled)
def rollouts_differ(source: EnvSource, run: Run) -> Warnings:
    shared = run.orchestrator.temperature
    if source.temperature.get() == 0:
        message = "at temperature 0 a group's rollouts are all the same, and the trainer divides the logits by zero"
        hint = "use a temperature above 0; 1.0 is usual"
        yield warning(WASTED, message, shared if shared.get() == 0 else source.temperature, hint=hint)


@for_each(_sampled)
def sampling_is_not_truncated(source: EnvSource, run: Run) -> Warnings:
    """The server reports log-probabilities over the tokens that it kept, and the trainer over all of them."""
    for name in ("top_k", "min_p"):
        own, shared = source.at(f"sampling.extra_body.{name}"), run.orchestrator.at(f"train.sampling.extra_body.{name}")
        is_on = isinstance(own.get(), (int, float)) and own.value > 0
        if is_on and not run.server.passes("logprobs_mode") and run.until("0.9"):
            message = f"{name} truncates sampling and the trainer does not replay that, so importance ratios are biased"
            yield warning("mismatch", message, _own_or_shared(own, shared), hint="delete it; it is safe for evaluation")


@for_each(lambda run: (*_sampled(run), *run.evaluations))
def answers_fit(source: EnvSource, run: Run) -> Warnings:
    orchestrator, server = run.orchestrator, run.server
    if not source.max_tokens:
        return
    is_trained = source.prefix.startswith(f"{orchestrator.training.key}.")
    limit = _own_or_shared(source.max_tokens, orchestrator.max_tokens if is_trained else orchestrator.eval_max_tokens)
    context = if_known(lambda: _context(run)) or 0
    if 0 < context <= limit.size:
        extent = "fill" if context == limit.size else "be longer than"
        message = f"answers may {extent} the server's whole context of {context:,} tokens"
        hint = f"set it below {context}, with room for the prompt"
        yield warning("mismatch", message, limit, server.max_model_len or server.model, hint=hint)
    elif is_trained:
        # Up to 0.8 the trainer packs the samples, and the orchestrator's length reaches only legacy environments.
        by_trainer = run.trainer and not source.package_id and run.is_surely_between("0.5.1", "0.8")
        length = run.trainer.seq_len if by_trainer else orchestrator.seq_len
        if limit.size > length.size:
            message = "answers may be longer than seq_len, and the trainer never sees the tokens beyond it"
            hint = f"set it below {length.size}, or raise seq_len above {limit.size}"
            yield warning(WASTED, message, limit, length, hint=hint)


def _context(run: Run) -> int | None:
    server = run.server
    if server.max_model_len.get() is None and server and not server.stretches_context:
        return run.server_shape.context
    return server.max_model_len.get()


CAUTIONS = (there_is_something_to_train_on, every_source_has_a_port, groups_fit_the_batch, shared_request_fields_arrive)
CHECKS = (groups_can_be_compared, rollouts_differ, sampling_is_not_truncated, answers_fit)
