"""Prefect's command line, in a process that ends when its parent does, however that dies.

The parent holds the other end of our standard input, and the system closes it even after kill -9.
"""

import os
import runpy
import signal
import threading
import time

from opora.flows.scheduling.prefect_server import SHUTDOWN_TIMEOUT_S


def _end_with_parent() -> None:
    os.read(0, 1)
    os.killpg(0, signal.SIGTERM)
    time.sleep(SHUTDOWN_TIMEOUT_S)
    os.killpg(0, signal.SIGKILL)


if __name__ == "__main__":
    # The signals above go to our whole group, which must be ours alone.
    os.setpgid(0, 0)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    runpy.run_module("prefect", run_name="__main__", alter_sys=True)
