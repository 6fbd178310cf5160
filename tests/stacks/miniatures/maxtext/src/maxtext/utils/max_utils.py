def maybe_initialize_jax_distributed_system(keys):
    raise SystemExit("this waits for the other hosts")
