import hydra


@hydra.main(config_path="config", config_name="sft_trainer", version_base=None)
def main(config):
    raise SystemExit("this needs GPUs")
