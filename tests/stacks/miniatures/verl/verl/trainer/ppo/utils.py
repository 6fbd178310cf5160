def need_reference_policy(config):
    return config.actor_rollout_ref.actor.use_kl_loss


def need_critic(config):
    return config.algorithm.adv_estimator == "gae"
