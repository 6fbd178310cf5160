from ray import PPORayActorGroup


class RayPPOTrainer:
    def __init__(self, cfg, tracker):
        self.cfg = cfg

    def build_models(self, policy_worker, critic_worker, ref_worker):
        placement = self.cfg.trainer.placement
        policy = PPORayActorGroup(placement.policy_gpus)
        if self.cfg.trainer.critic:
            shared = placement.policy_gpus
            assert shared == placement.critic_gpus, "the two models have to share their cards"
        assert policy.is_ready(), "the actors did not come up"
