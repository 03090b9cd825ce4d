"""What watching a build costs, and what seeing the compiles inside a process does."""

import os
import pty
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

from made_up import ROOT
from measure import SCALE, ratios, show

CALLS, WATCHED_S = 64, 20


def cpu_seconds(pid: int) -> float:
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def drain(terminal: int) -> None:
    try:
        while os.read(terminal, 1 << 16):
            pass
    except OSError:
        return


def top() -> None:
    print(f"top in a terminal, beside {CALLS} calls of nvcc that wait for their sources")
    for call in range(CALLS):
        os.mkfifo(f"held{call}.h")
        Path(f"held{call}.cu").write_text(f'#include "held{call}.h"\n')
    Path("held.mk").write_text(f"all: {' '.join(f'held{call}.o' for call in range(CALLS))}\n%.o: %.cu\n\t@nvcc -c $<\n")
    build = subprocess.Popen(f"nvcc-trace run --quiet -- make -j{CALLS} -f held.mk".split(), stderr=subprocess.DEVNULL)
    ours, theirs = pty.openpty()
    viewer = subprocess.Popen(["nvcc-trace", "top"], stdin=theirs, stdout=theirs, env=os.environ | {"TERM": "xterm"})
    threading.Thread(target=drain, args=(ours,), daemon=True).start()
    time.sleep(WATCHED_S)
    shares = []
    for _ in range(6):
        before = cpu_seconds(viewer.pid)
        time.sleep(WATCHED_S / 4)
        shares.append(100 * (cpu_seconds(viewer.pid) - before) / (WATCHED_S / 4))
    shown = subprocess.run("nvcc-trace top --once --format csv".split(), capture_output=True, text=True, check=True).stdout
    for process in viewer, build:
        process.terminate()
        process.wait()
    if shown.count("held") < CALLS:
        raise SystemExit("the calls were not running")
    show("top, of one core", shares, "%", 1)


def jit() -> None:
    libraries = ROOT / "build/toolkits/jit-12.9/lib"
    print("A Python that loads NVRTC and compiles nothing")
    pairs = subprocess.run(["nvcc-trace", "run", "--quiet", "--", "python3", "-B", ROOT / "tests/bench/idle.py",
                            libraries / "libnvrtc.so.12", str(max(6, round(600 * SCALE)))], capture_output=True, text=True, check=True)
    plain, traced = ([float(line.split()[side]) for line in pairs.stdout.splitlines()] for side in range(2))
    show("plain", [1000 * seconds for seconds in plain], "ms")
    show("the probe adds", [100 * (ratio - 1) for ratio in ratios(traced, plain)], "%", 1)

    print("One kernel through NVRTC: the time of its calls outside the compiler's own work")
    result = subprocess.run(["nvcc-trace", "run", "--quiet", "--label", "jit", "--", "python3", "-B", ROOT / "tests/bench/compile.py",
                             libraries / "libnvrtc.so.12"], capture_output=True, text=True, check=True)
    database = sqlite3.connect(os.environ["NVCC_TRACE_DB"])
    inside = [row[0] for row in database.execute("SELECT wall_s FROM calls WHERE driver = 'nvrtc' ORDER BY id")]
    database.close()
    totals = [float(line) for line in result.stdout.split()]
    show("creating, recording and destroying", [1000 * (total - own) for total, own in zip(totals, inside[-len(totals):])], "ms", 2)
