"""The entry point of the `prepchecks` command."""

import sys
import warnings
from collections.abc import Sequence
from importlib.util import find_spec

lazy from prepchecks.errors import MissingExtraError
lazy from prepchecks_start.interface import commands

_PACKAGES = ("clevercsv", "click", "psutil", "pyarrow", "python_calamine", "rich")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command, and exit with 0 for success, 1 for bad data and 2 for anything else."""
    if not all(map(find_spec, _PACKAGES)):
        print(f"Error: {MissingExtraError.naming('cli', 'the command')}", file=sys.stderr)
        sys.exit(2)
    with warnings.catch_warnings():
        # Pandera imports PySpark where that is installed, and PySpark warns of pandas 3.
        warnings.filterwarnings("ignore", category=FutureWarning, module="pyspark")
        commands.main(arguments, prog_name="prepchecks")
