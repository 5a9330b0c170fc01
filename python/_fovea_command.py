"""Starts the native `fovea` command. It lies outside the package, whose import loads NumPy."""

import os
import sys


def main() -> None:
    command = os.path.join(os.path.dirname(__file__), "fovea", "native", "fovea")
    os.execv(command, ["fovea", *sys.argv[1:]])
