"""A script that calls `cli()` can print its config or explain a key, and stop."""

import pytest

from prime_configs import BaseConfig, cli, loads


class Optim(BaseConfig):
    lr: float = 0.1


class Run(BaseConfig):
    fast: bool = False
    tags: list[str] = []
    optim: Optim = Optim()


@pytest.fixture
def stops(capsys):
    """Runs `cli` to its exit, and gives the status with what was printed."""

    def stops(line, cls=Run, **options):
        with pytest.raises(SystemExit) as stop:
            cli(cls, line.split(), **options)
        return stop.value.code, *capsys.readouterr()

    return stops


@pytest.mark.parametrize(
    "line", ["--print-config --optim.lr 2", "--print-config optim.lr=2", "optim.lr=2 --print-config"]
)
def test_the_resolved_config_is_printed_as_toml(stops, line):
    status, out, _ = stops(line)
    assert (status, out) == (0, "fast = false\ntags = []\n\n[optim]\nlr = 2.0\n")
    assert loads(Run, out) == Run(optim=Optim(lr=2))


@pytest.mark.parametrize("line", ["--print-config yaml", "--print-config=yaml"])
def test_or_as_yaml(stops, line):
    assert stops(line)[:2] == (0, "fast: false\ntags: []\noptim:\n  lr: 0.1\n")


def test_a_key_is_explained(stops, write):
    write("run.toml", "[optim]\nlr = 3")
    status, out, _ = stops("--explain optim.lr @ run.toml")
    assert status == 0 and "run.toml:2" in out


def test_without_a_key_the_whole_config_is_explained(stops):
    status, out, _ = stops("--explain --fast")
    assert status == 0 and "fast = true" in out


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--explain optim.lrr", "did you mean optim.lr?"),
        ("--print-config xml", "toml, yaml"),
        ("--print-config --no", "no"),
    ],
)
def test_a_mistake_prints_no_config(stops, line, said):
    status, out, err = stops(line)
    assert (status, out) == (1, "") and said in err


def test_a_key_of_the_same_name_keeps_its_flag(stops):
    class Own(BaseConfig):
        explain: str = ""
        print_config: bool = False

    assert cli(Own, ["--explain", "why", "--print-config"]) == Own(explain="why", print_config=True)
    assert "stops" not in stops("--help", Own)[1]
    assert "--explain [KEY]" in stops("--help")[1]


def test_a_schema_that_takes_any_key_keeps_these_too():
    class Open(BaseConfig, extra="allow"):
        pass

    assert cli(Open, ["--explain", "why"]).explain == "why"


def test_in_a_dialect_the_config_is_printed_as_yaml(stops, write):
    write("conf/main.yaml", "defaults: [optim: adam]")
    write("conf/optim/adam.yaml", "lr: 5")
    status, out, _ = stops("-cp conf -cn main --print-config tags=[a]", dialect="hydra")
    assert (status, out) == (0, "fast: false\ntags:\n- a\noptim:\n  lr: 5.0\n")
