"""`python -m prime_configs`."""

from prime_configs.commands.main import program

if __name__ == "__main__":
    program()
