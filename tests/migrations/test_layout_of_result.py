"""The result reads as if its author had edited it."""

from textwrap import dedent

import pytest

from prime_configs import migrate

CASES = {
    "a renamed key keeps its line, spacing and quotes": (
        "orchestrator",
        """
        batch_size            = 64
        'max_inflight_rollouts' = 1_024   # as many as fit
        [ "train" . sampling ]
        max_tokens=9
        """,
        """
        batch_size            = 64
        max_inflight_episodes = 1_024   # as many as fit
        [ "train" . sampling ]
        max_completion_tokens=9
        """,
    ),
    "lined-up equals signs stay lined up": (
        "orchestrator",
        """
        seq_len                = 512
        rollouts_per_example   = 8
        """,
        """
        seq_len                = 512
        group_size             = 8
        """,
    ),
    "comments travel with their keys, and the head of the file stays": (
        "rl",
        """
        # The nightly run.

        # Two servers.
        inference_gpu_ids = [0, 1]  # the fast cards
        trainer_gpu_ids = [2]

        max_steps = 5
        # max_steps = 500

        [trainer]

        [orchestrator]

        [inference]
        """,
        """
        # The nightly run.

        max_steps = 5
        # max_steps = 500

        [deployment]
        # Two servers.
        num_infer_gpus = 2  # the fast cards
        num_train_gpus = 1

        [trainer]

        [orchestrator]

        [inference]
        """,
    ),
    "a line for tools stays first": (
        "rl",
        """
        # prime-configs: partial
        trainer_gpu_ids = [0, 1]
        """,
        """
        # prime-configs: partial

        [deployment]
        num_train_gpus = 2
        """,
    ),
    "the comments of a removed key remain, apart from the next key": (
        "orchestrator",
        """
        # Let sampling run ahead.
        max_async_level = 2  # or 3
        batch_size = 64
        """,
        """
        # Let sampling run ahead.
        # or 3

        batch_size = 64
        """,
    ),
    "removed tables leave no blank lines behind": (
        "orchestrator",
        """
        seed = 42

        [val]
        interval = 2

        [wandb]
        id = "x"

        name = "run"

        [buffer]
        seed = 1
        """,
        """
        [wandb]
        name = "run"
        """,
    ),
    "interleaved lists stay in their order": (
        "orchestrator",
        """
        # --- Maths ---

        [[env]]
        id = "sums"

        [env.args]
        digits = 3

        [[eval.env]]
        id = "sums"

        # Harder.
        [[env]]  # new
        id = "proofs"
        """,
        """
        # --- Maths ---

        [[train.source]]
        legacy.id = "sums"

        [train.source.legacy.args]
        digits = 3

        [[eval.source]]
        legacy.id = "sums"

        # Harder.
        [[train.source]]  # new
        legacy.id = "proofs"
        """,
    ),
    "inline lists and tables stay inline": (
        "orchestrator",
        """
        env = [
            # First.
            {id = "a", max_retries = 0},  # easy
            { taskset = { id = "b" }, harness = { id = "default", runtime = { type = "modal" } } },
        ]
        """,
        """
        train.source = [
            # First.
            {legacy.id = "a"},  # easy
            { env.taskset = { id = "b" }, env.agent.harness = { id = "bash" }, env.agent.runtime = { type = "modal" } },
        ]
        """,
    ),
    "a file of dotted keys gets no header": (
        "trainer",
        """
        model.fp8 = true
        model.impl = "custom"
        max_concurrent_runs = 2
        """,
        """
        model.quantization.type = "fp8"
        model.impl = "custom"
        model.optim_cpu_offload = false
        max_concurrent_runs = 2
        """,
    ),
    "tables that merge share the first one's header": (
        "orchestrator",
        """
        training_mode = "opd"

        # The big one.
        [teacher.model]
        name = "big"

        # Started by hand.
        [teacher.client]
        base_url = ["http://teacher/v1"]
        """,
        """
        [algo]
        type = "opd"

        # The big one.
        [algo.teacher]
        name = "big"
        # Started by hand.
        base_url = ["http://teacher/v1"]
        """,
    ),
    "a tag goes first, indented like its neighbours": (
        "sft",
        """
        [renderer]
          preserve_all_thinking = true
        """,
        """
        [renderer]
          name = "auto"
          thinking_retention = "all"
        """,
    ),
}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("has_last_newline", [True, False])
@pytest.mark.parametrize(("kind", "old", "new"), CASES.values(), ids=CASES)
def test_layout(kind, old, new, has_last_newline, newline):
    old, new = ((dedent(text).strip() + "\n" * has_last_newline).replace("\n", newline) for text in (old, new))
    assert migrate(old, to="0.8", kind=kind).text == new
