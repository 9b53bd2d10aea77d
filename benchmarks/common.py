"""What the benchmarks share: the programs, the data, a server and a clock."""

import csv
import json
import re
import statistics
import subprocess
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BIN = ROOT / "build/bin"

Row = dict[str, str]


def data_folder() -> Path:
    folder = subprocess.check_output([ROOT / "scripts/data"], text=True).strip()
    if not folder:
        raise SystemExit("this needs the benchmark data in ../shared")
    return Path(folder)


@dataclass
class Server:
    address: str
    pid: int

    def memory_mb(self, field: str = "VmHWM") -> float:
        found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())
        assert found
        return int(found[1]) / 1000


@contextmanager
def server(*arguments: str) -> Iterator[Server]:
    command = [str(BIN / "bilayer-server"), "--listen", "127.0.0.1:0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            port = next(
                line["port"] for line in map(json.loads, process.stderr) if line["event"] == "ready"
            )
            threading.Thread(target=deque, args=(process.stderr, 0), daemon=True).start()
            yield Server(f"127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


def bilayer(*arguments: str | Path) -> str:
    return subprocess.check_output([BIN / "bilayer", *arguments], text=True)


def rows(table: str) -> list[Row]:
    return list(csv.DictReader(table.splitlines(), delimiter="\t"))


def evaluate(*arguments: str | Path) -> list[list[Row]]:
    """The summary, the classes and the confusion matrices."""
    return [rows(table) for table in bilayer("evaluate", *arguments).split("\n\n")]


def time_in_turn(work: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Runs each once to warm up, then all in turn. Prints and returns the median seconds."""
    seconds: dict[str, list[float]] = {name: [] for name in work}
    for _ in range(rounds + 1):
        for name, run in work.items():
            start = time.perf_counter()
            run()
            seconds[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(times[1:]) for name, times in seconds.items()}
    for name, times in seconds.items():
        print(f"{name}: {medians[name]:.3f} s ({min(times[1:]):.3f} to {max(times[1:]):.3f})")
    return medians
