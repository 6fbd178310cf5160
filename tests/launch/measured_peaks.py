"""Compares the memory floor with the peaks that Prime Intellect measured. Run it to print the docs' table.

`measured_peaks.csv` has the figures of each successful run in prime-rl's `benchmarks/baselines/` at v0.8.0, and of
the two from May that those of June replaced.
"""

import csv
import statistics
from pathlib import Path
from typing import NamedTuple

from prime_configs import check, explain, schema_for

JUNE = "2026-06"


class Benchmark(NamedTuple):
    model: str
    kind: str
    lora_rank: int
    gpus: int
    seq_len: int
    ac: str
    month: str


def measured_peaks():
    with open(Path(__file__).with_suffix(".csv"), encoding="utf-8") as file:
        for *settings, _card, peak in list(csv.reader(file))[1:]:
            yield Benchmark(*(int(cell) if cell.isdigit() else cell for cell in settings)), float(peak)


def floor_of(run):
    """0.5.1 still has the defaults of January and May: no offloading. Those of June are 0.8's."""
    model = {"name": run.model, "seq_len": run.seq_len, "ac": {}}
    if run.ac == "Offload":
        model["ac_offloading"] = {}
    if run.lora_rank:
        model["lora"] = {"rank": run.lora_rank}
    batch = 2 * run.gpus
    if run.kind == "sft":
        data = {"type": "fake", "batch_size": batch, "seq_len": run.seq_len}
        table = {"model": model, "data": data, "deployment": {"num_gpus": run.gpus}}
    else:
        model["fused_lm_head_token_chunk_size"] = 1024
        trainer = {"model": model, "data": {"fake": {"batch_size": batch}}}
        trainer["max_concurrent_runs"] = 4 if run.lora_rank else 1
        table = {
            "trainer": trainer,
            "orchestrator": {"model": {"name": run.model}, "renderer": {"name": "default"}},
            "deployment": {"num_train_gpus": run.gpus, "num_infer_gpus": 0},
        }
    report = check(schema_for(run.kind, "0.8" if run.month == JUNE else "0.5.1"), table)
    assert report.ok, report.diagnostics
    return explain(report.config).run.memory.trainer_gib


def comparison():
    """For each measurement: its settings, its peak and our floor."""
    peaks = list(measured_peaks())
    floors = {run: floor_of(run) for run in dict(peaks)}
    return [(run, peak, floors[run]) for run, peak in peaks]


def markdown(rows):
    shares = [floor / peak for _, peak, floor in rows]
    lines = [
        f"Over {len(rows)} measurements, the floor is {min(shares):.0%} to {max(shares):.0%} of the peak, "
        f"and {statistics.median(shares):.0%} at the median.",
        "",
        "| model | run | GPUs | tokens | month | peak | floor | share |",
        "| --- | --- | ---: | ---: | --- | ---: | ---: | ---: |",
    ]
    lowest = {run: (peak, floor) for run, peak, floor in sorted(rows, key=lambda row: -row[1])}
    for run, (peak, floor) in sorted(lowest.items()):
        name = run.model.partition("/")[2].removesuffix("-Instruct-2507")
        what = run.kind.upper() + ", LoRA" * bool(run.lora_rank) + ", offloaded" * (run.ac == "Offload")
        cells = (name, what, run.gpus, f"{run.seq_len:,}", run.month, f"{peak:.1f}", f"{floor:.1f}")
        lines.append(f"| {' | '.join(map(str, cells))} | {floor / peak:.0%} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(markdown(comparison()))
