"""The schemas of prime-rl 0.5.1: the class of each kind and of each section, imported on first use."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prime_configs.releases.v0_5_1.section_classes import *  # noqa: F403
else:
    from prime_configs.releases.exports import lazy_exports

    __getattr__, __dir__ = lazy_exports(__name__)
