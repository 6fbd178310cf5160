"""What `create_renderer` does without the real package. tests/integration has the rest."""

import sys

import pytest

from prime_configs import AutoRendererConfig, ConfigError, SFTConfig, TrainerConfig, create_renderer


def test_without_the_extra_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "renderers", None)
    with pytest.raises(ConfigError, match=r"pip install 'prime-configs\[renderers\]'"):
        create_renderer(AutoRendererConfig(), tokenizer=None)


def test_a_config_without_a_renderer_is_refused():
    with pytest.raises(ConfigError, match="has no renderer"):
        create_renderer(SFTConfig(), tokenizer=None)
    with pytest.raises(TypeError, match="TrainerConfig"):
        create_renderer(TrainerConfig(), tokenizer=None)
