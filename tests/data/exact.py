"""Writes exact.json: figures of extreme boards in exact fractions, by code apart from the server's.

Run it from this folder, with nothing but Python: python3 exact.py > exact.json
"""

import json
from decimal import Decimal
from fractions import Fraction

Jumps = dict[int, int]


def solve(cells: int, jumps: Jumps, start: int) -> tuple[Fraction, Fraction]:
    """The chance of finishing and the expected rolls, by plain Gaussian elimination."""
    ends: dict[int, list[int]] = {}
    todo = [start]
    while todo:
        cell = todo.pop()
        if cell not in ends and cell != cells:
            ends[cell] = [
                jumps.get(n, n) if n <= cells else cell for n in range(cell + 1, cell + 7)
            ]
            todo += ends[cell]
    alive = {cells}
    while more := {cell for cell in ends if cell not in alive and alive.intersection(ends[cell])}:
        alive |= more
    # Row c says: sum of row[k] * x[k] = row[chance] or row[rolls], for the two unknowns x.
    chance, rolls = -1, -2
    rows: dict[int, dict[int, Fraction]] = {}
    for cell in alive - {cells}:
        row = rows[cell] = {cell: Fraction(6), chance: Fraction(ends[cell].count(cells))}
        row[rolls] = Fraction(6)
        for end in ends[cell]:
            if end in alive and end != cells:
                row[end] = row.get(end, Fraction(0)) - 1
    for cell in sorted(rows.keys() - {start}, reverse=True):
        pivot = rows.pop(cell)
        diagonal = pivot.pop(cell)
        for row in rows.values():
            if cell in row:
                factor = row.pop(cell) / diagonal
                for key, value in pivot.items():
                    row[key] = row.get(key, Fraction(0)) - factor * value
    return rows[start][chance] / rows[start][start], rows[start][rolls] / rows[start][start]


def case(name: str, cells: int, runs: list[dict[str, int]], start: int, trap: bool) -> str:
    """A run is the jumps from `first` to `last`: all `to` one cell or each `by` a distance."""
    jumps = {
        cell: run["to"] if "to" in run else cell + run["by"]
        for run in runs
        for cell in range(run["first"], run["last"] + 1)
        if "gap" not in run or cell % run["gap"]
    }
    chance, rolls = solve(cells, jumps, start)
    assert (chance < 1) == trap
    figure = chance if trap else rolls
    digits = f"{Decimal(figure.numerator) / Decimal(figure.denominator):.15e}"
    key = "finish_probability" if trap else "expected_rolls"
    return json.dumps({"name": name, "cells": cells, "runs": runs, "start": start, key: digits})


def sixes(first: int, last: int, to: int) -> dict[str, int]:
    """Only a six gets past each five snakes."""
    return {"first": first, "last": last, "to": to, "gap": 6}


def uphill(first: int, last: int) -> dict[str, int]:
    """A six gains one cell, and a one loses four."""
    return {"first": first, "last": last, "by": -5}


PIT = {"first": 1, "last": 6, "to": 0}
CASES = [
    case("25 sixes", 150, [sixes(1, 149, 0)], 0, False),
    case("200 sixes", 1200, [sixes(1, 1199, 0)], 0, False),
    case("uphill", 450, [uphill(6, 440)], 0, False),
    case("uphill past the range of f64", 610, [uphill(6, 600)], 0, False),
    case("100 sixes over a pit", 606, [PIT, sixes(7, 605, 0)], 6, True),
    case("uphill over a pit", 410, [PIT, uphill(7, 400)], 12, True),
    case("uphill over a pit, past the range of f64", 610, [PIT, uphill(7, 600)], 12, True),
    case(
        "the finish and a pit, both past a climb that underflows f64",
        630,
        [
            uphill(6, 600),
            {"first": 610, "last": 610, "to": 625},
            {"first": 612, "last": 617, "to": 611},
        ],
        0,
        True,
    ),
]
print("[\n  " + ",\n  ".join(CASES) + "\n]")
