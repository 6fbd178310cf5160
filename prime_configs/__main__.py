"""`python -m prime_configs`."""

import os
import sys

if __name__ == "__main__":
    if "server" in sys.argv[1:3] and sys.path[0] == os.getcwd():
        del sys.path[0]  # An editor starts it in a folder whose modules may be a stranger's.

    from prime_configs.commands.main import program

    program()
