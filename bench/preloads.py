"""Prints the median CPU time, in ms, of starts with and without the recorder's variables. Run it as a command target:

target: {command: [python3, bench/preloads.py]}
"""

import os
import resource
import statistics
import subprocess
import sys

ROUNDS = 21
CLIENT = """
import time, openai
openai.OpenAI(api_key="unused")
began = time.process_time()
openai.OpenAI(api_key="unused")
print(time.process_time() - began)
"""


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(argv: list[str], env: dict[str, str]) -> float:
    """The seconds that a program prints, or else all that it took."""
    before = cpu_seconds()
    printed = subprocess.run(argv, env=env, check=True, capture_output=True, stdin=subprocess.DEVNULL).stdout
    return float(printed or cpu_seconds() - before)


def main() -> None:
    settings = {
        "outside holdfast": {"PATH": os.environ["PATH"]},
        "proxy variables only": {name: value for name, value in os.environ.items() if name not in ("NODE_OPTIONS", "PYTHONPATH")},
        "with preloads": dict(os.environ),
    }
    work = {
        "start Node": (["node", "--input-type=module", "--eval", "import 'node:readline'; process.stdout"], ROUNDS),
        "start Python": ([sys.executable, "-c", "import json"], ROUNDS),
        "build an OpenAI client": ([sys.executable, "-c", CLIENT], 3),
    }
    for name, (argv, rounds) in work.items():
        times = zip(*([measure(argv, env) for env in settings.values()] for _ in range(rounds)), strict=True)
        print(name, {setting: round(statistics.median(each) * 1000, 1) for setting, each in zip(settings, times, strict=True)})


main()
