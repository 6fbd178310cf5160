"""NeMo Gym's verdict: the definition of each server, and its parser, which follows their references."""

import importlib
from typing import TYPE_CHECKING, Any

from prime_configs.stacks.common.question import Question
from prime_configs.stacks.common.setup import StackSetup

if TYPE_CHECKING:
    from prime_configs.stacks.common.steps import Steps

_PARSER = "nemo_gym.global_config"


class Gym(StackSetup):
    title, packages, dialect = "NeMo Gym", ("nemo_gym",), "gym"
    programs = ("nemo_gym",)
    file_sign = r"^(config_paths| +\w*(servers|_api_models|_api_agents|_inherit_from|_copy)):"
    keys_of = "nemo_gym.config_types:BaseRunServerTypeConfig"

    def config_class(self, program: str) -> None:
        module: Any = importlib.import_module(_PARSER)
        # Before it had `offline`, it bound ports.
        module.find_open_port = module._find_open_port_using_range = lambda *given, **options: -1

    def judge(self, steps: "Steps", cls: Any, question: Question) -> None:
        from omegaconf import OmegaConf

        module = importlib.import_module(_PARSER)
        parser, config = module.GlobalConfigDictParser(), OmegaConf.create(question.table)

        def refuse(error: Exception) -> None:
            raise error

        def servers() -> None:
            # Its parser only prints what is wrong with a server, and then refuses the whole.
            for name, error in parser.detect_and_report_almost_servers(config):
                steps.run(name, refuse, at=(name,), answers=[[error]])

        if question.table.get("error_on_almost_servers", True):
            steps.run("each server", servers)
        options = {"offline": True, "skip_load_from_cli": True, "skip_load_from_dotenv": True}
        if not steps.refusals:
            given = module.GlobalConfigDictParserConfig(initial_global_config_dict=config, **options)
            steps.run("Gym's parser", parser.parse, answers=[[given]])
