"""`python -m benchmarks.accuracy FOLDER` compares our routes with the reference paths of real levels."""

import json
import sys
import tempfile
from pathlib import Path
from statistics import fmean
from typing import Any

from addon import api

from .recast import AGENT

Row = dict[str, Any]
NO_MAPS = "[bake]\nexposure = false\nsightlines = 0\n"


def _routes(level: Path, pairs: list[Row], config: str) -> list[Row]:
    config += "".join(
        f'[[route]]\nname = "{number:05}"\nfrom = {pair["start"]}\nto = {pair["end"]}\n'
        for number, pair in enumerate(pairs)
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "routes.toml")
        path.write_text(NO_MAPS + config, encoding="utf-8")
        return list(api.bake(level, up="z", config=path).data["routes"])


def _agrees(pair: Row, route: Row) -> bool:
    if pair["status"] != "complete" or route["status"] != "complete":
        return (pair["status"], route["status"]) == ("partial", "unreachable")
    return bool(abs(route["length_xy"] - pair["optimal_xy"]) <= 0.04 * pair["optimal_xy"] + 0.1)


def _against_recast(level: Path, pairs: list[Row]) -> str:
    both = list(zip(pairs, _routes(level, pairs, f"[agent]\nradius = {AGENT.radius}\n"), strict=True))
    shares = [ours["length_xy"] / its["length_xy"] for its, ours in both if its["status"] == ours["status"]]
    agreeing = sum(_agrees(*answers) for answers in both)
    return f"{agreeing} of {len(pairs)} agree; ours are {fmean(shares):.1%} of Detour's length on average"


def _against_published(level: Path, pairs: list[Row]) -> str:
    routes = _routes(level, pairs, '[[geometry]]\nname = "*"\nrole = "navmesh"\n')
    matching = sum(
        route["status"] == "complete" and abs(route["length"] - pair["length"]) <= max(1e-4 * pair["length"], 1e-3)
        for pair, route in zip(pairs, routes, strict=True)
    )
    return f"{matching} of {len(pairs)} match"


def main(folder: Path) -> None:
    for paths in sorted(folder.glob("*/paths.json")):
        pairs = json.loads(paths.read_text(encoding="utf-8"))
        compare = _against_recast if "status" in pairs[0] else _against_published
        print(f"{paths.parent.name}: {compare(paths.with_name('level.obj'), pairs)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
