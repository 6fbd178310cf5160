import pytest

from prime_configs.core.paths import dotted
from prime_configs.server.cursor import in_a_config, in_a_script

CASES = [
    ("toml", "|", ""),
    ("toml", "[a.b]\nc|", "a.b"),
    ("toml", "[a]\r\nb.|\r\n", "a.b"),
    ("toml", "[a.|", "a"),
    ("toml", "[a.b|c.d]\n", "a"),
    ("toml", "[[a]]\n[[a]]\n[[a.|", "a.1"),
    ("toml", "a = |", "a ="),
    ("toml", "a = 'b| # c", "a ="),
    ("toml", 'a = ["b", "|', "a ="),
    ("toml", "a = [{ b = [1], c = { |", "a.0.c"),
    ("toml", 'a = [\n  { b = "[", | },\n]', "a.0"),
    ("toml", "x = [\n[a]\ny =\n|\nz", "a"),
    ("toml", "a = 1 # b|", None),
    ("toml", 'a = """\nb|\n"""', None),
    ("yaml", "a:\n  |", "a"),
    ("yaml", "a:\n  b: 1\n  c|\nd: 1", "a"),
    ("yaml", "a:\n  - b: 1\n  - c|: 2", "a.1"),
    ("yaml", "x: [\na:\n  b: |", "a.b ="),
    ("json", '{"a": {\n  "|\n  "b": 1\n}}', "a"),
    ("json", '{"a": |}', "a ="),
    ("sh", "rl --a-b.c|", "a_b"),
    ("sh", "rl --no-a.|", "a"),
    ("sh", "rl --x --|", ""),
    ("sh", "rl --a.b |", "a.b ="),
    ("sh", "  +a.0.b='c|", "a.0.b ="),
    ("sh", "ARGS=(a.|", "a"),
    ("sh", "# rl --a.|", None),
]


@pytest.mark.parametrize(("language", "text", "expected"), CASES)
def test_the_cursor_is_placed(language, text, expected):
    before, text = text[: text.index("|")], text.replace("|", "")
    line, column = before.count("\n"), len(before.rpartition("\n")[2])
    cursor = in_a_script(text, column) if language == "sh" else in_a_config(text, language, line, column)
    assert (cursor and dotted(cursor.path) + " =" * cursor.is_value) == expected
