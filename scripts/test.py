"""Install what is missing and run the tests. Further arguments go to pytest."""

import os
import sys

from environment import ROOT, exec_program, prepare_environment

prepare_environment("test")
os.chdir(ROOT)
exec_program(
    "python", "-m", "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal", *sys.argv[1:]
)
