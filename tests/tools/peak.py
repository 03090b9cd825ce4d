#!/usr/bin/env python3
"""Usage: peak.py COMMAND... Prints its wall time, and the most memory that all of its processes
held together, in bytes. It reads /proc twenty times a second, and knows nothing of nvcc-trace."""

import os
import subprocess
import sys
import time
from pathlib import Path


def resident(pid: str) -> int:
    try:
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        children = [child for task in Path(f"/proc/{pid}/task").iterdir() for child in (task / "children").read_text().split()]
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGESIZE") + sum(map(resident, children))


start, peak = time.monotonic(), 0
process = subprocess.Popen(sys.argv[1:], stdout=sys.stderr)
while process.poll() is None:
    peak = max(peak, resident(str(process.pid)))
    time.sleep(0.05)
print(f"{time.monotonic() - start:.2f} {peak}")
sys.exit(process.returncode)
