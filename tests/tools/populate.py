#!/usr/bin/env python3
"""Fills a new database with made-up builds of one project, for tests and benchmarks of scale.

Every build compiles every file on 32 lanes, and links each hundred into a program. Two files in
three are CUDA, with 11 steps, 250 headers and 4 kernels for each of two architectures. In each
build one file in a hundred has changed. The sources are created, empty, under the root.
Format 1 gets the same history, less what it could not hold.
"""

import argparse
import hashlib
import heapq
import json
import random
import sqlite3
import time
from collections.abc import Iterable
from functools import cache
from pathlib import Path

TOP = Path(__file__).parents[2]
SCHEMAS = {1: TOP / "tests/data/format-1.sql", 2: TOP / "tests/data/format-2.sql"}
NAMES_IN_FORMAT_1 = {"source_digest": "source_hash", "output_digest": "fingerprint"}
LANES, HEADERS, HOST_HEADERS, KERNELS, FILES_PER_PROGRAM, YEAR_2020 = 32, 250, 60, 4, 100, 1577836800
# The first few headers are the project's own. Header n is included by header n // FAN_OUT.
OWN_HEADERS, FAN_OUT, SOURCE_BYTES, HEADER_BYTES = ["common.h", "config.h"], 8, 9000, 4000
# Each flag with the column of `call` that it bears on.
FLAGS = {"-std=c++17": None, "-DNDEBUG": "ndebug", "-Xcompiler=-fPIC": None, "-Iinclude": None,
         "-gencode=arch=compute_80,code=sm_80": "archs", "-gencode=arch=compute_90,code=sm_90": "archs"}
# Phase, architecture, share of the call's time.
STEPS: dict[str | None, list[tuple[str, str | None, float]]] = {
    "cuda": [("preprocess", None, .03), ("cudafe++", None, .12), ("preprocess", "compute_80", .03),
             ("cicc", "compute_80", .2), ("ptxas", "sm_80", .11), ("preprocess", "compute_90", .03),
             ("cicc", "compute_90", .2), ("ptxas", "sm_90", .12), ("fatbinary", None, .01),
             ("cc1plus", None, .13), ("as", None, .01)],
    "c++": [("cc1plus", None, .95), ("as", None, .04)],
    None: [("link", None, .99)],
}


def key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest(), "big") >> 2


class Tables:
    """Takes rows of format 2, and stores the part of them that the database's format has."""

    def __init__(self, path: str, version: int) -> None:
        self.database = sqlite3.connect(path)
        self.database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000;")
        self.database.executescript(SCHEMAS[version].read_text())
        for (table,) in self.database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            self.database.execute(f"DELETE FROM {table}")
        self.database.executescript("VACUUM;" + Path(__file__).with_suffix(".sql").read_text())
        self.version = version

    def stored(self, table: str, names: Iterable[str]) -> dict[str, str]:
        """The table's column for each of the names that it has one for."""
        columns = {row[1] for row in self.database.execute(f"PRAGMA table_info({table})")}
        renamed = NAMES_IN_FORMAT_1 if self.version == 1 else {}
        return {name: column for name in names if (column := renamed.get(name, name)) in columns}

    @cache
    def insertion(self, table: str, *names: str) -> str | None:
        columns = self.stored(table, names)
        values = ",".join(f":{name}" for name in columns)
        return f"INSERT OR IGNORE INTO {table} ({','.join(columns.values())}) VALUES ({values})" if columns else None

    def insert(self, table: str, /, **row: object) -> None:
        if statement := self.insertion(table, *row):
            self.database.execute(statement, row)

    def copy(self, table: str) -> None:
        """From the view of populate.sql that is named for the table."""
        names = [row[1] for row in self.database.execute(f"PRAGMA table_info(new_{table})")]
        if columns := self.stored(table, names):
            self.database.execute(f"INSERT INTO {table} ({','.join(columns.values())}) "
                                  f"SELECT {','.join(columns)} FROM new_{table}")

    def string(self, text: str) -> int:
        self.insert("string", id=key(text), text=text)
        return key(text)


