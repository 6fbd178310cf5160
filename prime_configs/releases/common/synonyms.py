"""What verl, TRL, transformers, PEFT and vLLM call the things that prime-rl has a key for."""

_BATCH_SIZE = "orchestrator.batch_size data.batch_size ^.batch_size"
_TABLE = {
    # Batches and lengths
    "num_generations rollout.n": "orchestrator.group_size group_size",
    "train_batch_size generation_batch_size gradient_accumulation_steps": _BATCH_SIZE,
    "per_device_train_batch_size micro_batch_size_per_gpu": "data.micro_batch_size",
    "max_length max_seq_length": "seq_len",
    "max_completion_length max_response_length max_new_tokens": "sampling.max_completion_tokens",
    "total_training_steps total_epochs num_train_epochs": "max_steps",
    "weight": "ratio",
    # The model, and how it is trained
    "model_name_or_path model.path": "model.name vllm.model",
    "dataset_name train_files": "data.name train.source train.env",
    "gradient_checkpointing enable_gradient_checkpointing": "model.ac",
    "activation_offloading enable_activation_offload": "model.ac_offloading",
    "attn_implementation": "model.attn",
    "torch_compile use_torch_compile": "model.compile",
    "optimizer_offload": "model.optim_cpu_offload",
    "param_offload": "model.fsdp_cpu_offload",
    "expert_parallel expert_parallel_size expert_model_parallel_size": "model.ep enable_expert_parallel",
    "context_parallel_size ulysses_sequence_parallel_size": "model.cp",
    "use_peft": "model.lora",
    "lora_r lora_rank r": "lora.rank",
    "lora_alpha": "lora.alpha",
    "lora_dropout": "lora.dropout",
    # The optimizer
    "learning_rate": "optim.lr",
    "adam_beta1": "optim.betas1",
    "adam_beta2": "optim.betas2",
    "max_grad_norm grad_clip clip_grad": "optim.max_norm",
    "lr_scheduler_type": "scheduler.type",
    "lr_warmup_steps lr_warmup_steps_ratio warmup_ratio": "scheduler.warmup_steps",
    "adv_estimator": "algo.type advantage.type",
    "loss_type loss_mode": "loss.type",
    # Checkpoints, evaluation and logs
    "save_steps save_freq": "ckpt.interval",
    "save_total_limit max_actor_ckpt_to_keep": "ckpt.keep_last",
    "resume_from_checkpoint resume_from_path resume_mode": "ckpt.resume_step resume",
    "default_local_dir": "output_dir",
    "eval_steps test_freq": "eval.interval val.interval",
    "report_to": "wandb",
    "project_name": "wandb.project",
    "experiment_name run_name": "wandb.name",
    # Hardware, and the inference server
    "nnodes": "deployment.num_train_nodes deployment.num_nodes",
    "n_gpus_per_node": "deployment.gpus_per_node",
    "tensor_parallel_size tensor_model_parallel_size vllm_tensor_parallel_size": "parallel.tp tensor_parallel_size",
    "parallel.tp": "parallel.tp tensor_parallel_size",
    "data_parallel_size parallel.dp": "parallel.dp data_parallel_size",
    "vllm_gpu_memory_utilization": "gpu_memory_utilization",
    "vllm_server_base_url": "client.base_url",
    "enable_auto_tool_choice": "tool_call_parser",
    "max_num_seqs max_num_batched_tokens kv_cache_dtype enable_chunked_prefill": "vllm_extra vllm",
}
"""Words, and the last parts of the paths where revisions of prime-rl have kept that key. `^` is the root."""

SYNONYMS = {word: tuple(paths.split()) for words, paths in _TABLE.items() for word in words.split()}
