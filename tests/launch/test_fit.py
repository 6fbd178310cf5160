"""The room on a card, and the longest sequences that it may hold."""

import statistics

import pytest
from launch.measured_peaks import comparison

from prime_configs import explain
from prime_configs.launch.fit import USUAL_PEAK

GPUS = "--deployment.num-train-gpus 4"


@pytest.fixture
def memory(config):
    return lambda flags, gpu, **kind: explain(config(flags, **kind), gpu=gpu).run.memory


def test_the_usual_peak_is_the_measured_median():
    assert statistics.median(peak / floor for _, peak, floor in comparison()) == pytest.approx(USUAL_PEAK, abs=0.01)


@pytest.mark.parametrize(("factor", "outlook"), [(0.99, "cannot fit"), (1.01, "tight"), (1.24, "tight"), (1.26, None)])
def test_the_outlook_goes_by_the_floor_and_the_usual_peak(memory, factor, outlook):
    floor = memory(GPUS, None).trainer_gib
    found = memory(GPUS, round(floor * factor, 3))
    assert (found.outlook, found.room_gib) == (outlook, pytest.approx(floor * (factor - 1), abs=0.01))


def test_the_server_may_have_the_least_room(memory):
    found = memory(f"{GPUS} --inference.gpu-memory-utilization 0.05", 80)
    assert (found.outlook, found.room_gib) == ("cannot fit", pytest.approx(4 - found.inference_gib))


def test_nothing_is_said_without_a_card_or_a_shape(memory):
    for found in (memory(GPUS, None), memory("--model.name some/other", 80)):
        assert (found.outlook, found.room_gib, found.longest_seq_len) == (None, None, None)


@pytest.mark.parametrize("flags", [GPUS, f"{GPUS} --trainer.model.ac None --trainer.model.ac-offloading None"])
def test_the_floor_passes_the_card_just_above_the_longest_length(memory, flags):
    longest = memory(flags, 40).longest_seq_len
    at, above = (memory(f"{flags} --seq-len {length}", 40).trainer_gib for length in (longest, longest + 1))
    assert at <= 40 < above


def test_a_longer_length_may_fit_where_a_shorter_does_not(memory):
    flags = f"{GPUS} --orchestrator.batch-size None --orchestrator.token-batch-size 500000"
    flags += " --orchestrator.max-inflight-episodes 64"
    accumulating, not_so = (memory(f"{flags} --seq-len {length}", None).trainer_gib for length in (100_000, 100_001))
    assert not_so < accumulating
    assert memory(flags, round(not_so + 0.1, 3)).longest_seq_len > 100_001


def test_a_model_may_be_too_large_at_any_length(config):
    assert "the trainer cannot fit at any length" in str(explain(config(""), gpu=24))
