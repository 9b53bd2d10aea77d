"""Prints the model card's figures. Needs Debian's ncbi-blast+ and mmseqs2-examples."""

import subprocess
import tempfile
from pathlib import Path

from common import Row, bilayer, data_folder, evaluate, rows, server
from remade_profiles import CACHE, make_database, remake

Sequences = dict[str, str]


def read_fasta(path: Path) -> Sequences:
    records = (record.split("\n", 1) for record in path.read_text()[1:].split("\n>"))
    return {header.split()[0]: residues.replace("\n", "") for header, residues in records}


def as_fasta(sequences: Sequences) -> str:
    return "".join(f">{name}\n{residues}\n" for name, residues in sequences.items())


def best_identity(queries: Sequences, references: Sequences) -> dict[str, float]:
    """The highest identity of a blastp hit that covers half of the query, or 0."""
    hits = CACHE / "identity.tsv"
    if not hits.exists():
        database = make_database(as_fasta(references).encode(), "training")
        command = ["blastp", "-task", "blastp-fast", "-db", str(database), "-evalue", "0.001"]
        command += ["-qcov_hsp_perc", "50", "-max_target_seqs", "5", "-outfmt", "6 qseqid pident"]
        hits.write_text(subprocess.check_output(command, input=as_fasta(queries), text=True))
    best = dict.fromkeys(queries, 0.0)
    for name, identity in map(str.split, hits.read_text().splitlines()):
        best[name] = max(best[name], float(identity))
    return best


def show(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(value: str) -> str:
    return f"{100 * float(value):.1f}"


def interval(row: Row, name: str) -> str:
    return "{} ({}-{})".format(*(percent(row[name + end]) for end in ("", "_low", "_high")))


class Card:
    def __init__(self, address: str, scratch: Path) -> None:
        self.data, self.scratch, self.server = data_folder(), scratch, ("--server", address)
        table = rows((self.data / "dataset1/test.tsv").read_text())
        self.labels = {row["id"]: row["label"] for row in table}
        self.profiles = {row["id"]: self.data / "dataset1" / row["pssm"] for row in table}
        self.sequences = read_fasta(self.data / "dataset1/test.fasta")

    def score(self, proteins: Sequences | dict[str, Path], *options: str) -> list[list[Row]]:
        table, fasta = self.scratch / "labels.tsv", self.scratch / "sequences.fasta"
        lines = [
            f"{name}\t{self.labels[name]}\t{one if isinstance(one, Path) else ''}"
            for name, one in proteins.items()
        ]
        table.write_text("\n".join(["id\tlabel\tpssm", *lines]))
        if sequences := {name: one for name, one in proteins.items() if isinstance(one, str)}:
            fasta.write_text(as_fasta(sequences))
            options += ("--fasta", str(fasta))
        return evaluate("--labels", table, *self.server, *options)

    def accuracy(self, proteins: Sequences | dict[str, Path]) -> str:
        return percent(self.score(proteins)[0][0]["accuracy"])

    def overall(self) -> None:
        runs = {"PSSM": self.score(self.profiles), "FASTA": self.score(self.sequences)}
        for member in ("drhgnn", "profile-net", "sequence-net", "homology"):
            runs[member] = self.score(self.profiles, "--member", member, "--assume-membrane")
        gate = self.data / "gate/test"
        runs["gate/test"] = evaluate(
            "--labels", f"{gate}.tsv", "--fasta", f"{gate}.fasta", *self.server
        )
        for name, tables in runs.items():
            for row in tables[0]:
                figures = (
                    f"{float(row[key]):.3f}" for key in ("macro_f1", "mcc", "calibration_error")
                )
                show(
                    name,
                    row["scored"],
                    row["proteins"],
                    f"{100 * float(row['accuracy']):.2f}",
                    *figures,
                )
        gated = {row["label"]: row for row in runs["PSSM"][3] if row["label"] != "non-membrane"}
        for name, row in gated.items():
            counts = {key: int(count) for key, count in row.items() if key.startswith("as_")}
            show(
                "kept by the gate",
                name,
                sum(counts.values()) - counts["as_non-membrane"],
                sum(counts.values()),
            )

    def each_class(self) -> None:
        """Dataset 1 with the gate off, then with it on and gate/test's soluble proteins added."""
        gate = rows((self.data / "gate/test.tsv").read_text())
        soluble = {
            row["id"]: row["label"]
            for row in gate
            if row["label"] == "non-membrane" and row["id"] not in self.labels
        }
        self.labels |= soluble
        sequences = read_fasta(self.data / "gate/test.fasta")
        mixed = self.score(self.sequences | {name: sequences[name] for name in soluble})[1]
        for title, table in (
            ("PSSM", self.score(self.profiles, "--assume-membrane")[1]),
            ("FASTA and soluble", mixed),
        ):
            for row in table:
                show(
                    title,
                    row["scored"],
                    row["class"],
                    row["proteins"],
                    interval(row, "precision"),
                    interval(row, "sensitivity"),
                )

    def by_identity(self) -> None:
        training = read_fasta(self.data / "dataset1/train.fasta") | read_fasta(
            self.data / "extra/types.fasta"
        )
        identity = best_identity(self.sequences, training)
        for low, high in ((0, 25), (25, 40), (40, 70), (70, 101)):
            names = [name for name, value in identity.items() if low <= value < high]
            from_profiles = self.accuracy({name: self.profiles[name] for name in names})
            show(
                "identity",
                low,
                high,
                len(names),
                from_profiles,
                self.accuracy({name: self.sequences[name] for name in names}),
            )

    def truncated(self) -> None:
        whole = {name: one for name, one in self.sequences.items() if len(one) >= 150}
        show("cut by", 0, len(whole), self.accuracy(whole))
        for cut in (10, 30, 100):
            ends = (slice(cut, None), slice(None, -cut))
            show(
                "cut by",
                cut,
                *(self.accuracy({name: one[end] for name, one in whole.items()}) for end in ends),
            )

    def remade(self) -> None:
        some = dict(list(self.sequences.items())[::14][:300])
        for title, proteins, shallow in (
            ("no homologues", self.sequences, False),
            ("shallow", some, True),
        ):
            show(
                title,
                len(proteins),
                self.accuracy(remake(proteins, shallow=shallow)),
                "FASTA",
                self.accuracy(proteins),
            )

    def proteomes(self) -> None:
        for name in ("ecoli", "yeast"):
            found = rows(bilayer("predict", self.data / f"proteomes/{name}.fasta", *self.server))
            calls = [row["prediction"] != "non-membrane" for row in found if row["status"] == "ok"]
            show(name, len(calls), f"{100 * sum(calls) / len(calls):.1f}% membrane")


def main() -> None:
    with server() as running, tempfile.TemporaryDirectory() as scratch:
        card = Card(running.address, Path(scratch))
        for part in (
            card.overall,
            card.each_class,
            card.proteomes,
            card.truncated,
            card.by_identity,
            card.remade,
        ):
            part()


if __name__ == "__main__":
    main()
