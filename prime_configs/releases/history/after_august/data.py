"""The move of SFT's data set into a list of sources."""

from prime_configs.releases.history.dating import LATER
from prime_configs.releases.history.keys import DraftKey
from prime_configs.releases.history.revisions import Milestone, gains
from prime_configs.releases.history.scopes import SFT_DATA
from prime_configs.releases.history.steps import Drop, rewrite

_DEFAULT = "PrimeIntellect/Reverse-Text-SFT"
_COLUMNS = {"subset": "subsets", "split": "splits", "weight": "probabilities"}


@rewrite(
    SFT_DATA,
    "name subsets splits probabilities",
    since=Milestone(LATER, gains(SFT_DATA, "source")),
    summary="write a `source` for each subset or split, with `name`, `dataset`, `subset`, `split` and `weight`",
    new="source",
)
def sources(data: DraftKey) -> None:
    written = [data[key] for key in ("name", *_COLUMNS.values()) if data[key].exists]
    if not written or data["source"].exists or written[0].ask_without_base("write the whole list of sources"):
        return
    columns = {new: data[old].value for new, old in _COLUMNS.items() if data[old].is_set}
    if not all(isinstance(column, list) for column in columns.values()) or len({*map(len, columns.values())}) > 1:
        written[0].ask("give subsets, splits and probabilities as lists of one length")
        return
    dataset, entries = data["name"].get(_DEFAULT), []
    rows = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)] or [{}]
    for row in rows:
        parts = [str(dataset).rstrip("/").rpartition("/")[2], *(row[key] for key in ("subset", "split") if key in row)]
        # Without weights, the parts took turns. Sources would be drawn by their size.
        weight = {"weight": 1} if len(rows) > 1 else {}
        entries.append({"name": "-".join(map(str, parts)).replace("/", "-"), "dataset": dataset, **weight, **row})
    written[0].move_to(data["source"], entries, "the samples come in another order" if len(rows) > 1 else None)
    for key in written[1:]:
        key.remove(reason="each source now says so")


@rewrite(
    SFT_DATA,
    "type length input_ids",
    since=Milestone(LATER, gains(SFT_DATA, "fake")),
    summary='for `type = "fake"`, write the table `fake` with `length` and `input_ids`; delete `type = "sft"`',
    new="fake",
)
def fake(data: DraftKey) -> None:
    if data["type"].holds("fake"):
        data["type"].move_to(data["fake"], {})
    elif data["type"].holds("sft"):
        data["type"].remove()
    for key in ("length", "input_ids"):
        data[key].move_to(data["fake"][key])


STEPS = (
    sources,
    fake,
    Drop(SFT_DATA, "stopping_strategy", since=LATER, effect="a source that runs out starts again"),
)
