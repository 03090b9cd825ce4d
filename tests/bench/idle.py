"""Under `run`, starts a Python that loads the NVRTC that is named, with and without the probe in
turn, and prints the seconds of each pair. Pairs this close share the machine's drift."""

import os
import random
import subprocess
import sys
import time

command = [sys.executable, "-c", "import ctypes, json, sys; ctypes.CDLL(sys.argv[1])", sys.argv[1]]
plain = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD" and not name.startswith("NVCC_TRACE_")}
environments = [plain, dict(os.environ)]
for _ in range(int(sys.argv[2])):
    seconds = [0.0, 0.0]
    for side in random.sample(range(2), 2):
        start = time.perf_counter()
        subprocess.run(command, env=environments[side], check=True)
        seconds[side] = time.perf_counter() - start
    print(*seconds)
