"""What the page should show, from the public SQL views and the command line."""

import json
import os
import re
import sqlite3
import subprocess
from typing import Any

LAST = "(SELECT id FROM builds ORDER BY started_at DESC LIMIT 1)"
IN_LAST = f"call_id IN (SELECT id FROM calls WHERE build_id = {LAST})"
SCALES = {"ms": 1e-3, "s": 1, "m": 60, "h": 3600, "B": 1, "KiB": 2**10, "MiB": 2**20, "GiB": 2**30}


def query(sql: str, *parameters: object) -> list[Any]:
    database = sqlite3.connect(os.environ["NVCC_TRACE_DB"])
    database.row_factory = sqlite3.Row
    return database.execute(sql, parameters).fetchall()


def report(*arguments: str) -> Any:
    return json.loads(subprocess.run(["nvcc-trace", *arguments, "--format", "json"], stdout=subprocess.PIPE).stdout)


def equal(shown: object, wanted: object) -> None:
    assert shown == wanted, f"shown: {shown!r}, wanted: {wanted!r}"


def has(text: str, *parts: str) -> None:
    for part in parts:
        assert part in text, f"no {part!r} in {text!r}"


def quantity(text: str) -> tuple[float, float]:
    """The time or size that a text spells, and the worth of its last digit."""
    terms = re.findall(r"(\d+)(\.\d+)? ?(ms|[smh]|[KMG]?i?B)\b", text)
    assert terms, f"no quantity in {text!r}"
    value = sum(float(whole + fraction) * SCALES[unit] for whole, fraction, unit in terms)
    _, fraction, unit = terms[-1]
    return -value if "−" in text else value, SCALES[unit] / 10 ** len(fraction[1:])


def spells(text: str, wanted: float, slack: float = 0.001) -> None:
    """The page's records are rounded to the millisecond before they are rounded for people."""
    value, digit = quantity(text)
    assert abs(value - wanted) <= digit / 2 + slack, f"shown: {text!r}, wanted: {wanted}"
