from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import prime_configs as pc

OVERLAY = "#:schema ./rl.json\n# prime-configs: partial\n#\n# Bigger groups.\n[orchestrator]\ngroup_size = 32\n"


def error_of(function, *arguments):
    with pytest.raises(pc.ConfigError) as caught:
        function(*arguments)
    return caught.value.diagnostics[0]


def test_a_named_config_is_a_layer(write):
    write("team/tuning/groups.toml", OVERLAY)
    groups = pc.find_config("tuning/groups", ["team"])
    assert (groups.summary, groups.kind, groups.partial) == ("Bigger groups.", "rl", True)
    assert groups.releases == ("0.5.1", "0.8")
    assert pc.load(pc.RLConfig, pc.find_config("rl"), groups).orchestrator.group_size == 32


def test_a_name_may_have_its_ending_and_a_folder_needs_no_list(write):
    write("team/groups.toml", OVERLAY)
    assert pc.find_config("groups.toml", "team") == pc.find_config("groups", [Path("team")])


@pytest.mark.parametrize(
    ("name", "hint"),
    [
        ("lroa", "did you mean lora or 0.8/lora?"),
        ("0.8/server-tokenizing", "did you mean server-tokenizing?"),
        ("server", "did you mean server-tokenizing?"),
        ("team/groups.toml", "that is a file, which a launch line takes as @ team/groups.toml"),
        ("zzzzzz", "prime-configs list shows them all"),
    ],
)
def test_an_unknown_name_gets_a_hint_and_the_places_searched(write, name, hint):
    write("team/groups.toml", OVERLAY)
    error = error_of(pc.find_config, name, ["team"])
    assert (error.code, error.hint) == ("unknown-config", hint)
    assert error.related == (f"searched {pc.find_config('rl').path.parent}", "searched team")


def test_a_name_found_twice_lists_both(write):
    write("team/rl.toml", OVERLAY)
    error = error_of(pc.find_config, "rl", ["team"])
    assert error.code == "ambiguous-config"
    assert error.related == (f"one is {pc.find_config('rl').path}", f"one is {Path('team/rl.toml')}")


def test_a_folder_given_twice_counts_once(write, tmp_path):
    write("team/groups.toml", OVERLAY)
    assert pc.find_config("groups", ["team", tmp_path / "team"]).path == Path("team/groups.toml")


def test_a_missing_folder_is_an_error(write):
    assert error_of(pc.list_configs, "", ["nowhere"]).file == "nowhere"


def test_broken_files_are_listed_and_other_tools_files_are_not(write):
    write("team/broken.toml", "# Half done.\n[trainer")
    write("team/binary.toml", b"\0\1\2")
    write("team/pyproject.toml", "[project]\nname = 'x'")
    own = [config for config in pc.list_configs("", ["team"]) if config.path.parts[0] == "team"]
    assert [(c.name, c.summary, c.kind, c.releases) for c in own] == [
        ("binary", "", None, ()),
        ("broken", "Half done.", None, ()),
    ]


@pytest.mark.parametrize(
    ("query", "names"),
    [("LORA", ["lora", "0.8/lora"]), ("teacher 0.5.1", ["distillation"]), ("sft 0.8", ["0.8/sft"]), ("zzz", [])],
)
def test_every_word_of_a_query_has_to_match(query, names):
    assert [config.name for config in pc.list_configs(query)] == names


@pytest.mark.parametrize(("to", "copy"), [(".", "rl.toml"), ("a/b.toml", "a/b.toml"), ("runs/", "runs/rl.toml")])
def test_a_copy_is_exact(write, to, copy):
    config = pc.find_config("0.8/rl")
    assert config.copy_to(to) == Path(copy)
    assert Path(copy).read_bytes() == config.path.read_bytes()


def test_a_copy_overwrites_nothing_and_follows_no_link(write):
    write("rl.toml", "mine")
    Path("link.toml").symlink_to("elsewhere.toml")
    for name in ("rl.toml", "link.toml"):
        assert error_of(pc.find_config("rl").copy_to, name).code == "exists"
    assert Path("rl.toml").read_text() == "mine"
    assert not Path("elsewhere.toml").exists()


def test_of_many_copies_at_once_one_wins(write):
    config = pc.find_config("rl")
    with ThreadPoolExecutor(8) as pool:
        attempts = [pool.submit(config.copy_to) for _ in range(8)]
    assert [attempt.exception() for attempt in attempts].count(None) == 1


@pytest.mark.parametrize("to", ["run.json", "run", "file/below/run.toml"])
def test_a_copy_that_cannot_work_is_an_error(write, to):
    write("file", "")
    assert error_of(pc.find_config("rl").copy_to, to).code == "unwritable-file"
