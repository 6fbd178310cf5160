"""Schemas that are not ours: pydantic models and dataclasses with validators of their own.

Their code gives the verdict and the values. We mirror their fields as `BaseConfig` classes, so that flags, locations,
hints and every tool work on them. Nothing here knows of prime-rl.
"""
