"""Fails unless two runs of the reruns, on different back ends, measured the same figures."""

import json
import math
import sys
from pathlib import Path

Figures = dict[tuple[str, str], list[float]]


def judged_figures(path: str) -> Figures:
    # A claim that is only reported may be a time.
    claims = [each for each in json.loads(Path(path).read_text()) if each["verdict"] != "reported"]
    return {(each["rerun"], each["claim"]): each.get("measured", []) for each in claims}


def is_close(first: list[float], second: list[float]) -> bool:
    pairs = zip(first, second, strict=True)
    return all(a == b or math.isclose(a, b, rel_tol=0.01, abs_tol=1e-6) for a, b in pairs)


first, second = map(judged_figures, sys.argv[1:])
if not first or first.keys() != second.keys():
    sys.exit("The runs have different claims, or none.")
if differing := [claim for claim in first if not is_close(first[claim], second[claim])]:
    sys.exit("\n".join(f"{claim}: {first[claim]} against {second[claim]}" for claim in differing))
print(f"The back ends agree on {len(first)} claims.")
