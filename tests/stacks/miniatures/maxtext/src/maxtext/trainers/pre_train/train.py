from absl import flags
from maxtext.configs import pyconfig

flags.DEFINE_string("export_to", "", "a folder")


def main(argv):
    pyconfig.initialize(argv)
