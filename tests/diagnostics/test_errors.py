"""What an error says, and where it points."""

import pickle

import pytest

import prime_configs as pc

PARTS = "[trainer]\n[orchestrator]\n"


@pytest.fixture
def errors(write):
    def errors(kind, *texts, args=(), release="0.5.1", **options):
        files = [write(f"{name}.toml", text) for name, text in zip("abc", texts, strict=False)]
        report = pc.check(pc.schema_for(kind, release), *files, args=args, **options)
        return [item for item in report.diagnostics if item.severity == "error"]

    return errors


def test_an_error_reads_like_a_compilers(errors):
    (error,) = errors("orchestrator", '[renderer]\nname = "qwen3"\nadd_vision_id = true\n')
    assert str(error) == (
        'a.toml:3:1: error[unknown-key]: renderer.add_vision_id is not an option of renderer "qwen3"\n'
        "    3 | add_vision_id = true\n"
        "      | ^^^^^^^^^^^^^\n"
        '  note: renderer.name = "qwen3" (a.toml:2)\n'
        '  hint: it belongs to "qwen3.5", "qwen3.6" and "qwen3-vl"'
    )


@pytest.mark.parametrize(
    ("kind", "text", "path", "line", "marked"),
    [
        ("trainer", "optim.lrr = 1", "optim.lrr", 1, "optim.lrr"),
        ("trainer", "\n'optim' . \"lr\" = -1", "optim.lr", 2, "-1"),
        ("trainer", "optim = { lr = 1, mu = 2 }", "optim.mu", 1, "mu"),
        ("trainer", "[modle.lora]\nrank = 1", "modle", 1, "modle"),
        ("trainer", "log.ranks_filter = [\n  0,\n  'x',\n]", "log.ranks_filter.1", 3, "'x'"),
        ("trainer", "model.name = '''\nmax_steps = 1\n'''\nmax_steps = 'x'", "max_steps", 4, "'x'"),
        ("trainer", 'model = {name = "\u65e5\u672c",\tcp = "x"}', "model.cp", 1, None),
        ("trainer", "[heartbeat]", "heartbeat.url", 1, "heartbeat"),
        (
            "orchestrator",
            "[[train.env]]\nid = 'a'\n[[train.env]]\n[train.env.sampling]\nseed = 'x'",
            "train.env.1.sampling.seed",
            5,
            "'x'",
        ),
        # through an alias, a shorthand and a shared key
        ("orchestrator", "\nrollouts_per_example = 0", "rollouts_per_example", 2, "0"),
        ("orchestrator", "[model]\nlora.rank = 0", "model.lora.rank", 2, "0"),
        ("orchestrator", "[client]\ntimeout = 'x'", "client.timeout", 2, "'x'"),
        ("rl", "ckpt.interval = 0\n" + PARTS, "ckpt.interval", 1, "0"),
        ("rl", "model.name = 5\n" + PARTS + "[inference]", "model.name", 1, "5"),
    ],
)
def test_one_error_points_to_where_the_value_was_written(errors, kind, text, path, line, marked):
    (error,) = errors(kind, text)
    assert (error.path, error.file, error.line) == (path, "a.toml", line)
    source, carets = error.excerpt
    if marked is None:  # Wide characters take two columns.
        assert carets.index("^") == source.index('"x"') + 2
    else:
        assert source[carets.index("^") : len(carets)] == marked
        assert text.split("\n")[line - 1][error.column - 1 :].startswith(marked)


def test_an_error_points_to_the_layer_that_won(errors):
    assert errors("trainer", "optim.lr = -1", "\noptim.lr = -2", "optim.max_norm = 1")[0].place == "b.toml:2:12"
    assert errors("trainer", "optim.lr = -1", args=["--optim.lr", "-3"])[0].place == "--optim.lr -3"


@pytest.mark.parametrize(
    ("kind", "text", "hint"),
    [
        ("trainer", "max-steps = 1", "did you mean max_steps?"),
        ("orchestrator", "rollout_per_example = 1", "did you mean group_size?"),
        ("trainer", "weight_decay = 1", "it belongs at optim.weight_decay"),
        ("trainer", "wieght_decay = 1", "did you mean optim.weight_decay?"),
        ("rl", PARTS + "[model.lora]", "trainer.model.lora"),
        ("orchestrator", "temperature = 1", "it belongs at train.sampling.temperature"),
        ("trainer", "'optim.lr' = 1", "without them"),
        ("trainer", "gc.zzz = 1", "the keys here are interval"),
        ("trainer", "optim.type = 'adam'", 'did you mean "adamw"?'),
        ("trainer", "model.impl = 'HF'", 'did you mean "hf"?'),
        ("trainer", "[scheduler]\nwarmup_steps = 1\ndecay_steps = 1", 'add type = "linear"'),
        ("orchestrator", "renderer.thinking = true", 'add name = "kimi-k2.5"'),
        ("orchestrator", "renderer.nmae = 'qwen3'", "did you mean name"),
        ("orchestrator", "renderer = 'qwen3'", 'renderer = { name = "qwen3" }'),
        ("orchestrator", "renderer = 'none'", '"None"'),
        ("orchestrator", "renderer.name = 'None'", 'renderer = "None"'),
        ("trainer", "optim.max_norm = 'null'", '"None"'),
        ("trainer", "wandb = false", '"None"'),
        ("trainer", "wandb = true", "[wandb]"),
        ("trainer", "model.name = 'None'", "cannot be switched off"),
        ("trainer", "model.name = 7", "quotes"),
        ("trainer", "log.ranks_filter = 1", "[1]"),
        ("orchestrator", "[train.env]\nid = 'a'", "[[train.env]]"),
        ("rl", PARTS + "training_mode = 'opd'", "add [orchestrator.teacher]"),
        ("trainer", "[[ckpt]]", "single brackets: [ckpt]"),
        ("orchestrator", "model.name = '/ckpt/Qwen3-8B'", '"Qwen/Qwen3-8B"'),
    ],
)
def test_an_error_has_a_fix_to_try(errors, kind, text, hint):
    (error,) = errors(kind, text)
    assert hint in error.hint


