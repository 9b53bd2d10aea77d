"""Times the command line against the Python descriptors, side by side on the same cores."""

import importlib
import multiprocessing
import os
import sys
from pathlib import Path

from common import ROOT, bilayer, data_folder, server, time_in_turn

# One process a core is the fastest way to run the oracle, so its libraries get no threads.
os.environ["OMP_NUM_THREADS"] = "1"
sys.dont_write_bytecode = True
sys.path.append(f"{os.environ.get('BILAYER_SHARED', ROOT.parent / 'shared')}/reference")


def describe(path: Path) -> object:
    oracle = importlib.import_module("descriptors")
    return oracle.describe(oracle.read_profile(path))


def main() -> None:
    folder = data_folder() / "pssm-full"
    files = sorted(folder.iterdir())
    with multiprocessing.Pool(os.process_cpu_count()) as pool, server("--device", "cpu") as warm:
        predict = ("predict", folder, "--server", warm.address)
        print(f"{len(files)} PSSMs on {os.process_cpu_count()} cores")
        medians = time_in_turn(
            {
                "descriptors.py": lambda: pool.map(describe, files, 8),
                "bilayer, drhgnn": lambda: bilayer(*predict, "--member", "drhgnn"),
            },
            rounds=15,
        )
        print(f"ratio: {medians['descriptors.py'] / medians['bilayer, drhgnn']:.1f}")
        yeast = folder.parent / "proteomes/yeast.fasta"
        time_in_turn(
            {
                "bilayer, default model": lambda: bilayer(*predict),
                "one PSSM, private server": lambda: bilayer("predict", files[0]),
                "yeast proteome, private server": lambda: bilayer("predict", yeast),
            },
            rounds=3,
        )
        print(f"the server's peak memory: {warm.memory_mb():.0f} MB")


if __name__ == "__main__":
    main()
