import importlib
import importlib.util
import subprocess

from verifiers.v1 import Harness, Taskset


def _import_plugin(plugin_id, kind, group):
    if "/" in plugin_id:
        subprocess.run(["true", "install", plugin_id], check=True)
    name = plugin_id.replace("-", "_")
    for module in (f"{group}.{name}", name):
        if importlib.util.find_spec(module):
            return importlib.import_module(module)
    raise ModuleNotFoundError(f"{plugin_id} was not found")


def config_class(plugin_id, kind):
    base, group = (Taskset, "tasksets") if kind == "taskset" else (Harness, "harnesses")
    module = _import_plugin(plugin_id, kind, f"verifiers.v1.{group}")
    return next(cls.config for name in module.__all__ if issubclass(cls := getattr(module, name), base))


def taskset_config_type(plugin_id):
    return config_class(plugin_id, "taskset")


def harness_config_type(plugin_id):
    return config_class(plugin_id, "harness")
