"""Timing. Contenders take turns and each keeps its best time, so that a busy moment favours none."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    wall: float
    cpu: float  # with that of child processes
    megabytes: float = 0  # of the largest process


def program(name):
    return str(Path(sys.executable).with_name(name))


def process(*command, cwd=None, cache=None, allowed=(0,)):
    def run():
        # Not MDSEL_CACHE_DIR, which would spare the command the search for its cache folder.
        environment = {
            **os.environ,
            "MDSEL_CACHE_DIR": "",
            "XDG_CACHE_HOME": str(cache or ""),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "NO_MKDOCS_2_WARNING": "1",
        }
        start = time.perf_counter()
        # Not /dev/null, for which grep stops at the first match.
        with subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as child:
            while child.stdout.read(1 << 20):
                pass
            _, status, usage = os.wait4(child.pid, 0)
            child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in allowed:
            raise SystemExit(f"{command} ended with status {child.returncode}")
        return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    return run


def call(function, *arguments):
    def run():
        wall, cpu = time.perf_counter(), time.process_time()
        function(*arguments)
        return Cost(time.perf_counter() - wall, time.process_time() - cpu)

    return run


def best(rounds, *contenders):
    costs = [[run() for run in contenders] for _ in range(rounds)]
    return [Cost(*map(min, zip(*column, strict=True))) for column in zip(*costs, strict=True)]


def report(what, ours, theirs, wanted=""):
    print(f"| {what} | {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.2f} | {wanted} |", flush=True)


def table_header():
    print("| measure | this | against | ratio | wanted |\n|---|--:|--:|--:|---|")
