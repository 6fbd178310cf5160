"""Users' text in messages: no secrets, no control characters, and not too much of it."""

import pydantic
import pytest

import prime_configs as pc

SECRET = "hunter2"


def everything_said(*layers, args=()):
    report = pc.check(pc.OrchestratorConfig, *layers, args=args)
    assert report.diagnostics
    return "\n".join(f"{item}\n{item!r}\n{item.as_json()}" for item in report.diagnostics)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", f'client.api_key = "{SECRET}"'),
        ("a.toml", f"client.headers.Authorization = ['{SECRET}']"),
        ("a.toml", f"client.headers.Authorization = [\n  '{SECRET}', oops\n]"),
        ("a.toml", f'client = {{ headers = {{ Authorization = "Bearer {SECRET}" }}, timeout = "x" }}'),
        ("a.toml", f'seq_len = {{ password = "{SECRET}" }}'),
        ("a.toml", f'client.base_url = "https://me:{SECRET}@host/v1"'),
        ("a.toml", f'api_key = "{SECRET}'),
        ("a.toml", f"api_key = {SECRET}"),
        ("a.toml", f'api_key = """\n{SECRET}\\q\n"""'),
        ("a.toml", f"[model.client.headers]\nAuthorization = '{SECRET}'\n[student.model]"),
        ("a.json", f'{{"client": {{"api_key": "{SECRET}"}}}}'),
    ],
)
def test_secrets_in_files_are_masked(write, name, text):
    assert SECRET not in everything_said(write(name, text))


@pytest.mark.parametrize(
    "args",
    [
        ["--client.api-key", SECRET],
        [f"client.api_key={SECRET}"],
        ["--client", f'{{"api_key": "{SECRET}"}}'],
        [f"+api_key={SECRET}"],
    ],
)
def test_secrets_in_flags_are_masked(args):
    assert SECRET not in everything_said(args=args)


def test_secrets_are_masked_in_validation_errors():
    with pytest.raises(pydantic.ValidationError) as caught:
        pc.OrchestratorConfig(client={"api_key": SECRET})
    assert SECRET not in str(caught.value)


def test_control_characters_are_escaped(write):
    file = write("a.toml", '"\\u001b[2J\\n::error" = 1\nseq_len = "\\r\u202e"')
    for item in pc.check(pc.OrchestratorConfig, file).diagnostics:
        assert item.message.isprintable()
        assert all(line.isprintable() and not line.startswith("::") for line in str(item).split("\n"))


def test_long_values_and_lines_are_cut(write):
    text = f"train = {{ sampling = {{ extra_body = {{ a = '{'x' * 50_000}' }} }}, max_retries = '{'y' * 50_000}' }}"
    (error,) = pc.check(pc.OrchestratorConfig, write("a.toml", text)).diagnostics
    assert len(str(error)) < 600
    assert error.excerpt[0][error.excerpt[1].index("^")] == "'"


def test_an_exception_prints_only_the_first_errors_but_holds_all():
    with pytest.raises(pc.ConfigError) as caught:
        pc.load(pc.TrainerConfig, {f"key{number}": 1 for number in range(80)})
    assert len(caught.value.diagnostics) == 80
    assert str(caught.value).endswith("... and 30 more")
