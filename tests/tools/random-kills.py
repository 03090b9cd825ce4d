#!/usr/bin/env python3
"""Usage: random-kills.py COUNT COMMAND...

Runs COMMAND again and again, and kills it at a random moment. Half of the moments fall around
its usual end, where it writes its record.
"""

import random
import statistics
import subprocess
import sys
import time


def timed() -> float:
    start = time.monotonic()
    subprocess.run(sys.argv[2:], check=True)
    return time.monotonic() - start


random.seed(1)
for turn in range(int(sys.argv[1])):
    if turn % 200 == 0:
        usual = statistics.median(timed() for _ in range(3))
    command = subprocess.Popen(sys.argv[2:], stderr=subprocess.DEVNULL)
    time.sleep(usual * random.uniform(0.7 * (turn % 2), 1.1))
    command.kill()
    command.wait()
