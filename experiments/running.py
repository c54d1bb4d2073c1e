"""What the experiments share: their options, their cache, and their tables."""

import argparse
import json
from pathlib import Path


def paper_options(description: str) -> argparse.Namespace:
    """The command line of an experiment that redraws a paper's figures."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path)
    parser.add_argument("--figures", type=Path, default=Path("docs/figures"))
    parser.add_argument("--cache", type=Path, help="a folder that keeps each finished part")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, help="threads; by default one a core")
    return parser.parse_args()


def cached(path: Path | None, compute, *arguments) -> dict:
    """What `compute` returns, kept in a JSON file if there is a `path`."""
    if path is not None and path.exists():
        return json.loads(path.read_text(encoding="utf-8"))
    result = compute(*arguments)
    if path is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(result), encoding="utf-8")
    return result


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """Print a table in Markdown."""
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(row), "|")
    print()
