import sys

from multicue.cli import main

sys.exit(main())
