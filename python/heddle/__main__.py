"""The `heddle` command: hands over to the native program that ships in the package."""

import os
import sys

from heddle._system import INSTALLATION


def main() -> None:
    program = INSTALLATION / "bin" / "heddle"
    os.execv(program, [str(program), *sys.argv[1:]])


if __name__ == "__main__":
    main()
