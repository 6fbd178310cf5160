base_config: base.yml
rl:
  num_generations: 4
