_target_: verl.workers.config.Actor
strategy: fsdp
ppo_mini_batch_size: 16
use_kl_loss: false
loss_agg_mode: token-mean
policy_loss:
  loss_mode: vanilla
optim:
  _target_: verl.workers.config.Optimizer
  lr: 1e-6
