"""One overlay on two bases, which are migrated one after the other."""

import json
from pathlib import Path
from random import Random

import pytest
from migrations.test_layers import BASE, CONDITIONS, MODEL, meaning, random_layers

from prime_configs import migrate
from prime_configs.commands.main import main
from prime_configs.loading.saving.toml_writer import write_toml
from prime_configs.migrations.overlay import merged

ENVS = "[[orchestrator.train.env]]\nid = 'code'\n"
FITTED = "# migrate fitted these keys to {}.toml: orchestrator.train.source.0.serve\n"


def base(workers, rest=BASE):
    return f"orchestrator.train.num_workers = {workers}\n" * bool(workers) + rest


@pytest.fixture
def on(write, capsys):
    """Migrates `over.toml` on a base, and gives the results of both."""
    write("over.toml", ENVS)

    def on(name, text, *options):
        if text is not None:
            write(f"{name}.toml", text)
        main(["migrate", "@", f"{name}.toml", "@", "over.toml", "--to", "0.8", "--write", "--json", *options])
        return json.loads(capsys.readouterr().out)["results"]

    return on


def outcomes(results):
    return [result["outcome"] for result in results]


@pytest.mark.parametrize(
    ("first", "second"),
    [(base(4), base(8)), (base(4), base(0)), (base(0), base(8)), (base(4, MODEL), MODEL)],
    ids=["other", "none", "only-here", "no-old-key"],
)
def test_it_stops_where_one_text_cannot_serve_both(on, first, second):
    on("a", first)
    overlay = Path("over.toml").read_text()
    (error,) = on("b", second)[1]["manual"]
    assert (error["code"], "orchestrator.train.source.0.serve" in error["message"]) == ("manual", True)
    assert (Path("b.toml").read_text(), Path("over.toml").read_text()) == (second, overlay)


def test_it_stops_if_the_first_base_made_a_key_of_the_overlay_needless(on, write):
    write("over.toml", "orchestrator.train.num_workers = 4\n")
    on("a", base(4))
    assert outcomes(on("b", base(8))) == ["migrated", "manual"]


def test_it_goes_on_where_both_bases_need_the_same(on):
    assert "is fitted to a.toml" in on("a", base(4))[1]["changes"][-1]["message"]
    assert outcomes(on("b", base(4))) == ["migrated", "migrated"]
    assert Path("over.toml").read_text().endswith("4 }\n" + FITTED.format("a") + FITTED.format("b"))
    assert outcomes(on("a", None) + on("b", None)) == ["unchanged"] * 4


def test_the_comment_has_the_line_ends_of_its_file(on):
    Path("over.toml").write_bytes(ENVS.replace("\n", "\r\n").strip().encode())
    on("a", base(4))
    assert Path("over.toml").read_bytes().endswith(("4 }\n" + FITTED.format("a")).replace("\n", "\r\n").encode())
    assert outcomes(on("b", base(0)))[1] == "manual"


@pytest.mark.parametrize(("overlay", "workers"), [(ENVS, 0), (f"# prime-configs: base a.toml\n{ENVS}", 4)])
def test_an_overlay_that_gains_nothing_or_declares_its_base_gets_no_comment(on, write, overlay, workers):
    write("over.toml", overlay)
    assert outcomes(on("a", base(workers))) == ["migrated", "migrated"]
    assert "fitted" not in Path("over.toml").read_text()


def test_a_kept_default_does_not_override_what_the_second_base_says(on):
    on("a", MODEL, "--from", "0.7", "--keep-defaults")
    results = on("b", "trainer.model.attn = 'flash_attention_3'\n" + MODEL.replace("[trainer]\n", ""), "--from", "0.7")
    assert outcomes(results)[1] == "manual"


def test_without_the_comment_a_successor_of_the_bases_key_needs_a_decision():
    overlay = migrate(ENVS, "0.8", bases=[base(4)]).text
    (error,) = migrate(overlay, "0.8", bases=[base(8)]).manual
    assert (error.code, error.path) == ("manual", "orchestrator.train.num_workers")


@pytest.mark.parametrize("second", [BASE, MODEL], ids=["whole", "no-old-key"])
def test_a_migrated_overlay_hides_none_of_the_changed_defaults(on, write, second):
    def defaults(results):
        return {item["message"] for result in results for item in result["defaults"]}

    expected = defaults(on("b", second))
    assert any("moe_router_dtype" in message for message in expected)
    assert defaults(on("c", second)) >= expected


def test_a_migrated_base_is_not_dated_by_an_old_overlay(on, write):
    write("over.toml", "trainer.model = { fp8 = true, moe_router_dtype = 'float32' }\n")
    assert outcomes(on("new", migrate(BASE, "0.8").text, "--keep-defaults")) == ["unchanged", "migrated"]
    assert 'attn = "flash_attention_2"' in Path("over.toml").read_text()


@pytest.mark.slow
def test_both_runs_stay_as_they_were_unless_it_stops(on, write):
    proven = 0
    for seed in range(15):
        first, overlay, other = random_layers(Random(seed), CONDITIONS, 2)
        bases = {"a": first, "b": merged(first, other)}
        write("over.toml", write_toml(overlay))
        results = [result for name, table in bases.items() for result in on(name, write_toml(table))]
        if "manual" not in outcomes(results + on("a", None)):
            for name, table in bases.items():
                whole = migrate(write_toml(merged(table, overlay)), "0.8", "rl").text
                assert meaning(Path(f"{name}.toml").read_text(), Path("over.toml").read_text()) == meaning(whole), seed
            proven += 1
    assert proven > 5
