def get_reward_manager_cls(name):
    assert name in ("naive", "dapo"), f"no manager is called {name}"
