"""A checkout and a config are dated by the weight of their keys."""

import pytest
import tomli

from prime_configs import schema_for
from prime_configs.releases import RELEASES
from prime_configs.releases.history.dating import GONE_KEYS, HISTORY, LATER, NEW_KEYS, versions_of
from prime_configs.releases.history.milestones import MONITORS, SOURCES
from prime_configs.releases.history.revisions import Milestone, Revision, number, revision_of
from prime_configs.releases.history.scopes import ORCHESTRATOR
from prime_configs.releases.history.versions import steps_to
from prime_configs.releases.history.written_for import infer_source

ALL_KEYS = sorted(
    {key for table in (NEW_KEYS, GONE_KEYS) for rows in table.values() for _, keys in rows for key in keys.split()}
)


def fork_of(release, toggled):
    """A checkout with a built-in release's fields, which has one key if that lacks it, and else lacks it."""
    checkout = Revision("a/fork")
    checkout.schema = lambda kind: schema_for(kind, release)
    declared = revision_of(release).declared
    any_field = declared(ORCHESTRATOR, "seq_len")

    def with_the_change(scope, key):
        found = declared(scope, key)
        return found if key != toggled else [] if found else any_field

    checkout.declared = with_the_change
    return checkout


def version_of(checkout):
    return [version for version in HISTORY if checkout.reached(Milestone(version))][-1]


@pytest.mark.parametrize("release", RELEASES)
def test_no_key_of_the_tables_speaks_against_a_built_in_release(release):
    def has(scope, key):
        return bool(revision_of(release).declared(scope, key))

    assert max(map(number, versions_of(NEW_KEYS, has))) == number(release)
    assert min(map(number, versions_of(GONE_KEYS, has))) > number(release)


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_no_single_key_changes_the_date_of_a_checkout(release):
    assert {number(version_of(fork_of(release, key))) for key in (*ALL_KEYS, "train.env")} == {number(release)}


def test_a_key_that_returns_stops_only_its_own_step():
    fork, plain = fork_of("0.8", "buffer"), revision_of("0.8")
    assert [step.old for step in steps_to(plain) if step not in steps_to(fork)] == ["buffer"]


def test_a_key_that_a_fork_lacks_does_not_bring_a_change_from_its_future():
    assert not fork_of("0.5.1", "wandb").reached(MONITORS)
    assert not fork_of("0.5.1", "train.source").reached(SOURCES)


@pytest.mark.parametrize(
    ("text", "oldest", "newest"),
    [
        ("", "0.4.0", LATER),
        ("max_off_policy_steps = 4\nconcurrency = {}", "0.9.0", "0.9.0"),
        ("train.env.retries = {}\ntrain.source = []", "0.8.0", LATER),
        ("train.env = []", "0.5.1", "0.7.0"),
        ("eval.sampling.max_completion_tokens = 5\nmax_staleness = 4", LATER, LATER),
        # A leftover among newer keys, and a fork's own key among older ones.
        ("max_async_level = 1\nconcurrency = {}\nmonitors = {}\ntrain.source = []", "0.9.0", LATER),
        ("buffer = {}\nfilters = []\nmonitors = {}", "0.4.0", "0.5.1"),
    ],
)
def test_a_config_is_dated_by_most_of_its_keys(text, oldest, newest):
    source = infer_source(tomli.loads(text), "orchestrator", revision_of(LATER))
    assert (source.oldest.version, source.newest.version) == (oldest, newest)
