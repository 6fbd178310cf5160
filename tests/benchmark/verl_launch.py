"""One launch of verl's PPO trainer, composed and resolved here and by Hydra."""

import os
import statistics
import sys
import time
import timeit

from processes import PROGRAM, ROUNDS, compare

OVERRIDES = [
    "algorithm.adv_estimator=grpo",
    "data.train_files=[data/train.parquet,data/more.parquet]",
    "data.train_batch_size=1024",
    "data.max_response_length=1024",
    "actor_rollout_ref.model.path=Qwen/Qwen3-8B",
    "actor_rollout_ref.actor.optim.lr=1e-6",
    "actor_rollout_ref.actor.use_kl_loss=True",
    "actor_rollout_ref.rollout.name=vllm",
    "actor_rollout_ref.rollout.n=5",
    "+actor_rollout_ref.rollout.engine_kwargs.vllm.swap_space=8",
    "trainer.logger=[console]",
    "trainer.total_epochs=15",
]
WITH_HYDRA = """
import hydra, omegaconf
def by_hydra(folder, overrides):
    with hydra.initialize_config_dir(folder, version_base=None):
        return omegaconf.OmegaConf.to_container(hydra.compose("ppo_trainer", overrides), resolve=True)
"""


def verl_launch(clone):
    import prime_configs

    folder = os.path.join(clone, "verl/trainer/config")
    file = os.path.join(folder, "ppo_trainer.yaml")
    commands = {
        "prime-configs validate": [PROGRAM, "validate", "--dialect", "hydra", file, *OVERRIDES],
        "Hydra's compose": [sys.executable, "-c", f"{WITH_HYDRA}by_hydra({folder!r}, {OVERRIDES})"],
    }
    compare("A verl launch, from a cold start", commands)

    exec(WITH_HYDRA, names := {})
    composers = [
        lambda: prime_configs.compose(file, args=OVERRIDES, dialect="hydra"),
        lambda: names["by_hydra"](folder, OVERRIDES),
    ]
    assert composers[0]() == composers[1]()
    rounds = [[timeit.timeit(one, timer=time.process_time, number=1) for one in composers] for _ in range(ROUNDS)]
    ours, ratio = statistics.median(row[0] for row in rounds), statistics.median(row[1] / row[0] for row in rounds)
    print(f"  {'compose, warm':<40}{ours * 1e3:6.0f} ms  {ratio:5.2f}x faster than Hydra's")
