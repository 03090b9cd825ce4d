"""How commands scale with the size of the database. docs/performance.md gives the method."""

import os
import subprocess
import sys
from pathlib import Path

from measure import show, side_by_side, timed

POPULATE = Path(__file__).parents[1] / "tools/populate.py"
SIZES = {"small": 100_000, "large": 1_000_000}
FORMATS = "html markdown trace otlp benchmark openmetrics sqlite jsonl csv".split()


def ratios(times: list[float], others: list[float], factor: float = 1) -> list[float]:
    return [time / other / factor for time, other in zip(times, others)]


def reports() -> None:
    times = side_by_side({size: f"env -C project nvcc-trace report --slowest 20 --db ../{size}.db" for size in SIZES}, 10)
    show("report at 100,000 calls", [seconds * 1000 for seconds in times["small"]], "ms", 200)
    show("report at 1,000,000, against that", ratios(times["large"], times["small"]), "x", 2)


def recording() -> None:
    call = "nvcc-trace -c c.c"
    times = side_by_side({size: f"env NVCC_TRACE_DB={size}.db {call}" for size in ["empty", *SIZES]}, 100)
    for size, calls in SIZES.items():
        # "No slower" cannot be shown to the last digit; 5% is under 2 ms here.
        show(f"a call at {calls:,}, against empty", ratios(times[size], times["empty"]), "x", 1.05)


def growth() -> None:
    rebuilds, call = 40, "env NVCC_TRACE_DB=small.db nvcc-trace run --quiet -- nvcc -arch=sm_90 -c k.cu"
    timed(call)
    before = os.path.getsize("small.db")
    for _ in range(rebuilds):
        timed(call)
    show("a rebuild of one file adds", [(os.path.getsize("small.db") - before) / rebuilds / 1000], "KB", 4)


def exports() -> None:
    for name in FORMATS:
        command = f"env -C project time -f %M,%e nvcc-trace export --db ../large.db --format {name}"
        result = subprocess.run(command.split(), check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        kib, seconds = result.stderr.split()[-1].split(",")
        show(f"export {name} ({seconds} s)", [int(kib) * 1024 / 1e6], "MB", 100)


def advice() -> None:
    times = [timed("env -C project nvcc-trace advise --db ../small.db --cores 32") for _ in range(6)]
    show("advise on 10,100 calls, all rules", times, "s", 1)


def merges() -> None:
    times = {}
    for size in SIZES:
        times[size] = timed(f"nvcc-trace merge --db merged.db {size}.db")
        os.remove("merged.db")
        show(f"merge of {SIZES[size]:,} calls", [times[size]], "s")
    show("time a call, large against small", ratios([times["large"]], [times["small"]], 10), "x", 1.5)


def history() -> None:
    print("A tree of 10,000 files, with 100,000 and 1,000,000 calls on record")
    for size, calls in SIZES.items():
        subprocess.run([sys.executable, POPULATE, f"{size}.db", str(calls)], check=True)
        show(f"database of {calls:,} calls", [os.path.getsize(f"{size}.db") / 1e6], "MB")
    os.sync()
    for part in reports, advice, recording, growth, merges, exports:
        part()
