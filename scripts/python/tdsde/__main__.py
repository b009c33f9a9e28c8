"""The `tdsde` command that pip puts on the PATH."""

import os
import signal
import subprocess
import sys

from ._program import locate


def main() -> None:
    command = [str(locate()), *sys.argv[1:]]
    if sys.platform == "win32":  # which has no exec; Ctrl-C reaches the program by itself
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would keep that
    os.execv(command[0], command)


if __name__ == "__main__":
    main()