def test_a_cross_field_error_gives_each_key_with_its_value_and_place(errors):
    (error,) = errors("sft", "[data]\nmicro_batch_size = 3")
    assert error.related == ("data.micro_batch_size = 3 (a.toml:2)", "data.batch_size = 128 (default)")
    (error,) = errors("orchestrator", "batch_size = 10", args=["--group-size", "4"])
    assert error.related == ("batch_size = 10 (a.toml:1)", "group_size = 4 (--group-size 4)")


def test_independent_mistakes_come_out_together_in_reading_order(errors):
    text = "seq_len = 8\n[trainer]\nmodel.seq_len = 9\noptim.lr = -1\n[orchestrator]\ngroup_size = 3\nsed = 1\n"
    found = errors("rl", text, args=["--max-steps"])
    assert [(item.code, item.line) for item in found] == [
        ("conflict", 3),
        ("bad-value", 4),
        ("conflict", 6),
        ("unknown-key", 7),
        ("bad-flag", None),
    ]


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("orchestrator", "batchsize = 96\ngroup_size = 48"),
        ("orchestrator", "batch_size = 'x'\ngroup_size = 48"),
        ("trainer", "heartbeat.ulr = 'x'"),
        ("trainer", "model.fused_lm_head_token_chunk_size = 'x'"),
        ("rl", "max_steps = 1\n[trainer]\nmax_steps = 2\n[orchestrator]"),
    ],
)
def test_one_mistake_gives_one_error(errors, kind, text):
    assert len(errors(kind, text)) == 1


@pytest.mark.parametrize(
    ("release", "text", "other"),
    [
        ("0.5.1", "enable_token_export = true", "0.8"),
        ("0.5.1", "loss.type = 'ipo'", "0.8"),
        ("0.5.1", "model.attn = 'auto'", "0.8"),
        ("0.8", "model.fp8 = true", "migrate"),
    ],
)
def test_what_another_release_has_is_not_called_a_typo(errors, release, text, other):
    (error,) = errors("trainer", text, release=release)
    assert error.code in ("other-release", "old-key")
    assert other in str(error)


def test_an_error_in_a_section_that_is_later_dropped_points_to_that_section(errors):
    (error,) = errors("orchestrator", "bench = true\n[eval]", release="0.8")
    assert (error.code, error.line) == ("missing-key", 2)


def test_an_old_key_is_not_also_reported_as_its_missing_successor(errors):
    assert [item.code for item in errors("orchestrator", "[[train.source]]\nid = 'a'", release="0.8")] == ["old-key"]


def test_an_overlay_is_checked_without_what_its_base_supplies(errors):
    overlay = "[deployment]\nnum_train_nodes = 2\n[orchestrator]\ngroup_size = 48\nrenderer.thinking = false\n"
    assert errors("rl", overlay)
    assert errors("rl", overlay, partial=True) == []
    assert len(errors("rl", overlay + "batch_size = 50\nsed = 1\n[[orchestrator.filters]]", partial=True)) == 3


def test_allowed_keys_pass_and_are_saved(write):
    file = write("a.toml", "[launcher]\nqueue = 1\n[[train.env]]\nid = 'a'\nown = 2\n")
    config = pc.load(pc.OrchestratorConfig, file, allow_keys=["launcher", "train.env.*.own"])
    assert "queue = 1" in pc.dumps(pc.override(config, {"seq_len": 9}))
    assert not pc.check(pc.OrchestratorConfig, file, allow_keys=["launcher"]).ok


def test_load_raises_or_warns_with_what_check_reports():
    with pytest.raises(pc.ConfigError) as caught:
        pc.load(pc.TrainerConfig, {"a": 1, "b": 2})
    assert (
        pickle.loads(pickle.dumps(caught.value)).diagnostics == pc.check(pc.TrainerConfig, {"a": 1, "b": 2}).diagnostics
    )
    with pytest.warns(pc.ConfigWarning, match="max_steps = 9 is overwritten with 4") as warned:
        pc.load(pc.TrainerConfig, {"bench": {}, "max_steps": 9})
    assert (warned[0].filename, warned[0].message.diagnostic.code) == (__file__, "overwritten")
