import importlib

ENGINES = {("vllm", "async"): "an_engine_that_is_not_installed"}


def get_rollout_class(name, mode):
    assert (name, mode) in ENGINES, f"no engine is called {name}"
    return importlib.import_module(ENGINES[name, mode]).Engine
