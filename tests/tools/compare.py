#!/usr/bin/env python3
"""Usage: compare.py PLAIN TRACED ARGUMENT...

Runs two compilers in turn on the same contents of the working folder. Fails unless their status,
stdout, stderr and files agree, and neither leaves a temporary file. The second one's files stay.
Both must succeed, or fail if COMPARE_FAILS is set. COMPARE_STDIN is their input.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

# nvcc's own temporary names differ between any two runs, and so does what it derives from them.
VARYING = [
    (rb"[^\s'\"`]*/nvcc-trace-\d+/call-[\w-]+/", rb"TEMP/"),
    (rb"[^\s'\"`]*/tmpxft_[0-9a-f]+_[0-9a-f]+-\d+_", rb"TEMP/"),
    (rb"tmpxft_[0-9a-f]+_[0-9a-f]+(-\d+_?)?", rb""),
    (rb"/cc\w{6}\.", rb"/cc."),
    (rb"Compile time = [\d.]+", rb"Compile time"),
]
SECTIONS = [".nv_fatbin", "__nv_relfatbin", ".text", ".rodata", ".data"]


def steady(text: bytes) -> bytes:
    for pattern, replacement in VARYING:
        text = re.sub(pattern, replacement, text)
    return text


def sections(path: Path, names: list[str]) -> list[bytes]:
    return [subprocess.run(["readelf", "-x", name, path], capture_output=True).stdout for name in names]


def essence(path: Path) -> object:
    data = path.read_bytes()
    if b"/nvcc-trace-%d/" % os.geteuid() in data:
        return "names the scratch folder"
    is_host_code = data.startswith(b"!<arch>") or (data.startswith(b"\x7fELF") and data[18] != 190)
    if is_host_code:
        # Debug device code differs between any two runs.
        names = [".text"] if "-G" in sys.argv else SECTIONS
        return [steady(part) for part in sections(path, names)], path.stat().st_mode
    if path.suffix in (".gcno", ".csv"):
        return "holds times"
    return steady(data), path.stat().st_mode


def observe(compiler: str) -> dict[str, object]:
    temporaries = Path(os.environ["TMPDIR"])
    before = set(temporaries.glob("*"))
    result = subprocess.run(shlex.split(compiler) + sys.argv[3:], capture_output=True,
                            input=os.environ.get("COMPARE_STDIN", "").encode())
    seen: dict[str, object] = {
        "status": result.returncode,
        "stdout": steady(result.stdout),
        "stderr": steady(result.stderr),
        "temporary files": sorted(steady(os.fsencode(p)) for p in set(temporaries.glob("*")) - before),
    }
    for path in Path().rglob("*"):
        seen["file " + os.fsdecode(steady(os.fsencode(path)))] = essence(path) if path.is_file() else None
    return seen


def main() -> int:
    with tempfile.TemporaryDirectory(dir="..") as saved:
        shutil.copytree(".", saved, symlinks=True, dirs_exist_ok=True)
        plain = observe(sys.argv[1])
        for path in Path().iterdir():
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
        shutil.copytree(saved, ".", symlinks=True, dirs_exist_ok=True)
    traced = observe(sys.argv[2])
    differing = [key for key in sorted(plain | traced) if plain.get(key, "none") != traced.get(key, "none")]
    for key in differing:
        print(f"{key} differs\n   plain: {plain.get(key)!r:.600}\n  traced: {traced.get(key)!r:.600}")
    if bool(plain["status"]) != ("COMPARE_FAILS" in os.environ):
        print(f"plain status is {plain['status']}: {plain['stderr']!r:.600}")
        return 1
    return bool(differing)


sys.exit(main())
