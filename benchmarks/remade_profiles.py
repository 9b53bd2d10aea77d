"""Makes shallow and homologue-free PSSMs with psiblast, and keeps them under build/."""

import gzip
import subprocess
import tempfile
from multiprocessing.pool import ThreadPool
from pathlib import Path

from common import ROOT

SMALL_DATABASE = Path("/usr/share/doc/mmseqs2/example-data/DB.fasta.gz")
CACHE = ROOT / "build/remade"


def make_database(fasta: bytes, name: str) -> Path:
    database = CACHE / name
    CACHE.mkdir(exist_ok=True)
    command = ["makeblastdb", "-dbtype", "prot", "-title", name, "-out", str(database)]
    subprocess.run(command, input=fasta, stdout=subprocess.DEVNULL, check=True)
    return database


def psiblast(sequence: str, database: Path | None, out: Path) -> None:
    """With no database or no hit, searches the protein against itself, which finds no homologue."""
    with tempfile.TemporaryDirectory(dir=CACHE) as folder:
        query, pssm = Path(folder) / "query", Path(folder) / "pssm"
        query.write_text(f">query\n{sequence}\n")
        searches = [["-db", str(database), "-num_iterations", "3"]] if database else []
        for search in [
            *searches,
            ["-subject", str(query), "-max_hsps", "1", "-comp_based_stats", "0"],
        ]:
            command = ["psiblast", "-query", str(query), "-evalue", "0.001", *search]
            command += ["-save_pssm_after_last_round", "-out_ascii_pssm", str(pssm)]
            subprocess.run(command, capture_output=True, check=True)
            if pssm.exists():
                break
        pssm.rename(out)


def remake(sequences: dict[str, str], *, shallow: bool) -> dict[str, Path]:
    """Each protein's new PSSM: from mmseqs2-examples' 20,000 sequences, or from itself alone."""
    folder = CACHE / ("shallow" if shallow else "alone")
    folder.mkdir(parents=True, exist_ok=True)
    database = (
        make_database(gzip.decompress(SMALL_DATABASE.read_bytes()), "small") if shallow else None
    )
    paths = {name: folder / f"{name}.pssm" for name in sequences}
    with ThreadPool() as pool:
        pool.starmap(
            psiblast,
            [
                (sequences[name], database, path)
                for name, path in paths.items()
                if not path.exists()
            ],
        )
    return paths
