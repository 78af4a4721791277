"""A script: runs a command and holds it to its timeout, even after cardgate itself has been killed.

It leads a process group of its own, and keeps open any descriptor it was given, such as a lock, until the command ends.
Usage: python watchdog.py SECONDS PROGRAM [ARGUMENT...]
"""

import os
import signal
import subprocess
import sys


def main(seconds: str, *command: str) -> int:
    try:
        child = subprocess.Popen(command)
    except OSError as error:
        print(f"{command[0]} could not be started: {error.strerror}. Check its path, its #! line and chmod +x.")
        return os.EX_TEMPFAIL
    try:
        status = child.wait(float(seconds))
    except subprocess.TimeoutExpired:
        os.killpg(os.getpid(), signal.SIGKILL)
        raise
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
