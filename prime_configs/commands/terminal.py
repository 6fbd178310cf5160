"""The page that reports are laid out on."""

import shutil

from prime_configs.commands.output import paint
from prime_configs.tools.pages import Page

_NARROWEST, _WIDEST = 60, 120


def terminal_page() -> Page:
    return Page(min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST), paint)
