"""Timing helpers. Contenders take turns and each keeps its best time, so that a busy moment favours none."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    """The seconds and the memory that one run used."""

    wall: float
    cpu: float  # This includes child processes.
    megabytes: float = 0  # The peak memory of the largest process.


def program(name):
    """Return the path of a command that is installed beside this Python."""
    return str(Path(sys.executable).with_name(name))


def process(*command, cwd=None, cache=None, allowed=(0,)):
    """Return a function that runs a command and returns its Cost. `allowed` lists the acceptable exit statuses."""

    def run():
        # MDSEL_CACHE_DIR is left empty, so that the time includes the command's search for its cache folder.
        environment = {
            **os.environ,
            "MDSEL_CACHE_DIR": "",
            "XDG_CACHE_HOME": str(cache or ""),
            "HF_HOME": os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface")),
            "NO_MKDOCS_2_WARNING": "1",
        }
        start = time.perf_counter()
        # Output goes to a pipe, because grep stops at the first match if it goes to /dev/null.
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
    """Return a function that calls `function` in this process and returns its Cost."""

    def run():
        wall, cpu = time.perf_counter(), time.process_time()
        function(*arguments)
        return Cost(time.perf_counter() - wall, time.process_time() - cpu)

    return run


def best(rounds, *contenders):
    """Run the contenders in turn, `rounds` times, and return the lowest Cost of each."""
    costs = [[run() for run in contenders] for _ in range(rounds)]
    return [Cost(*map(min, zip(*column, strict=True))) for column in zip(*costs, strict=True)]


def report(what, ours, theirs, wanted=""):
    """Print a table row with two times, their ratio and the target for that ratio."""
    print(f"| {what} | {ours:.3f} s | {theirs:.3f} s | {ours / theirs:.2f} | {wanted} |", flush=True)


def table_header():
    print("| measure | this | against | ratio | wanted |\n|---|--:|--:|--:|---|")
