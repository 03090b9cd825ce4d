#!/usr/bin/env python3
"""Usage: interface.py PROGRAM [LIST]

Uses every command of PROGRAM in the working folder, which holds the files of tests/data, and prints
the names that it offers, as lines of "group: name name ...". With LIST, which has that form, it
prints only the names of LIST that are missing.
"""

import json
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
CONFIG = {
    "fail_on": "warning", "profile": "release", "toolkit": "13.0", "architectures": ["sm_80"], "memory": "off",
    "flags": {"forbidden": ["-G"], "required": ["-lineinfo"]},
    "budgets": [{"path": "src/", "time": "2m", "memory": "4GiB"}, {"kernel": "k*", "registers": 128, "spills": 0}],
    "regressions": {"time": "10%", "min_time": "200ms", "memory": "25%", "spills": 0},
    "ignore": [{"id": "mixed-fast-math", "path": "third_party/"}],
}
# Whatever could depend on a measured time reads the made-up history, which is always the same.
ON_MADE_UP = ["report", "report --by phase", "report --by arch", "report --by dir", "report --trend", "builds", "advise --cores 64",
              "diff run-0 run-7", "check --baseline run-0", "prune --max-builds 1 --dry-run"]
ON_REAL = ["report --kernels", "report --kernels --each", "report --headers", "show hungry.cu", "doctor", "check",
           "diff free capped", "diff free capped --sass hungry", "explain hungry.cu", "explain hungry.cu --recompile",
           "try hungry.cu --add -O1 --compiles 1", "repro hungry.cu", "time --runs 3 -- /bin/true -- /bin/true", "config",
           "merge --db merged.db real.db", "validate --kernel photon --runs 1"]
PRETENDED_RUN = {"gpu": "Stand-in", "passed": True, "checks": [], "skipped": [],
                 "results": [{"name": "own", "time_s": 0.01, "rate": 1, "rate_unit": "GB/s"}]}

names: dict[str, set[str]] = defaultdict(set)


def run(words: str, database: str = "real.db") -> str:
    """Status 1 is a verdict, such as that of a check that fails."""
    result = subprocess.run(["bin/nvcc-trace", *shlex.split(words)], capture_output=True, text=True,
                            env={**os.environ, "NVCC_TRACE_DB": os.path.abspath(database)})
    if result.returncode not in (0, 1):
        sys.exit(f"nvcc-trace {words}: {result.stderr}")
    return result.stdout


def add_keys(group: str, value: object) -> None:
    for item in value if isinstance(value, list) else [value]:
        for key, member in item.items() if isinstance(item, dict) else []:
            names[group].add(key)
            add_keys(f"{group} .{key}", member)


def install(program: Path) -> None:
    """With tiny kernels for `validate`, and stand-ins for a GPU's libraries."""
    os.mkdir("bin")
    for file in program, *program.parent.glob("*.so"):
        shutil.copy(file, "bin")
    kernels = shutil.copytree(TESTS / "kernels/tiny", Path("share/nvcc-trace/kernels"))
    for name in "harness.cpp", "reference.cpp":
        (kernels / "common" / name).touch()
    for source, library in ("driver.c", "libcuda.so.1"), ("nvml.c", "libnvidia-ml.so.1"):
        subprocess.run(["gcc", "-shared", "-fPIC", "-DVERSION=13020", "-DARCH=80", TESTS / "tools" / source, "-o", library], check=True)
    Path("clock").write_text("2000\n")
    os.environ.update(LD_LIBRARY_PATH=os.getcwd(), PRETEND=f"echo {shlex.quote(json.dumps(PRETENDED_RUN))}")
    os.environ["PATH"] += f":{TESTS.parent}/build/toolkits/tools-13/bin"


def record() -> None:
    for label, flags in ("free", ""), ("capped", "-maxrregcount=24"):
        run(f"run --label {label} -- nvcc -arch=sm_80 {flags} -c hungry.cu")
    subprocess.run([TESTS / "tools/populate.py", "made-up.db", "320", "--files", "40", "--format", "1", "--mixed-flags"], check=True)
    with sqlite3.connect("made-up.db") as database:
        for table, column in ("call", "id"), ("unit", "call_id"), ("step", "call_id"):
            database.execute(f"UPDATE {table} SET wall_s = 2 * wall_s WHERE {column} IN "
                             "(SELECT call.id FROM call JOIN build ON build.id = build_id WHERE label > 'run-3')")
        database.execute("UPDATE unit SET source_hash = source_hash + 1 WHERE call_id IN "
                         "(SELECT call.id FROM call JOIN build ON build.id = build_id WHERE label > 'run-3')")
        database.execute("INSERT INTO problem SELECT max(id), 'lost', build_id, 'lost' FROM call")
    database.close()


def list_words() -> None:
    names["command"] = set(re.findall(r"^  ([a-z]+)  ", run("help"), re.M))
    for command in sorted(names["command"]):
        for option, choices in re.findall(r"^  (--[a-z-]+)(?: (\w+\|\S+))?", run(f"help {command}"), re.M):
            names[f"option {command}"].add(option)
            names[f"option {command} {option}"].update(filter(None, choices.split("|")))
    program = Path("bin/nvcc-trace").read_bytes()
    names["variable"] = {name for name in re.findall(r"NVCC_TRACE_[A-Z]+", run("help --manual")) if f"{name}\0".encode() in program}


def list_config_keys() -> None:
    """A config with a key that is not known is refused."""
    Path(".nvcc-trace.yaml").write_text(json.dumps(CONFIG))
    run("config")
    add_keys("config", CONFIG)
    os.remove(".nvcc-trace.yaml")


def list_json_keys() -> None:
    for database, commands in ("made-up.db", ON_MADE_UP), ("real.db", ON_REAL):
        for words in commands:
            command, _, rest = words.partition(" ")
            add_keys(f"json {words}", json.loads(run(f"{command} --format json {rest}", database)))
    add_keys("json export --format benchmark", json.loads(run("export --format benchmark")))
    add_keys("json export --format jsonl", [json.loads(line) for line in run("export --format jsonl").splitlines()])


def list_views() -> None:
    database = sqlite3.connect("real.db")
    for view, column in database.execute("SELECT v.name, c.name FROM sqlite_master v, pragma_table_info(v.name) c WHERE v.type = 'view'"):
        names[f"view {view}"].add(column)


def main() -> None:
    install(Path(sys.argv[1]))
    for step in record, list_words, list_config_keys, list_json_keys, list_views:
        step()
    shown = names
    if sys.argv[2:]:
        released = dict(line.split(": ") for line in Path(sys.argv[2]).read_text().splitlines())
        shown = {group: set(words.split()) - names[group] for group, words in released.items()}
    for group, words in sorted(shown.items()):
        if words:
            print(f"{group}: {' '.join(sorted(words))}")


main()
