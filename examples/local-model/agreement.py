"""Measures how well a model judges, against the people who labelled NQ301 and RAGTruth.

Usage: agreement.py nq301|ragtruth DATA.jsonl FOLDER [--model openai:smollm2-360m] [--rows 60]

It writes a suite into FOLDER from a seeded sample of the rows, runs it, and hands the verdicts to `holdfast calibrate`.
"""

import argparse
import json
import random
import subprocess
from pathlib import Path
from typing import Any

Row = dict[str, Any]

CHECKS = {"nq301": {"judge": "The output correctly answers the question."}, "ragtruth": "diagnose"}
SHORT = 1500  # characters of evidence and answer, which keeps a run on a CPU to minutes


def sample(name: str, data: Path, size: int) -> list[Row]:
    rows: list[Row] = [json.loads(line) for line in data.read_text(encoding="utf-8").splitlines()]
    chance = random.Random(1)
    if name == "nq301":
        return chance.sample(rows, size)
    short = [
        row | {"human": row["clean"]}
        for row in rows
        if row["task"] == "qa" and len(row["output"]) + sum(len(item["text"]) for item in row["evidence"]) <= SHORT
    ]
    return chance.sample(short, len(short))[:size]


def write_rows(path: Path, rows: list[Row]) -> None:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", choices=CHECKS)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--model", default="openai:smollm2-360m")
    parser.add_argument("--rows", type=int, default=60)
    args = parser.parse_args()

    rows = sample(args.name, args.data, args.rows)
    args.folder.mkdir(parents=True, exist_ok=True)
    shown = ("id", "input", "evidence", "output")
    write_rows(args.folder / "rows.jsonl", [{key: row[key] for key in shown if key in row} for row in rows])
    suite = {
        "target": {"outputs": "rows.jsonl"},
        "concurrency": 4,
        "judge": {"model": args.model, "temperature": 0, "max_tokens": 120, "constrained": True, "timeout": "20m"},
        "checks": [CHECKS[args.name]],
    }
    (args.folder / "holdfast.yaml").write_text(json.dumps(suite, indent=2), encoding="utf-8")

    run = subprocess.run(["holdfast", "run", "--format", "json"], cwd=args.folder, stdout=subprocess.PIPE, check=False)
    judged = {case["id"]: {"pass": True, "fail": False}.get(case["status"]) for case in json.loads(run.stdout)["cases"]}
    verdicts = [{"id": row["id"], "judge": judged[row["id"]], "human": row["human"]} for row in rows]
    write_rows(args.folder / "verdicts.jsonl", verdicts)
    subprocess.run(["holdfast", "calibrate", "--from", "verdicts.jsonl"], cwd=args.folder, check=True)


if __name__ == "__main__":
    main()
