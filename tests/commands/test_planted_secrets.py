"""A secret is planted anywhere in a config, which is then spoilt in some way. No command may print it."""

import io
import json
import shlex
import sys
from pathlib import Path

import pytest
import tomli_w
import yaml
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import SecretStr, field_validator

import prime_configs as pc
from prime_configs.loading.saving.toml_writer import format_value

MARK = "Zq7xW"
"""In every part of a secret, so that printing any one part is caught."""

NAMES = st.sampled_from(["api_key", "HF_TOKEN", "HF_TOKEN_2", "Authorization", "db-password", "X-Api-Key"])
PLAIN = st.just(f"{MARK}k3{MARK}")
AWKWARD = st.builds(
    lambda start, middle, length: f"{start}{MARK}{middle}{MARK * length}",
    st.sampled_from(["", "!", "*", "&", "[", "{", "- ", "#"]),
    st.sampled_from([",", " ", "@", "/", '"', "'", "\\", "#", " #", "}", "]", ": ", " = ", "\n", "\n[a]\nb = ", "é"]),
    st.sampled_from([1, 60]),
)
CARRIERS = st.sampled_from(
    [
        "export HF_TOKEN=@ && true",
        'source env; export WANDB_API_KEY="@ @"',
        "set -e\nexport HF_TOKEN_2='@'\ntrue",
        "hf auth login --token @",
        "serve --api-key=@ --port 80",
        "curl -H 'Authorization: Bearer @' host",
        "https://@%example.org/a.git",
        "https://me:@%@/@%example.org/db",
        "https://example.org/a?b=1&access_token=@",
    ]
)
HOLDERS = st.one_of(
    st.builds(lambda name, secret: {name: secret}, NAMES, AWKWARD),
    st.builds(lambda name, secret: {name: ["a", secret]}, NAMES, AWKWARD),
    st.builds(lambda secret: {"secrets": {"hub": secret}}, AWKWARD),
    st.builds(lambda secret: {"credentials": [{"a": {"b": secret}}]}, AWKWARD),
    st.builds(lambda secret: {"words": ["--token", secret]}, PLAIN),
    st.builds(lambda text, secret: {"text": text.replace("@", secret).replace("%", "@")}, CARRIERS, PLAIN),
)
# Where it is an unknown key, where any key is taken, and where it is a value of the wrong type.
PLACES = st.sampled_from(
    ["", "trainer.optim", "env_vars", "inference.vllm_extra", "orchestrator.train.sampling.extra_body", "max_steps"]
)
WRITERS = {
    "headers.toml": tomli_w.dumps,
    "lines.toml": lambda table: tomli_w.dumps(table, multiline_strings=True),
    "inline.toml": lambda table: "".join(f"{key} = {format_value(value)}\n" for key, value in table.items()),
    "line.json": json.dumps,
    "indented.json": lambda table: json.dumps(table, indent=2),
    "block.yaml": lambda table: yaml.safe_dump(table, width=30),
    "flow.yaml": lambda table: yaml.safe_dump(table, default_flow_style=True),
}
COMMANDS = [
    "validate {}",
    "validate {} --json",
    "validate {} --format github --release 0.5.1",
    "explain {}",
    "explain {} --json",
    "explain {} --key inference",
    "diff new.toml {} --all",
    "diff {} new.toml --json",
    "releases {}",
    "migrate {} --to 0.8",
    "migrate {} --to 0.8 --json",
    "validate overlay.toml",
    "validate run.sh",
    "validate - --json",
    "sweep {} --vary seq_len=1024,x --out out --json",
]

