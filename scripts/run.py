"""Install what is missing and start embexplorer. Further arguments go to the program."""

import sys

from environment import exec_program, prepare_environment

prepare_environment(window=True)
exec_program("embexplorer", *sys.argv[1:])
