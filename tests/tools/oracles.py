#!/usr/bin/env python3
"""Compares the database in NVCC_TRACE_DB with what other tools measured.

oracles.py times CSV       the file that nvcc --time wrote for the one recorded call
oracles.py ptxas LOG       the output of ptxas -v, for all recorded kernels
oracles.py cuobjdump LOG   the output of cuobjdump -res-usage, for the same
"""

import os
import re
import sqlite3
import sys
from collections import Counter

database = sqlite3.connect(os.environ["NVCC_TRACE_DB"])

# nvcc times the host compiler as a whole, with its assembler.
PHASE_GROUPS = {"cc1plus": "compiling", "cc1": "compiling", "as": "compiling", "link": "linking"}


def compare_times(text: str) -> list[str]:
    theirs: dict[str, float] = {}
    ours: dict[str, float] = {}
    steps: Counter[str] = Counter()
    for fields in ([field.strip() for field in line.split(",")] for line in text.splitlines()[1:]):
        name = fields[1].lower()
        group = next((word for word in ("preprocess", "compiling", "linking") if word in name), name)
        if "driver" not in name:
            theirs[group] = theirs.get(group, 0) + float(fields[-2]) / 1000
            steps[group] += 1
    for phase, seconds in database.execute("SELECT phase, wall_s FROM phases WHERE phase != 'other'"):
        group = PHASE_GROUPS.get(phase, phase)
        ours[group] = ours.get(group, 0) + seconds
    faults = [] if ours.keys() == theirs.keys() else [f"phases: {sorted(ours)}, but {sorted(theirs)}"]
    for group in sorted(ours.keys() & theirs.keys()):
        line = f"{group}: {ours[group]:.3f} s, nvcc --time {theirs[group]:.3f} s, {steps[group]} steps"
        print(line)
        if abs(ours[group] - theirs[group]) > max(0.05 * theirs[group], 0.02 * steps[group]):
            faults.append(line)
    return faults


def number(pattern: str, text: str) -> int:
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def compare_kernels(columns: str, theirs: set[tuple]) -> list[str]:
    ours = set(database.execute(f"SELECT name, arch, {columns} FROM kernels"))
    # What a cubin does not tell is NULL, and is left out on both sides.
    unknown = {row[:2] for row in ours if None in row}
    ours, theirs = ({row[:-2] if row[:2] in unknown else row for row in rows} for rows in (ours, theirs))
    print(f"{len(theirs)} kernels, {len(unknown)} with unknown spills")
    return [f"only ours: {row}" for row in ours - theirs] + [f"only theirs: {row}" for row in theirs - ours] + ["no kernels"] * (not theirs)


def compare_ptxas(text: str) -> list[str]:
    theirs: set[tuple] = set()
    for block in text.split("Compiling entry function ")[1:]:
        name, arch = block.split("'")[1:4:2]
        own = block[: block.index("\n", block.index("Used "))]
        # Functions that the kernel calls are listed after it, and lie in its code.
        spills = [sum(map(int, re.findall(rf"(\d+) bytes spill {kind}", block))) for kind in ("stores", "loads")]
        stack = max(number(r"(\d+) bytes stack frame", own), number(r"(\d+) bytes cumulative", own))
        theirs.add((name, arch, number(r"Used (\d+)", own), stack, number(r"(\d+) bytes smem", own), *spills))
    return compare_kernels("registers, stack_bytes, shared_bytes, spill_store_bytes, spill_load_bytes", theirs)


def compare_cuobjdump(text: str) -> list[str]:
    theirs: set[tuple] = set()
    for block in text.split("arch = ")[1:]:
        arch = block.split()[0]
        for name, usage in re.findall(r"Function (\S+):\n(.*CONSTANT\[0\].*)", block):
            shared = number(r"SHARED:(\d+)", usage)
            # From sm_90 on, cuobjdump counts the 1 KiB that the driver reserves. ptxas does not.
            shared -= 1024 if shared and number(r"(\d+)", arch) >= 90 else 0
            theirs.add((name, arch, number(r"REG:(\d+)", usage), number(r"STACK:(\d+)", usage), shared,
                        number(r"CONSTANT\[0\]:(\d+)", usage)))
    return compare_kernels("registers, stack_bytes, shared_bytes, constant_bytes", theirs)


with open(sys.argv[2], errors="replace") as file:
    compare = {"times": compare_times, "ptxas": compare_ptxas, "cuobjdump": compare_cuobjdump}[sys.argv[1]]
    sys.exit("\n".join(compare(file.read())) or 0)
