defaults:
  - dp_actor
  - _self_

strategy: megatron
