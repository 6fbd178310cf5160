"""Cold checks of launches that verl, SkyRL, NeMo Gym and MaxText judge by their own code."""

import os
import sys
from pathlib import Path

from processes import PROGRAM, compare
from start_up import FLOOR
from verl_launch import OVERRIDES

_MICRO_BATCHES = ("actor.ppo", "rollout.log_prob", "ref.log_prob")
LAUNCHES = {
    "VERL": [
        *("python3", "-m", "verl.trainer.main_ppo", *OVERRIDES),
        *(f"actor_rollout_ref.{name}_micro_batch_size_per_gpu=4" for name in _MICRO_BATCHES),
    ],
    "SKYRL": ["python", "-m", "skyrl.train.entrypoints.main_base", "trainer.logger=console"],
    "GYM": [
        "+config_paths=[benchmarks/aime24/config.yaml,responses_api_models/vllm_model/configs/vllm_model.yaml]",
        *("++policy_base_url=http://localhost:8000/v1", "++policy_api_key=none", "++policy_model_name=m"),
    ],
    "MAXTEXT": ["python3", "-m", "maxtext.trainers.post_train.rl.train_rl", "model_name=qwen3-0.6b"],
}
MANY = 20


def stacks():
    commands = {"the floor": [sys.executable, "-c", FLOOR]}
    for stack, words in LAUNCHES.items():
        if tree := os.environ.get(stack):
            commands[f"validate, {stack.lower()}"] = [PROGRAM, "validate", "--release", tree, "--", *words]
    if tree := os.environ.get("VERL"):
        line = " ".join(LAUNCHES["VERL"])
        Path("many.sh").write_text("".join(f"{line} trainer.total_epochs={number}\n" for number in range(MANY)))
        commands[f"validate, {MANY} launches of verl"] = [PROGRAM, "validate", "--release", tree, "many.sh"]
    if len(commands) > 1:
        compare("A stack's own code, from a cold start", commands, rounds=11)
