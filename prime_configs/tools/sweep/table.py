"""A sweep as a table: each point's verdict, its memory and its cost."""

from collections.abc import Collection, Sequence
from typing import Any

from prime_configs.core.errors.formatting import shortened
from prime_configs.launch.fit import memory_on_card
from prime_configs.launch.memory import Memory
from prime_configs.launch.run import Run
from prime_configs.tools.sweep.forks import side_by_side
from prime_configs.tools.sweep.points import Point, Sweep
from prime_configs.tools.sweep.sweep import Choice


def memories_of(result: Sweep[Any], hardware: dict[str, Any]) -> dict[str, Memory]:
    """By the name of each valid point. Of a config without facts, nothing is known."""

    def measured(point: Point[Any]) -> tuple[str, Memory]:
        run = Run.of(point.config, **hardware)
        return point.name, memory_on_card(run) if run else Memory()

    return dict(side_by_side(measured, result.points))


def table_of(
    result: Sweep[Any], rows: Sequence[Sequence[Choice]], memories: dict[str, Memory], codes: Collection[str]
) -> list[list[str]]:
    """The heading and a row for each point, without the columns that no point has. Only `codes` are named."""
    points = {repr(list(point.values.values())): point for point in (*result.points, *result.skipped)}
    table = [[*(choice.key for choice in rows[0]), "trainer", "inference", "room", "GPU-hours", "verdict"]]
    for row in rows:
        point = points[repr([choice.value for choice in row])]
        memory, hours = memories.get(point.name, Memory()), point.reserved_gpu_hours
        sizes = [_number(gib, "{:,.1f} GiB") for gib in (memory.trainer_gib, memory.inference_gib, memory.room_gib)]
        sizes[-1] += f", {memory.outlook}" * bool(memory.outlook)
        severity = "warning" if point.text else "error"
        told = dict.fromkeys(d.code for d in point.diagnostics if d.severity == severity and d.code in codes)
        verdict = f"{severity}: {', '.join(told)}" if told or not point.text else "ok"
        table.append([*(shortened(str(choice.masked)) for choice in row), *sizes, _number(hours, "{:,.10g}"), verdict])
    columns = (column for column in zip(*table, strict=True) if set(column[1:]) != {"-"})
    return list(map(list, zip(*columns, strict=True)))


def _number(number: float | None, template: str) -> str:
    return "-" if number is None else template.format(round(number, 1))
