"""Whatever comes in, a config or diagnostics come out, and positions agree with the parser."""

import json

import pytest
import tomli
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import prime_configs as pc
from prime_configs.checking.inputs.launch_input import LaunchInput
from prime_configs.checking.verdict import verdict_on
from prime_configs.core.paths import leaves, lookup
from prime_configs.core.schema.fields import walk_keys
from prime_configs.loading.formats import json as json_format
from prime_configs.loading.formats import toml as toml_format
from prime_configs.loading.loader import Policy
from prime_configs.loading.saving.toml_writer import format_key, format_value, write_toml
from prime_configs.releases import RELEASES, Pin
from prime_configs.stacks.prime_rl.flag_warnings import launch_line_warnings

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=200, suppress_health_check=list(HealthCheck)
)

FRAGMENTS = ["[", "]", "{", "}", '"', "'", '"""', "=", ".", ",", ":", "#", "\n", "\r", " ", "\\", "1", "-", "\u201c"]
FRAGMENTS += ["trainer", "orchestrator", "model", "max_steps", "None", "true", "inf", "9" * 5000, "\ufeff", "\x1b"]
VALUES = [
    "",
    "0",
    "-1",
    "1e999",
    "nan",
    "None",
    "null",
    "true",
    "x",
    "[",
    "[]",
    "{}",
    '{"a": null}',
    "[[1]]",
    "@",
    "\ud800",
    "\0",
]


def assert_reported(report):
    assert report.ok == (report.config is not None) == all(item.severity != "error" for item in report.diagnostics)
    for item in report.diagnostics:
        assert str(item).replace("\n", "").isprintable()
        json.dumps(item.as_json())


@seeded
@given(
    content=st.binary(max_size=40)
    | st.lists(st.sampled_from(FRAGMENTS), max_size=12).map(lambda s: "".join(s).encode()),
    name=st.sampled_from(["a.toml", "a.json"]),
)
def test_any_bytes_as_a_file(write, content, name):
    assert_reported(pc.check(pc.RLConfig, write(name, content)))


def words_for(cls):
    keys = st.sampled_from(sorted({".".join(path).replace("*", "0") for path, _, _ in walk_keys(cls)}))
    values = st.sampled_from(VALUES) | st.text(max_size=5)
    forms = st.sampled_from(["--{0}\t{1}", "--{0}={1}", "{0}={1}", "--{0}", "--no-{0}", "--{0}.x\t{1}", "{1}"])
    setting = st.builds(lambda form, key, value: form.format(key, value).split("\t"), forms, keys, values)
    return st.lists(setting, max_size=4).map(lambda settings: [word for words in settings for word in words])


@pytest.mark.slow
@pytest.mark.parametrize("release", RELEASES)
def test_any_words_as_a_command_line(write, release):
    base = write("rl.toml", "[trainer]\n[orchestrator]\n")

    @seeded
    @given(words_for(pc.schema_for("rl", release)))
    def attempt(words):
        verdict = verdict_on(LaunchInput(["@", base, *words]), "rl", Pin(RELEASES[release], ""), Policy())
        assert_reported(verdict)
        assert verdict.stack is None or all(item.hint for item in launch_line_warnings(verdict.stack))

    attempt()


KEYS = st.sampled_from(["a", "b-c", "1", "x.y", "", "\u00e9", 'q"', "#", "[z]"])
SCALARS = st.integers() | st.booleans() | st.dates() | st.datetimes() | st.text("a\n\"'#[]{},=\\ ", max_size=8)
TABLES = st.dictionaries(
    KEYS,
    st.recursive(
        SCALARS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=8
    ),
)


def as_dotted_keys(table, prefix=""):
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from as_dotted_keys(value, f"{prefix}{format_key(key)} . ")
        elif isinstance(value, str) and "'" not in value:
            yield f"{prefix}{format_key(key)} = '''\n{value}''' # [x]"
        else:
            yield f"  {prefix}{format_key(key)}={format_value(value)}"


SPELLINGS = [
    write_toml,
    lambda table: "\r\n".join(as_dotted_keys(table)),
    lambda table: "\n".join(f"{format_key(key)} = {format_value(value)} # a = 1" for key, value in table.items()),
]


@seeded
@given(TABLES, st.sampled_from(SPELLINGS))
def test_toml_positions_agree_with_the_parser(table, spell):
    text = spell(table)
    assert tomli.loads(text) == table
    key_spans = toml_format.key_spans(text)
    for path, value in leaves(table):
        if path and value != {}:
            key, span = key_spans[path]
            assert tomli.loads(f"v = {text[span.start : span.end]}")["v"] == value
            if isinstance(path[-1], str):
                assert next(leaves(tomli.loads(f"{text[key.start : key.end]} = 0")))[0][-1] == path[-1]


@seeded
@given(TABLES, st.sampled_from([None, 2]))
def test_json_positions_agree_with_the_parser(table, indent):
    text = json.dumps(table, indent=indent, default=str)
    data = json.loads(text)
    key_spans = json_format.key_spans(text)
    assert key_spans.keys() >= {path for path, _ in leaves(data) if path}
    for path, spans in key_spans.items():
        assert json.JSONDecoder().raw_decode(text, spans.value.start)[0] == lookup(data, path)
