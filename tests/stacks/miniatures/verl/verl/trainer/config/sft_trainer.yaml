optim:
  _target_: verl.workers.config.Optimizer
  lr: 1e-5
