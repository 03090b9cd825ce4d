#!/usr/bin/env python3
"""Usage: type.py SETUP SHELL [ARGUMENT...]

Types each line of stdin, tabs and all, into an interactive shell on a terminal, and prints the
words that the line became. Nothing that was typed is run.
"""
import os
import pty
import re
import select
import sys

PATIENCE_S = 60
START_OF_LINE = "\x01"


def wait_for(terminal: int, pattern: bytes) -> bytes:
    seen = b""
    while not (found := re.search(pattern, seen, re.DOTALL)):
        if not select.select([terminal], [], [], PATIENCE_S)[0]:
            sys.exit(f"the shell stopped at: {seen!r}")
        seen += os.read(terminal, 4096)
    return found.group(1)


def main() -> None:
    child, terminal = pty.fork()
    if not child:
        os.execvpe(sys.argv[2], sys.argv[2:], dict(os.environ, TERM="vt100"))
    os.write(terminal, f"{sys.argv[1]}\r".encode())
    wait_for(terminal, rb"(ready> )")
    for line in sys.stdin.read().splitlines():
        os.write(terminal, f"{line}{START_OF_LINE}printf '\\074%s\\076' \r".encode())
        words = wait_for(terminal, rb"<(nvcc-trace(?:><[^>]*)*)>(?!<).*ready> ")
        print(words.decode().replace("><", "|"))
    os.close(terminal)
    os.waitpid(child, 0)


main()
