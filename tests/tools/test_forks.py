"""Work that is shared among forks gives what one process would."""

import os
import sys

import pytest

from prime_configs.tools.sweep import forks

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks are only used on Linux")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(forks, "_usable_cores", lambda: 3)


@pytest.mark.parametrize(("items", "processes"), [(0, 0), (99, 1), (100, 2), (500, 3)])
def test_results_keep_their_order_and_little_work_is_not_shared(items, processes):
    results = list(forks.side_by_side(lambda number: (number, os.getpid()), range(items)))
    assert [number for number, _ in results] == list(range(items))
    assert len({process for _, process in results}) == processes


def test_an_error_in_a_fork_is_raised_in_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(forks.side_by_side(lambda number: 1 / (number - 7), range(300)))


def test_the_share_of_a_fork_that_dies_is_not_lost():
    caller = os.getpid()
    results = forks.side_by_side(lambda n: os._exit(1) if n > 20 and os.getpid() != caller else n, range(300))
    assert list(results) == list(range(300))


def test_the_work_is_done_where_no_process_may_be_started(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert list(forks.side_by_side(abs, range(300))) == list(range(300))


def test_forks_end_when_the_caller_stops_early():
    results = forks.side_by_side(lambda number: (os.getpid(), "x" * 10_000), range(3000))
    processes = {next(results)[0] for _ in range(3)} - {os.getpid()}
    results.close()
    assert len(processes) == 2
    assert not any(os.path.exists(f"/proc/{process}") for process in processes)
