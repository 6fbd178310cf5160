"""The GPUs that `--gpu` knows by name."""

import re
from typing import NamedTuple

from prime_configs.core.errors.diagnostic import ConfigError
from prime_configs.core.errors.formatting import listed, shown

AMPERE, ADA, HOPPER, BLACKWELL, RTX_BLACKWELL = "Ampere", "Ada", "Hopper", "Blackwell", "RTX Blackwell"

GPUS = {
    # What torch reports in prime-rl's benchmarks.
    "A6000": (47.4, AMPERE),
    "H100": (79.2, HOPPER),
    "H200": (139.8, HOPPER),
    "B200": (178.4, BLACKWELL),
    # The nominal size of the largest edition. A card has somewhat less, so a warning is never false.
    "3090": (24, AMPERE),
    "4090": (24, ADA),
    "5090": (32, RTX_BLACKWELL),
    "A10": (24, AMPERE),
    "A10G": (24, AMPERE),
    "A30": (24, AMPERE),
    "A5000": (24, AMPERE),
    "A800": (80, AMPERE),
    "A40": (48, AMPERE),
    "A100": (80, AMPERE),
    "L4": (24, ADA),
    "L20": (48, ADA),
    "L40": (48, ADA),
    "6000ADA": (48, ADA),
    "L40S": (48, ADA),
    "H800": (80, HOPPER),
    "H20": (96, HOPPER),
    "H203E": (141, HOPPER),
    "H200NVL": (141, HOPPER),
    "H100NVL": (94, HOPPER),
    "GH200": (144, HOPPER),
    "PRO6000": (96, RTX_BLACKWELL),
    "GB200": (192, BLACKWELL),
    "B300": (288, BLACKWELL),
    "GB300": (288, BLACKWELL),
}
_FILLERS = (
    r"NVIDIA|GEFORCE|RTX|SXM\d?|PCIE|HBM\d?E?|BLACKWELL|SERVER|WORKSTATION|EDITION|MAX-Q|GENERATION"
    r"|\b(TI|D|AC|PC)\b|[ _-]"
)
"""What `nvidia-smi` puts around a card's own name."""
_SIZE = r"(?<![A-Z\d.])(\d{1,4}(?:\.\d{1,9})?) ?(?:GIB|GB|G)\b"
_SLICE = r" MIG \d+G\.(\d{1,3})GB$"
_NAMED_FOR_HOST_MEMORY = {("GH200", 120): 96, ("GH200", 240): 96, ("GH200", 480): 96}


class Gpu(NamedTuple):
    name: str
    gib: float
    generation: str | None = None
    """None for a card that is given only by its size."""


def gpu_named(word: str | float) -> Gpu:
    """The card that `H100`, `NVIDIA A100-SXM4-40GB`, `80` or `80GB` stands for. Raises ConfigError for any other."""
    text = str(word).strip().upper()
    if text not in GPUS and re.fullmatch(r"[\d.]+", text):
        text += "G"
    if piece := re.search(_SLICE, text):
        text = f"{re.sub(_SIZE, '', text[: piece.start()])} {piece[1]}GB"
    size = re.search(_SIZE, text)
    name = re.sub(_FILLERS, "", text.replace(size[0], "") if size else text)
    gib, generation = GPUS.get(name, (0, None))
    gib = _NAMED_FOR_HOST_MEMORY.get((name, int(float(size[1]))), float(size[1])) if size else gib
    if gib > 0 and (name in GPUS or not name):
        return Gpu(name or "GPU", gib, generation)
    hint = f"give its memory in GiB, such as 80, or one of {listed(GPUS)}"
    raise ConfigError.of("bad-value", f"the GPU {shown(word)} is not known", hint=hint)
