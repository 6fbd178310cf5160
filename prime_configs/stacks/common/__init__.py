"""What verl, SkyRL, NeMo Gym and MaxText share: each is a tree whose own start-up code judges a launch."""
