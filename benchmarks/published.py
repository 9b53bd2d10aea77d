"""Trains the fused model on each published training split alone, and scores its test split."""

import subprocess
import sys

from common import BIN, ROOT, data_folder, evaluate


def main() -> None:
    """Further arguments, such as --device, go to bilayer-train."""
    for number in (1, 2, 3, 4):
        folder, model = (
            data_folder() / f"dataset{number}",
            ROOT / f"build/dataset{number}.safetensors",
        )
        # Datasets 3 and 4 have no PSSMs.
        train, test = (
            [
                "--labels",
                f"{folder}/{split}.tsv",
                *(["--fasta", f"{folder}/{split}.fasta"] if number > 2 else []),
            ]
            for split in ("train", "test")
        )
        fit = [str(BIN / "bilayer-train"), "fit", "--arch", "fused", "--out", str(model)]
        subprocess.run([*fit, *train, *sys.argv[1:]], check=True)
        print(folder.name, evaluate("--model", model, *test)[0][0], flush=True)


if __name__ == "__main__":
    main()
