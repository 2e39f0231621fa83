"""python -m embexplorer"""

import sys

from embexplorer.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
