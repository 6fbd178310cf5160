ESTIMATORS = {"gae": None, "grpo": None}
LOSSES = {"vanilla": None, "gspo": None}


def get_adv_estimator_fn(name):
    if name not in ESTIMATORS:
        raise ValueError(f"no estimator is called {name}")
    return ESTIMATORS[name]


def get_policy_loss_fn(name):
    return LOSSES[name]
