"""Latency beside a bulk stream, a minute of tenfold overload, and a soak, on a local server."""

import argparse
import statistics
import subprocess
import time
from pathlib import Path

from common import BIN, Server, bilayer, data_folder, rows, server

BATCH = 16


def bench(running: Server, proteins: Path, rate: float, seconds: float, batch: int) -> list[float]:
    """Prints the latencies, and returns the server's memory in MB for each second."""
    command = [str(BIN / "bilayer"), "bench", str(proteins), "--server", running.address]
    command += ["--rate", str(rate), "--seconds", str(seconds), "--batch", str(batch)]
    memory = []
    with subprocess.Popen(command) as load:
        while load.poll() is None:
            memory.append(running.memory_mb("VmRSS"))
            time.sleep(1)
    return memory


def beside_a_bulk_stream(running: Server, proteins: Path) -> None:
    command = [str(BIN / "bilayer"), "predict", *[str(proteins.parent / "pssm")] * 50]
    with subprocess.Popen(
        [*command, "--server", running.address], stdout=subprocess.DEVNULL
    ) as bulk:
        time.sleep(1)
        bench(running, proteins, rate=50, seconds=20, batch=1)
        assert bulk.poll() is None, "the bulk stream ended first"
        bulk.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak-seconds", type=int, default=600)
    soak_seconds = parser.parse_args().soak_seconds
    proteins = data_folder() / "pssm-full"
    with server("--device", "cpu") as running:
        start = time.perf_counter()
        answered = len(rows(bilayer("predict", *[proteins] * 8, "--server", running.address)))
        capacity = answered / (time.perf_counter() - start)
        print(
            f"capacity: {capacity:.0f} proteins a second\n\nsingle proteins, idle server",
            flush=True,
        )
        bench(running, proteins, rate=50, seconds=7, batch=1)
        print("\nsingle proteins, beside a bulk stream", flush=True)
        beside_a_bulk_stream(running, proteins)

        print("\nten times the capacity for a minute", flush=True)
        memory = bench(running, proteins, 10 * capacity / BATCH, 60, BATCH)
        print(
            f"memory: {memory[0]:.0f} MB before, {max(memory):.0f} MB at most\n\nstraight after",
            flush=True,
        )
        bench(running, proteins, rate=50, seconds=3, batch=1)

        if soak_seconds > 0:
            print("\nsoak at a quarter of the capacity", flush=True)
            memory = bench(running, proteins, capacity / 4 / 4, soak_seconds, 4)
            minutes = (
                statistics.median(memory[i : i + 60]) for i in range(0, soak_seconds - 30, 60)
            )
            print("MB in each minute:", *(f"{mb:.0f}" for mb in minutes))


if __name__ == "__main__":
    main()
