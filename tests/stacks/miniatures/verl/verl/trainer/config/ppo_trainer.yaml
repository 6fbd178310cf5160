defaults:
  - model_engine: dp
  - actor@actor_rollout_ref.actor: ${model_engine}_actor
  - _self_

actor_rollout_ref:
  model:
    _target_: verl.workers.config.Model
    path: Qwen/Qwen3-0.6B
    external_lib: null
  rollout:
    _target_: verl.workers.config.Rollout
    name: ???
    mode: async
    n: 4
    tensor_model_parallel_size: 2
algorithm:
  adv_estimator: gae
critic:
  micro_batch_size: null
data:
  train_files: train.parquet
  # The prompts of one step.
  train_batch_size: 64
reward:
  reward_manager: {source: register, name: naive}
trainer:
  nnodes: 1
  n_gpus_per_node: 8
  val_before_train: true
  logger: [console]
  total_epochs: 1
  shown: ${oc.select:algorithm,null}