class Project:
    def __init__(self, tables: Tables, root: Path, mixes_flags: bool) -> None:
        self.tables, self.root, self.mixes_flags = tables, root, mixes_flags
        self.free_at = [0.0] * LANES
        self.sources: list[str] = []
        self.commit = ""

    def add_flags(self, number: int | None) -> tuple[list[str], dict[str, object]]:
        """Returns the flags of a file, and the columns of `job` that follow from them."""
        def one_in(count: int) -> bool:
            return self.mixes_flags and number is not None and number % count == 1

        level, lineinfo, fast_math, cap = "2" if one_in(4) else "3", not one_in(5), one_in(7), 128 * one_in(11)
        flags: dict[str, str | None] = {f"-O{level}": "host_opt", **FLAGS}
        for is_given, flag, effect in [(lineinfo, "-lineinfo", "lineinfo"), (fast_math, "--use_fast_math", "fast_math"),
                                       (cap, f"-maxrregcount={cap}", "maxrregcount"), (one_in(2), f"-DFILE_ID={number}", None)]:
            if is_given:
                flags[flag] = effect
        flag_set = key(" ".join(flags))
        for n, (flag, effect) in enumerate(flags.items()):
            self.tables.insert("flag", set_id=flag_set, n=n, spelling=flag, origin="command line", effect=effect)
        return list(flags), dict(flag_set=flag_set, host_opt=level, lineinfo=lineinfo, fast_math=fast_math, maxrregcount=cap)

    def add_job(self, source: Path | None, output: Path, language: str | None, number: int, start: float = 0) -> None:
        wall = random.lognormvariate(1.5 if language == "cuda" else 0, 0.9)
        start = max(start, heapq.heappop(self.free_at))
        heapq.heappush(self.free_at, start + wall * 1.03)
        flags, settings = self.add_flags(number if source else None)
        argv = ["nvcc", *flags, "-c", str(source), "-o", str(output)] if source else ["nvcc", "-o", str(output)]
        target, string = key(f"target {output}"), self.tables.string
        self.tables.insert("target", id=target, source=source and str(source), output=str(output),
                           project_source=source and str(source.relative_to(self.root)),
                           project_output=str(output.relative_to(self.root)))
        self.tables.insert("job", target_id=target, language=language, program=number // FILES_PER_PROGRAM, start_s=start,
                           wall_s=wall, peak_rss_bytes=int((150 + 40 * wall) * 2**20), output_id=source and string(str(output)),
                           argv_id=string(json.dumps(argv, separators=(",", ":"))), source_id=source and string(str(source)),
                           **settings)
        if source and language == "cuda":
            self.add_device_code(target, source, number)

    def add_source(self, number: int) -> None:
        language = "cuda" if number % 3 != 2 else "c++"
        self.sources.append(f"src/part{number // FILES_PER_PROGRAM}/file{number}.{'cu' if language == 'cuda' else 'cpp'}")
        source, output = self.root / self.sources[-1], (self.root / "build" / self.sources[-1]).with_suffix(".o")
        for path in source, output:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch()
        self.add_job(source, output, language, number)

    def add_device_code(self, set_id: int, source: Path, number: int) -> None:
        insert = self.tables.insert
        for n in range(2 * KERNELS):
            name, arch = f"kernel{number}_{n // 2}", ("80", "90")[n % 2]
            name_id = self.tables.string(f"_Z{len(name)}{name}PKfPfi")
            registers, code_bytes, digest = random.randrange(16, 128), random.randrange(1000, 50000), random.getrandbits(62)
            insert("kernel", set_id=set_id, n=n, name_id=name_id, arch=f"sm_{arch}", registers=registers, stack_bytes=0,
                   spill_store_bytes=0, spill_load_bytes=0, shared_bytes=4096, constant_bytes=380, code_bytes=code_bytes,
                   code_hash=digest)
            insert("function", set_id=set_id, n=n, name_id=name_id, arch=f"compute_{arch}", is_kernel=1,
                   bytes=2 * code_bytes, digest=~digest)
        if self.tables.version > 1:
            for includer, suffix in enumerate(["", *(f" > {name}" for name in OWN_HEADERS)]):
                insert("chain", set_id=set_id, includer=includer, chain_id=self.tables.string(source.name + suffix))

    def add_usual_headers(self) -> None:
        with_included = [SOURCE_BYTES] + [HEADER_BYTES] * (HEADERS - 1)
        for n in reversed(range(1, HEADERS)):
            with_included[n // FAN_OUT] += with_included[n]
        for n in range(HEADERS):
            is_own = n <= len(OWN_HEADERS)
            path = f"{self.root}/include/{OWN_HEADERS[n - 1]}" if is_own else f"/usr/include/library/header{n}.h"
            self.tables.insert("usual_header", n=n, path_id=self.tables.string(path) if n else None,
                               included_by=n // FAN_OUT if n else None, bytes=HEADER_BYTES if n else SOURCE_BYTES,
                               digest=key(f"contents {path}") if n and is_own else None, is_system=not is_own,
                               with_included=with_included[n], is_in_host_code=n < HOST_HEADERS and self.tables.version > 1)

    def describe(self, files: int) -> None:
        self.add_usual_headers()
        for language, steps in STEPS.items():
            for n, (phase, arch, share) in enumerate(steps):
                self.tables.insert("usual_step", language=language, n=n, phase=phase, arch=arch,
                                   start_share=sum(step[2] for step in steps[:n]), share=share)
        for n, (role, version) in enumerate([("nvcc", "13.0.88"), ("host", "12.2.0"), ("cicc", "13.0.88"),
                                             ("ptxas", "13.0.88"), ("headers", "13.0")]):
            self.tables.insert("component", set_id=1, n=n, role=role, path=f"/opt/cuda/bin/{role}", version=version)
        for number in range(files):
            self.add_source(number)
        compiled_at = max(self.free_at)
        for first in range(0, files, FILES_PER_PROGRAM):
            program = self.root / f"build/program{first // FILES_PER_PROGRAM}"
            program.touch()
            self.add_job(None, program, None, first, compiled_at)
        self.tables.database.execute("INSERT INTO made (number, format) VALUES (0, ?)", (self.tables.version,))
        for table in "header", "inclusion", "size":
            self.tables.copy(table)

    def add_build(self, number: int, started_at: float) -> None:
        tables, build = self.tables, f"{key(f'build {started_at}'):016x}"[4:]
        parent, self.commit = self.commit, f"{random.getrandbits(160):040x}"
        ending = dict(started_at=started_at, ended_at=started_at + max(self.free_at), exit_status=0)
        tracked = tables.string("\n".join(sorted(self.sources))) if tables.version > 1 else None
        tables.insert("build", id=build, label=f"run-{number}", host="builder", has_work=1, argv='["ninja"]', jobs=LANES,
                      root=str(self.root), git_commit=self.commit, git_branch="main", cores=LANES, memory_bytes=128 << 30,
                      tracked_id=tracked, **ending)
        tables.insert("run", build_id=build, id=1, interrupted=0, **ending)
        tables.insert("git_commit", id=self.commit, parents=parent)
        tables.database.execute(
            "UPDATE made SET number = ?, build_id = ?, at = ?, since_2020 = ?, compiler_id = ?, cwd_id = ?, host_id = ?",
            (number, build, started_at, started_at - YEAR_2020, *map(tables.string, ["/opt/cuda/bin/nvcc", str(self.root), "builder"])))
        for table in "call", "unit", "step", "input":
            tables.copy(table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("database")
    parser.add_argument("calls", type=int)
    parser.add_argument("--files", type=int, default=10000)
    parser.add_argument("--root", type=Path, default=Path("project"))
    parser.add_argument("--days-ago", type=float, default=1, help="of the newest build; one is made each day")
    parser.add_argument("--format", type=int, choices=SCHEMAS, default=2)
    parser.add_argument("--mixed-flags", action="store_true", help="give the files different -O levels, macros and the like")
    options = parser.parse_args()
    random.seed(1)
    tables = Tables(options.database, options.format)
    project = Project(tables, options.root.resolve(), options.mixed_flags)
    files = min(options.files, options.calls)
    project.describe(files)
    builds = -(-options.calls // files)
    for number in range(builds):
        project.add_build(number, time.time() - 86400 * (options.days_ago + builds - 1 - number))
    tables.database.commit()
    tables.database.execute("PRAGMA journal_mode = WAL")
    tables.database.close()


if __name__ == "__main__":
    main()
