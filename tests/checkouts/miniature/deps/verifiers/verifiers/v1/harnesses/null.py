from verifiers.v1 import Harness

__all__ = ["Harness"]
