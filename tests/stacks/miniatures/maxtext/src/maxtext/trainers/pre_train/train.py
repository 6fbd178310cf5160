from maxtext.configs import pyconfig


def main(argv):
    pyconfig.initialize(argv)
