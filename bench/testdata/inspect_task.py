"""The benchmark's work for Inspect AI. Usage: task.py model|file|function CONCURRENCY"""

import re
import sys
from collections.abc import Callable

import inspect_ai
from inspect_ai.dataset import FieldSpec, json_dataset
from inspect_ai.model import ModelOutput
from inspect_ai.scorer import CORRECT, INCORRECT, Score, Scorer, Target, accuracy, scorer
from inspect_ai.solver import Generate, Solver, TaskState, generate, prompt_template, solver


@scorer(metrics=[accuracy()])
def holds(test: Callable[[str], object]) -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        return Score(value=CORRECT if test(state.output.completion) else INCORRECT)

    return score


@solver
def given() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.output = ModelOutput.from_content("given", state.metadata["output"])
        return state

    return solve


live, concurrency = sys.argv[1] == "model", int(sys.argv[2])
task = inspect_ai.Task(
    dataset=json_dataset("cases.jsonl", FieldSpec(metadata=["output"])),
    solver=[prompt_template("Answer: {prompt}"), generate()] if live else given(),
    scorer=[
        holds(lambda text: "refund" in text),
        holds(re.compile(r"\d+ dollars").search),
        holds(lambda text: len(text) <= 200),
    ],
)
[log] = inspect_ai.eval(
    task,
    model="openai/gpt-4o-mini" if live else None,
    model_args={"responses_api": False} if live else {},
    max_connections=concurrency,
    max_samples=concurrency,
    display="none",
    log_realtime=False,
    log_buffer=10_000,
)
if not log.results or any(score.metrics["accuracy"].value < 1 for score in log.results.scores):
    sys.exit(f"not every case passed: {log.error}")