seeded = settings(
    max_examples=30, derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def planted(holder, place):
    table = {"trainer": {}, "orchestrator": {"train": {"env": [{"id": "a"}]}}, "inference": {}}
    inner = table
    for key in filter(None, place.split(".")):
        inner = inner.setdefault(key, {})
    inner.update(holder)
    return table


def assert_kept(run, line):
    status, out, err = run(line)
    assert status in (0, 1, 2) and "this is a bug" not in err, err
    assert MARK not in out + err, f"{line}\n{out}{err}"


@seeded
@given(HOLDERS, PLACES, st.sampled_from(list(WRITERS)))
def test_a_secret_in_a_file_is_never_printed(run, write, monkeypatch, holder, place, name):
    text = WRITERS[name](planted(holder, place))
    write(name, text)
    write("overlay.toml", f"# prime-configs: base {name}\nseq_len = 0")
    write("run.sh", f"uv run rl @ {name} --seq-len 0")
    for command in COMMANDS:
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
        assert_kept(run, command.format(name))


@settings(seeded, max_examples=100)
@given(HOLDERS, PLACES, st.sampled_from(list(WRITERS)), st.sampled_from(["\\q", "\t\x01", '"', "'", " oops: ["]))
def test_a_secret_beside_a_syntax_error_is_never_printed(run, write, holder, place, name, damage):
    text = WRITERS[name](planted(holder, place))
    # An address that is cut in two is none any more, so it is spoilt after its host.
    end = max(text.rfind(word) + len(word) for word in (MARK, "@example.org"))
    write(name, text[:end] + damage + text[end:])
    assert_kept(run, f"validate {name}")


@settings(seeded, max_examples=60)
@given(NAMES, AWKWARD.filter(lambda secret: "\n" not in secret), st.sampled_from(["a.yaml", "a.toml"]))
def test_a_secret_without_its_quotes_is_never_printed(run, write, name, secret, file):
    if secret.startswith(("{", "#")):  # That makes it a table's key, or a comment.
        secret = f"a{secret}"
    write(file, f"{name}{':' if file.endswith('yaml') else ' ='} {secret}\n")
    assert_kept(run, f"validate {file}")


@seeded
@given(HOLDERS, PLACES, st.sampled_from(["--{} {}", "--{}={}", "{}={}"]))
def test_a_secret_in_a_flag_is_never_printed(run, holder, place, form):
    ((key, value),) = holder.items()
    flag = form.format(
        f"{place}.{key}".lstrip("."), shlex.quote(value if isinstance(value, str) else json.dumps(value))
    )
    for command in ("validate new.toml", "explain new.toml", "explain new.toml --json", "diff new.toml --"):
        assert_kept(run, f"{command} {flag}")


@seeded
@given(AWKWARD, st.sampled_from(["${env_vars.HF_TOKEN}", "a-${env_vars.HF_TOKEN}", "${a.${env_vars.HF_TOKEN}}"]))
def test_a_secret_that_a_reference_pastes_is_never_printed(run, write, secret, reference):
    for key in ("max_steps", "output_dir"):
        table = planted({"HF_TOKEN": secret}, "env_vars") | {key: reference}
        write("a.json", json.dumps(table))
        for command in ("validate", "explain --json", "diff old.toml"):
            assert_kept(run, f"{command} a.json --references")


@pytest.mark.parametrize(
    "flags",
    [
        "--seq-len $HF_TOKEN",
        '--wandb.name "a-$HF_TOKEN"',
        "--wandb $HF_TOKEN $HF_TOKEN",
        "wandb.name=$HF_TOKEN",
        f"--max-steps x --env-vars.API_KEY \\\n  {MARK}k4",
        f"--max-steps 3 -token {MARK}k4",
        f"@ https://example.org/a.toml?token={MARK}k4",
    ],
)
def test_a_secret_in_a_script_is_never_printed(run, write, flags):
    write("run.sh", f"export HF_TOKEN={MARK}k1\nWANDB_API_KEY={MARK}k2 uv run rl @ new.toml {flags}\n")
    for command in ("validate", "validate --json", "explain --json", "diff new.toml", "releases"):
        assert_kept(run, f"{command} run.sh")


@pytest.mark.parametrize("key", ["env_vars.HF_TOKEN", "api_key", "slurm.pre_run_command"])
@pytest.mark.parametrize("option", ["", "--json"])
def test_a_secret_that_a_sweep_varies_is_in_no_name_or_message(run, key, option):
    prefix = "export HF_TOKEN=" * key.startswith("slurm")
    assert_kept(run, f"sweep new.toml --vary '{key}={prefix}{MARK}k1,{prefix}{MARK}k2' --out out {option}")
    assert not [file for file in Path().rglob("*") if MARK in file.name]


@pytest.mark.parametrize("dialect", ["hydra", "gym"])
@pytest.mark.parametrize(
    "override", ["~name=5", f"++a.token={MARK}k2(1)", f"+wandb.api_key={MARK}k2", f"+token=[{MARK}k2"]
)
def test_a_secret_in_a_dialect_is_never_printed(run, write, dialect, override):
    write("a.yaml", f"wandb:\n  api_key: {MARK}k1\nname: ${{wandb.api_key}}\n")
    for command in ("validate", "explain --json"):
        assert_kept(run, f"{command} --dialect {dialect} a.yaml '{override}'")


def test_an_address_in_place_of_a_release_is_not_repeated(run):
    assert_kept(run, f"validate new.toml --release https://me:{MARK}@example.org/prime-rl.git")


class Job(pc.BaseConfig):
    pin: SecretStr | None = None
    api_key: str = ""
    steps: int = 1

    @field_validator("api_key")
    @classmethod
    def has_its_prefix(cls, key):
        raise ValueError(f"{key!r} lacks its prefix")


@pytest.mark.parametrize(
    "text",
    [
        f'{{"pin": "{MARK}1", "steps": "many"}}',
        f'{{"api_key": "{MARK}1"}}',
        f'{{"steps": "{MARK}1", "api_key": "${{steps}}"}}',
    ],
    ids=["typed as a secret", "quoted by a validator", "referred to by a secret"],
)
def test_a_secret_of_ones_own_schema_is_never_printed(write, text):
    report = pc.check(Job, write("a.json", text), references=True)
    assert not report.ok
    assert MARK not in "".join(f"{item} {item.as_json()}" for item in report.diagnostics)


def test_show_keeps_the_secret_that_it_has_to_load_back(run, write):
    write("a.toml", f"env_vars.HF_TOKEN = '{MARK}'\n{Path('new.toml').read_text()}")
    assert MARK in run("show a.toml").out
