"""FASTA input, the gate and the members of the shipped model."""

import random

import pytest
from programs import AMINO_ACIDS, AQUAPORIN, bilayer, rows

MEMBRANE = "".join(f[1] for f in map(str.split, AQUAPORIN.read_text().splitlines()) if len(f) == 44)
UBIQUITIN = "MQIFVKTLTGKTITLEVEPSDTIENVKAKIQDKEGIPPDQQRLIFAGKQLEDGRTLSDYNIQKESTLHLVLRLRGG"


@pytest.fixture
def predict(server):
    def run(sequences, *options):
        fasta = "".join(f">{i}\n{sequence}\n" for i, sequence in enumerate(sequences))
        return rows(
            bilayer("predict", "-", "--server", server.address, *options, input=fasta).stdout
        )

    return run


def test_the_gate_tells_a_soluble_protein_and_still_gives_its_type(predict):
    membrane, soluble = predict([MEMBRANE, UBIQUITIN])
    assert (membrane["prediction"], membrane["evidence"]) == ("multi-pass", "sequence")
    joint = float(membrane["p_membrane"]) * float(membrane["p_multi-pass"])
    assert float(membrane["confidence"]) == pytest.approx(joint, abs=1e-5)
    assert (soluble["prediction"], soluble["type"]) == ("non-membrane", "peripheral")
    assert float(soluble["confidence"]) == pytest.approx(1 - float(soluble["p_membrane"]), abs=1e-5)


def test_the_gate_can_be_moved_or_turned_off(predict):
    (moved,) = predict([UBIQUITIN], "--gate-threshold", 0)
    (off,) = predict([UBIQUITIN], "--assume-membrane")
    assert (moved["prediction"], moved["p_membrane"] != "") == ("peripheral", True)
    assert (off["prediction"], off["p_membrane"]) == ("peripheral", "")


def test_a_long_protein_is_read_whole(predict):
    residues = "".join(random.Random(1).choices(AMINO_ACIDS, k=35_000))
    changed = residues[:17_000] + MEMBRANE + residues[17_260:]
    first, second = predict([residues, changed], "--member", "sequence-net")
    assert (first["status"], first["length"], first["flags"]) == ("ok", "35000", "unusual-length")
    assert float(second["p_multi-pass"]) > float(first["p_multi-pass"])


def test_a_member_that_needs_a_profile_says_so(predict):
    (row,) = predict([MEMBRANE], "--member", "drhgnn")
    assert (row["status"], "needs a PSSM" in row["message"]) == ("error", True)


def test_the_sequence_network_never_sees_the_profile(predict, server):
    options = ("--member", "sequence-net")
    (from_profile,) = rows(
        bilayer("predict", AQUAPORIN, "--server", server.address, *options).stdout
    )
    (from_sequence,) = predict([MEMBRANE], *options)
    for column in ("confidence", "p_membrane", "evidence"):
        assert from_profile[column] == from_sequence[column]
