"""Files as people save and type them."""

import codecs
import os

import pytest

import prime_configs as pc

TOML = '# caf\u00e9\nmax_steps = 3\n[tokenizer]\nchat_template = """\na\nb"""\n'
JSON = '{\n"max_steps": 3,\n"tokenizer": {"chat_template": "a\\nb"}\n}\n'


def only_diagnostic(file):
    (found,) = pc.check(pc.TrainerConfig, file).diagnostics
    return found


@pytest.mark.parametrize(("name", "text"), [("a.toml", TOML), ("a.json", JSON)])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)
def test_marks_and_line_ends_read_like_the_clean_file(write, name, text, newline, mark, encoding):
    report = pc.check(pc.TrainerConfig, write(name, mark + text.replace("\n", newline).encode(encoding)))
    assert report.config == pc.TrainerConfig(max_steps=3, tokenizer={"chat_template": "a\nb"})
    assert [(item.severity, item.code) for item in report.diagnostics] == [("warning", "encoding")] * bool(mark)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TOML.encode("cp1252"), "Windows-1252"),
        (TOML.encode("utf-16-le"), "UTF-16, without a byte-order mark"),
        (TOML.encode("utf-32"), "UTF-32"),
        (b"\x7fELF\x02\x01\x01\x00", "binary"),
    ],
)
def test_other_encodings_are_named(write, content, words):
    found = only_diagnostic(write("a.toml", content))
    assert found.code == "encoding"
    assert words in str(found)


@pytest.mark.parametrize(
    ("name", "text", "hint"),
    [
        ("a.toml", "model.fp8 = True", "write true"),
        ("a.toml", "gc = None", '"None"'),
        ("a.toml", "gc = null", '"None"'),
        ("a.toml", "model.name = Qwen/Qwen3-4B", "needs quotes"),
        ("a.toml", "model.name = \u201cx\u201d", "curly quotes"),
        ("a.toml", 'model.name = "x\u201d\n', "curly quotes"),
        ("a.toml", 'model.name = "x\n', "closing quote"),
        ("a.toml", "max_steps\u00a0= 1", "no-break space"),
        ("a.toml", "max_steps: 1", "key = value"),
        ("a.toml", "max_steps =\n", "needs a value"),
        ("a.toml", "max_steps = 1,000", "between thousands"),
        ("a.toml", "max_steps = 010", "cannot start with 0"),
        ("a.toml", "max_steps = 4k", "not a number"),
        ("a.toml", "optim.lr = .5", "digit before"),
        ("a.toml", 'output_dir = "C:\\Users\\me"', "backslash"),
        ("a.toml", "max_steps = 1\nmax_steps = 2", "already set"),
        ("a.toml", "[model]\n[model]", "opened once"),
        ("a.toml", "// steps\n", "starts with #"),
        ("a.toml", "max_steps = 1\rgc = 2", "carriage return"),
        ("a.toml", "```toml\nmax_steps = 1\n```", "code fence"),
        ("a.json", '{"gc": None}', "write null"),
        ("a.json", "{'gc': 1}", "double quotes"),
        ("a.json", '{"gc": 1,}', "no comma"),
        ("a.json", "// steps\n{}", "no comments"),
        ("a.json", "", "empty"),
        ("a.json", "{}\n{}", "one JSON object"),
    ],
)
def test_a_syntax_error_names_its_likely_cause(write, name, text, hint):
    found = only_diagnostic(write(name, text))
    assert (found.code, found.file) == ("syntax", name)
    assert hint in found.hint


def test_several_unquoted_values_are_reported_together(write):
    report = pc.check(pc.TrainerConfig, write("a.toml", "gc = None\nmax_steps = 1\nmodel.fp8 = True\n"))
    assert [item.line for item in report.diagnostics] == [1, 3]


def test_what_is_no_config_file_is_named(write):
    os.mkdir("folder.toml")
    assert "folder" in only_diagnostic("folder.toml").message
    assert ".toml" in only_diagnostic(write("a.ini", "")).message
    assert "holds a list" in only_diagnostic(write("a.json", "[1]")).message
    assert only_diagnostic("a.jsno").hint == "did you mean a.json?"
    assert only_diagnostic("a\0.toml").code == "unreadable-file"


def test_a_repeated_json_key_is_a_warning_at_the_lost_one(write):
    found = only_diagnostic(write("a.json", '{"optim": {"lr": 1},\n"optim": {"lr": 2}}'))
    assert (found.code, found.line, found.path) == ("dropped", 1, "optim")


def test_inline_tables_may_span_lines(write):
    assert pc.load(pc.TrainerConfig, write("a.toml", "optim = {\n  lr = 2,\n}")).optim.lr == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.toml", "#" * (8 * 2**20 + 1)),
        ("a.toml", "a = " + "[" * 70 + "]" * 70),
        ("a.toml", "a = " + "[" * 5_000),
        ("a.toml", "a = " + "{a=" * 100_000),
        ("a.toml", "a." * 70 + "a = 1"),
        ("a.toml", "[" + "a." * 100_000 + "a]"),
        ("a.json", '{"a":' * 70 + "1" + "}" * 70),
        ("a.json", "[" * 100_000),
    ],
    ids=range(8),
)
def test_input_beyond_a_limit_is_refused(write, name, text):
    assert only_diagnostic(write(name, text)).code == "too-large"


def test_brackets_and_dots_in_text_or_comments_are_no_nesting(write):
    noise = "[{." * 10_000
    text = f'# {noise}\nmodel.name = \'{noise}\'\ntokenizer.chat_template = """\n\\"{noise}"""\n'
    assert pc.check(pc.TrainerConfig, write("a.toml", text)).ok


def test_a_mapping_that_holds_itself_is_refused():
    ring = {}
    ring["model"] = ring
    assert only_diagnostic(ring).code == "too-large"
