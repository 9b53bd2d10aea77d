"""Times Bilayer and the peer in turn on the same cores, and prints the ratios as Markdown."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from agreement import check_cuda, compare_features, compare_predictions
from common import (
    BIN,
    ROOT,
    build,
    data_folder,
    duration,
    hardware,
    print_header,
    print_row,
    seconds,
    server,
    timed_by,
    train,
    write_table,
)

FOLDER = ROOT / "benchmarks"
OURS = "Bilayer"


def triton_python() -> str:
    manifest = FOLDER / "peer/pixi.toml"
    install = ["pixi", "install", "--environment", "default", "--manifest-path", str(manifest)]
    subprocess.run(install, check=True)
    return str(manifest.parent / ".pixi/envs/default/bin/python")


def spread(values: list[float], show: Callable[[float], str] = duration) -> str:
    return f"{show(statistics.median(values))} ({show(min(values))} to {show(max(values))})"


def report(work: str, goal: str, times: dict[str, list[float]]) -> None:
    """One row, against whichever way of running the peer was fastest."""
    ours = times.pop(OURS)
    best, *others = sorted(times, key=lambda way: statistics.median(times[way]))
    ratios = [peer / own for peer, own in zip(times[best], ours, strict=True)]
    slower = "; ".join(f"{way}: {duration(statistics.median(times[way]))}" for way in others)
    peer = f"{best}: {spread(times[best])}"
    print_row(work, spread(ratios, "{:.2f}x".format), goal, spread(ours), peer, slower)


class Comparison:
    """A method for each row. Servers start when first needed, and stay warm."""

    def __init__(self, options: argparse.Namespace, stack: ExitStack) -> None:
        self.options, self.stack, self.device = options, stack, options.device
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        self.data = data_folder()
        self.files = sorted(map(str, (self.data / "pssm-full").iterdir()))
        self.files = self.files[:: 10 if options.quick else 1]
        self.notes: list[str] = []

    def copies(self, count: int) -> list[str]:
        return self.files * (1 if self.options.quick else count)

    def table(self, way: str) -> str:
        return str(self.folder / f"{way}.tsv")

    @cached_property
    def address(self) -> str:
        return self.stack.enter_context(server("--device", self.device)).address

    def start_peer(self, python: str, way: str, **variables: str) -> Callable[..., Any]:
        log = self.stack.enter_context((self.folder / f"{way}.log").open("w+"))
        process = subprocess.Popen(
            [python, "-m", "peer", way, "--device", self.device],
            cwd=FOLDER,
            env={**os.environ, "PYTHONPATH": "", **variables},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            text=True,
        )
        self.stack.enter_context(process)

        def do(*job: object) -> Any:
            assert process.stdout
            print(json.dumps(job), file=process.stdin, flush=True)
            if reply := process.stdout.readline():
                return json.loads(reply)
            raise SystemExit(f"the peer ({way}) failed:\n{Path(log.name).read_text()}")

        return do

    @cached_property
    def pool(self) -> Callable[..., Any]:
        return self.start_peer(sys.executable, "pool")

    @cached_property
    def peers(self) -> dict[str, Callable[..., Any]]:
        python = self.options.triton_python
        if not python and self.device != "cpu":
            self.notes.append("Triton was not run: on a GPU it needs --triton-python.")
            return {"no server": self.pool}
        python = python or triton_python()
        # Triton's Python backend finds libpython by this alone.
        libraries = [str(Path(python).resolve().parents[1] / "lib"), os.getenv("LD_LIBRARY_PATH")]
        path = ":".join(filter(None, libraries))
        triton = self.start_peer(python, "triton", LD_LIBRARY_PATH=path)
        return {"no server": self.pool, "Triton": triton}

    def in_turn[T](self, sides: dict[str, Callable[[], T]], rounds: int = 5) -> dict[str, list[T]]:
        """The first round warms up, and is not counted."""
        results: dict[str, list[T]] = {name: [] for name in sides}
        for _ in range(2 if self.options.quick else rounds + 1):
            for name, run in sides.items():
                time.sleep(0.25)  # OpenMP's threads spin for 0.2 s after their last work.
                results[name].append(run())
        return {name: values[1:] for name, values in results.items()}

    def race(
        self, work: str, goal: str, sides: dict[str, Callable[[], float]], rounds: int
    ) -> None:
        """For sides that each write a table of predictions."""
        report(work, goal, self.in_turn(sides, rounds))
        for way in list(sides)[1:]:
            found = compare_predictions(self.table(OURS), self.table(way))
            self.notes.append(f"{work}, {way}: {found}")

    def warm(self, work: str, goal: str, paths: list[str], rounds: int, *member: str) -> None:
        command = ("predict", *paths, "--server", self.address, *member)
        sides = {OURS: partial(seconds, write_table, self.table(OURS), *command)}
        for way, do in self.peers.items():
            sides[way] = partial(seconds, do, "predict", paths, bool(member), self.table(way))
        self.race(work, goal, {**sides}, rounds)

    def drhgnn(self) -> None:
        """The peer is already running, and the shorter job shows what starting `bilayer` costs."""
        member = ("--member", "drhgnn")
        if not self.options.quick:
            folders = [str(self.data / "pssm-full")] * 64
            work = f"{len(folders) * len(self.files):,} PSSM files, `--member drhgnn`"
            self.warm(work, "7x", folders, 5, *member)
        paths = self.copies(8)
        self.warm(f"{len(paths):,} PSSM files, `--member drhgnn`", "", paths, 5, *member)

    def default(self) -> None:
        paths = self.copies(4)
        self.warm(f"{len(paths):,} PSSM files, default model", "3x", paths, 3)

    def yeast(self) -> None:
        path = self.data / "proteomes/yeast.fasta"
        if self.options.quick:
            records, path = path.read_text().split("\n>"), self.folder / path.name
            path.write_text("\n>".join(records[:200]))
        self.warm("Yeast proteome from FASTA", "1.5x", [str(path)], 3)

    def descriptors(self) -> None:
        paths = self.copies(4)
        sides: dict[str, Callable[[], float]] = {
            OURS: lambda: timed_by("time_stages", "describe", *paths)[0],
            "no server": partial(self.pool, "describe", paths),
        }
        report(f"Descriptors alone, {len(paths):,} on each core", "15x", self.in_turn(sides))
        ours, theirs = self.table(OURS), self.table("no server")
        write_table(ours, "features", *self.files)
        self.pool("features", self.files, theirs)
        self.notes.append(f"Descriptors alone: {compare_features(ours, theirs)}")

    def features(self) -> None:
        paths, ours, theirs = self.copies(4), self.table(OURS), self.table("no server")
        sides: dict[str, Callable[[], float]] = {
            OURS: partial(seconds, write_table, ours, "features", *paths),
            "no server": partial(seconds, self.pool, "features", paths, theirs),
        }
        report(f"`bilayer features`, {len(paths):,} files to a table", "", self.in_turn(sides, 3))
        self.notes.append(f"`bilayer features`: {compare_features(ours, theirs)}")

    def latency(self) -> None:
        sides: dict[str, Callable[[], list[float]]] = {
            OURS: partial(timed_by, "time_calls", "single", self.address, *self.files),
            "no server, all threads": partial(
                self.pool, "latencies", self.files, os.process_cpu_count()
            ),
        }
        sides |= {way: partial(do, "latencies", self.files, 1) for way, do in self.peers.items()}
        rounds = self.in_turn(sides, 3)
        for p in (50, 99):
            times = {way: np.percentile(calls, p, 1).tolist() for way, calls in rounds.items()}
            report(f"One PSSM file a call, p{p} of {len(self.files)}", "2.5x", times)

    def cold(self) -> None:
        path = sorted(self.files, key=os.path.getsize)[len(self.files) // 2]
        arguments = (path, "--device", self.device)
        command = [sys.executable, "-m", "peer", "once", *arguments]
        command += ["--out", self.table("no server")]
        sides: dict[str, Callable[[], float]] = {
            OURS: partial(seconds, write_table, self.table(OURS), "predict", *arguments),
            "no server": partial(seconds, partial(subprocess.check_call, command, cwd=FOLDER)),
        }
        self.race("Cold start to the first answer", "3x", sides, 5)

    def training(self) -> None:
        epochs = 3 if self.options.quick else 50
        arguments = ["--arch", "drhgnn", "--labels", str(self.data / "dataset1/train.tsv")]
        arguments += ["--epochs", str(epochs), "--device", self.device]
        sides: dict[str, Callable[[], float]] = {
            OURS: lambda: train(*arguments, "--out", self.folder / "model.safetensors")[0],
            "no server": lambda: self.pool("train", epochs)[0],
        }
        report(f"Training DRHGNN, an epoch of {epochs}", "1.5x", self.in_turn(sides, 3))

    def stages(self) -> None:
        command = [str(BIN / "time_stages"), "each", str(self.data / "dataset1/train.tsv")]
        table = subprocess.check_output([*command, *self.files], text=True)
        self.notes.append(f"Bilayer's stages, in batches of 32:\n\n{table}")


ROWS = [
    "drhgnn",
    "default",
    "yeast",
    "descriptors",
    "features",
    "latency",
    "cold",
    "training",
    "stages",
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", choices=ROWS, help="default: all")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--quick", action="store_true", help="only show that it runs")
    parser.add_argument("--triton-python", help="a Python with nvidia-pytriton and PyTorch")
    options = parser.parse_args()
    build("all", "time_calls", "time_stages")
    with ExitStack() as stack:
        comparison = Comparison(options, stack)
        gpu = ""
        if options.device == "cuda":
            comparison.notes.append(check_cuda(comparison.address, comparison.folder))
            names = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
            gpu = " and " + subprocess.check_output(names, text=True).splitlines()[0]
        print(f"On {hardware()}{gpu}. Medians and ranges of rounds run in turn.\n")
        print_header("Work", "Ratio", "Goal", OURS, "The peer at its fastest", "Its other ways")
        for row in options.rows or ROWS:
            getattr(comparison, row)()
        print("", *(f"- {note}" for note in comparison.notes), sep="\n")


if __name__ == "__main__":
    main()
