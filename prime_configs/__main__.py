"""`python -m prime_configs`."""

import sys

from prime_configs.commands.main import main

if __name__ == "__main__":
    sys.exit(main())
