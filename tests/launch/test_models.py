"""Where a model's shape is found, and what is read from it."""

import json

import pytest

from prime_configs import ConfigError, explain
from prime_configs.launch.models.layers import embedding_parameters, layers_of
from prime_configs.launch.models.lookup import find_shape, published_configs, read_shape
from prime_configs.launch.models.shape import ModelShape

SEVEN_HEADS = json.dumps({"model_type": "qwen3", "num_attention_heads": 7, "time_step_limit": float("inf")})
TP_2 = "--inference.parallel.tp 2 --deployment.num-infer-gpus 2"


def test_a_given_file_or_folder_goes_before_the_table(warnings, write):
    write("mine/config.json", SEVEN_HEADS)
    assert warnings(TP_2) == []
    for given in ("mine", "mine/config.json"):
        assert "7 attention heads" in warnings(TP_2, model_config=given)[0]


def test_a_local_folder_is_read_and_hides_the_name_in_the_table(write):
    write("Qwen/Qwen3-4B/config.json", SEVEN_HEADS)
    assert find_shape("Qwen/Qwen3-4B").heads == 7
    write("Qwen/Qwen3-4B/config.json", "{ broken")
    assert find_shape("Qwen/Qwen3-4B") is None


def test_the_cache_is_read_at_its_main_revision(write):
    folder = "huggingface/hub/models--org--model"
    write(f"{folder}/snapshots/aaa/config.json", SEVEN_HEADS)
    write(f"{folder}/snapshots/bbb/config.json", '{"num_attention_heads": 9}')
    write(f"{folder}/refs/main", "aaa\n")
    assert find_shape("org/model").heads == 7
    write(f"{folder}/refs/main", "../..")
    assert find_shape("org/model") is None


@pytest.mark.parametrize(
    ("content", "code"),
    [
        ("{ broken", "syntax"),
        ("[1]", "bad-value"),
        ("{}", "bad-value"),
        ('{"model_type": "llama", "hidden_size": "64"}', "bad-value"),
        (b"\xff\0", "encoding"),
    ],
)
def test_a_given_file_that_is_no_model_config_is_an_error(write, content, code):
    with pytest.raises(ConfigError, match=rf"config.json.*error\[{code}\]"):
        read_shape(write("config.json", content))


def test_explain_says_how_to_supply_an_unknown_model(config):
    overview = explain(config("--model.name unknown/model"))
    assert overview.run.memory.trainer_gib is None
    assert "--model-config FILE" in str(overview)


@pytest.mark.parametrize(
    ("name", "billions"),
    [
        ("Qwen/Qwen3-0.6B", 0.6),
        ("Qwen/Qwen3-4B", 4),
        ("Qwen/Qwen3-235B-A22B", 235),
        ("Qwen/Qwen3.6-35B-A3B", 35),
        ("PrimeIntellect/INTELLECT-3", 106),
        ("nvidia/NVIDIA-Nemotron-3-Super-120B-A12B-BF16", 120),
        ("zai-org/GLM-5", 744),
        ("Qwen/Qwen2.5-0.5B-Instruct", 0.49),
        ("Qwen/Qwen2.5-Math-7B", 7.6),
        ("Qwen/Qwen2.5-72B", 72),
        ("meta-llama/Llama-3.2-3B", 3.2),
        ("meta-llama/Llama-3.1-8B-Instruct", 8),
        ("meta-llama/Llama-3.1-405B", 405),
    ],
)
def test_the_counted_parameters_are_those_that_a_model_is_known_by(name, billions):
    shape = find_shape(name)
    counted = sum(layer.parameters for layer in layers_of(shape)) + embedding_parameters(shape)
    assert counted == pytest.approx(billions * 1e9, rel=0.02)


def test_models_of_one_shape_keep_their_own_contexts():
    editions = ("7B", "7B-Instruct", "Math-7B", "14B-Instruct")
    assert [find_shape(f"Qwen/Qwen2.5-{edition}").context for edition in editions] == [131072, 32768, 4096, 0]


def test_every_model_of_the_table_can_be_counted():
    assert [name for name in published_configs() if not layers_of(find_shape(name))] == []


def test_experts_under_a_name_that_is_not_known_are_neither_dense_nor_counted():
    shape = ModelShape(published_configs()["Qwen/Qwen3-4B"] | {"moe_num_experts": 8}, "")
    assert (shape.is_dense, layers_of(shape)) == (False, [])


@pytest.mark.parametrize(
    ("scaling", "context"),
    [
        (None, 4096),
        ({"rope_type": "llama3", "factor": 8}, 4096),
        ({"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 1024}, 4096),
        ({"rope_type": "yarn", "factor": 4.0, "original_max_position_embeddings": 4096}, 0),
        ({"type": "linear", "factor": 2}, 0),
        ({"type": "linear", "factor": 4, "original_max_position_embeddings": 1024}, 0),
        ({"type": "longrope", "short_factor": [1.0]}, 0),
        ({"full_attention": {"rope_type": "default"}}, 4096),
        ({"full_attention": {"rope_type": "linear", "factor": 2}, "sliding_attention": {"rope_type": "default"}}, 0),
    ],
)
def test_the_context_is_unknown_where_scaling_may_stretch_it(scaling, context):
    assert ModelShape({"max_position_embeddings": 4096, "rope_scaling": scaling}, "").context == context


def test_a_stated_longest_length_goes_before_the_positions():
    assert ModelShape({"max_position_embeddings": 8192, "model_max_length": 131072}, "").context == 131072


@pytest.mark.parametrize("odd", [None, "8", -1, 0, 1.5, True, [], {"a": 1}, 10**400])
def test_an_odd_figure_breaks_nothing(config, write, odd):
    published = published_configs()["Qwen/Qwen3-30B-A3B"]
    loaded = config()
    for key in (*published, "layer_types", "text_config", "rope_scaling", "quantization_config", "mlp_only_layers"):
        file = write("config.json", json.dumps(published | {key: odd}))
        try:
            memory = explain(loaded, gpu=80, model_config=file).run.memory
        except ConfigError as error:
            assert f"{key} must be a positive integer" in str(error)
            continue
        assert memory.trainer_gib is None or memory.trainer_gib > 0
