#!/usr/bin/env python3
"""Usage: interrupt.py SIGNAL process|group|step STEP COMMAND...

Starts COMMAND, waits until a program called STEP runs under it, and signals the command, its
process group or that step. Prints how the command ended: "exit N" or "signal N".
"""

import os
import signal
import subprocess
import sys
import time


def default_signals() -> None:
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


name, target, step = sys.argv[1:4]
command = subprocess.Popen(sys.argv[4:], start_new_session=True, preexec_fn=default_signals, stdout=sys.stderr)
found = b""
while not found:
    if command.poll() is not None:
        sys.exit(f"{step} never ran")
    time.sleep(0.01)
    found = subprocess.run(["pgrep", "-s", str(command.pid), "-x", step], capture_output=True).stdout
time.sleep(0.1)
os.kill({"process": command.pid, "group": -command.pid, "step": int(found.split()[0])}[target], signal.Signals["SIG" + name])
status = command.wait()
print(f"signal {-status}" if status < 0 else f"exit {status}")
