"""Where results go, how a run ends, and what a terminal sees."""

import json
import os
import pty
import re
import resource
import shutil
import signal
import subprocess

import pytest
from programs import AQUAPORIN, BIN, EXAMPLES, bilayer, rows, wait_for

PROFILES = sorted(EXAMPLES.glob("*.pssm"))
SHORT = "MKTDEQRSTNPGHKLVAYWE"


@pytest.fixture
def predict(server):
    def run(*arguments, **options):
        return bilayer("predict", *arguments, "--server", server.address, **options)

    return run


def start(server, *arguments, **options):
    command = [BIN / "bilayer", "predict", *arguments, "--server", server.address]
    return subprocess.Popen(command, **options)


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_file_gets_what_standard_output_would(tmp_path, predict):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    result = predict(*PROFILES, "-o", tmp_path / "link")
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")
    assert (tmp_path / "real").read_text() == predict(*PROFILES).stdout
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert (names(tmp_path), (tmp_path / "link").is_symlink()) == (["link", "real"], True)


def test_the_files_name_sets_the_format_unless_that_is_given(tmp_path, predict):
    out = tmp_path / "out.CSV"
    for options, start in [([], "id,length"), (["--format", "tsv"], "id\tlength")]:
        predict(AQUAPORIN, *options, "-o", out)
        assert out.read_text().startswith(start)
    predict(AQUAPORIN, "-o", tmp_path / "out.json", "--format", "jsonl")
    assert json.loads((tmp_path / "out.json").read_text())["id"] == "Q9ATL2"


def test_features_takes_a_file_too(tmp_path):
    assert bilayer("features", AQUAPORIN, "-o", tmp_path / "out").returncode == 0
    assert (tmp_path / "out").read_text() == bilayer("features", AQUAPORIN).stdout


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_the_old_file(tmp_path, server, ending):
    (tmp_path / "out").write_text("old")
    outputs = ["-o", tmp_path / "out", "--report", tmp_path / "report"]
    with start(server, "-", *outputs, stdin=subprocess.PIPE) as run:
        # More than a pipe holds, so the write returns only once the run is under way.
        run.stdin.write(AQUAPORIN.read_bytes() * 5)
        run.stdin.flush()
        run.send_signal(ending)
        assert run.wait(timeout=60) == -ending
    assert (tmp_path / "out").read_text() == "old"
    left = [name for name in names(tmp_path) if ending != signal.SIGKILL or name[0] != "."]
    assert left == ["out"]


@pytest.mark.parametrize("copies", [1, 30])
def test_a_full_disk_leaves_the_old_file(tmp_path, predict, copies):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300, 300))

    (tmp_path / "out").write_text("old")
    result = predict(*PROFILES * copies, "-o", tmp_path / "out", preexec_fn=little_room)
    assert (result.returncode, names(tmp_path)) == (3, ["out"])
    assert (tmp_path / "out").read_text() == "old"
    assert f"{5 * copies} of {5 * copies} proteins went unanswered: cannot write" in result.stderr


@pytest.mark.parametrize("room", [50, 700, 9000])
def test_a_full_disk_under_standard_output_counts_the_rows_that_are_not_whole(
    tmp_path, predict, room
):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    with (tmp_path / "out").open("w") as out:
        result = predict(*PROFILES * 30, stdout=out, preexec_fn=little_room)
    whole = max((tmp_path / "out").read_text().count("\n") - 1, 0)
    assert result.returncode == 3
    assert f"and {150 - whole} of 150 proteins went unanswered: cannot write" in result.stderr


def test_files_that_are_read_ahead_keep_their_order(tmp_path):
    text = "".join(AQUAPORIN.read_text().splitlines(keepends=True)[:30])
    expected = []
    for i in range(300):
        copies = {100: 0, 130: 3}.get(i, 1)
        (tmp_path / f"p{i:03}").write_text(text * copies)
        expected += [f"p{i:03}#{n + 1}" for n in range(copies)] if copies > 1 else [f"p{i:03}"]
    lines = bilayer("features", tmp_path).stdout.splitlines()[1:]
    assert [line.partition("\t")[0] for line in lines] == expected


@pytest.mark.parametrize("option", ["--report", "--manifest"])
def test_an_extra_that_cannot_be_written_fails_the_run(predict, option):
    result = predict(AQUAPORIN, option, "/dev/full")
    assert (result.returncode, len(rows(result.stdout))) == (3, 1)
    assert "cannot write /dev/full" in result.stderr


def test_standard_output_and_a_named_pipe_are_written_and_not_replaced(tmp_path, server, predict):
    table = predict(AQUAPORIN).stdout
    (tmp_path / "log").write_text("before\n")
    with (tmp_path / "log").open("a") as log:
        for name in ("/dev/stdout", "/dev/fd/1", "-"):
            assert predict(AQUAPORIN, "-o", name, stdout=log).returncode == 0
    assert (tmp_path / "log").read_text() == "before\n" + 3 * table

    os.mkfifo(tmp_path / "pipe")
    with start(server, AQUAPORIN, "-o", tmp_path / "pipe") as run:
        assert (tmp_path / "pipe").read_text() == table
    assert (run.returncode, (tmp_path / "pipe").is_fifo()) == (0, True)


@pytest.mark.parametrize(
    "arguments",
    [
        "predict in/P1.pssm -o in/P1.pssm",
        "predict in --report link",
        "predict - --manifest in/P1.pssm",
        "predict in.fasta --pssm-dir in -o in/P1.pssm",
        "features in -o ./in/../in/P1.pssm",
        "evaluate --labels in.csv -o in.csv",
        "evaluate --labels in.csv -o in/P1.pssm",
        "evaluate --labels in.csv --fasta in.fasta --report in.fasta",
    ],
)
def test_no_output_replaces_an_input(tmp_path, arguments):
    (tmp_path / "in").mkdir()
    shutil.copy(AQUAPORIN, tmp_path / "in/P1.pssm")
    (tmp_path / "link").symlink_to("in/P1.pssm")
    (tmp_path / "in.fasta").write_text(f">P1\n{SHORT}\n")
    (tmp_path / "in.csv").write_text("id,label,pssm\nP1,multi-pass,in/P1.pssm\n")
    before = {path: path.read_text() for path in tmp_path.rglob("*.*")}
    with (tmp_path / "in/P1.pssm").open() as stdin:
        result = bilayer(*arguments.split(), cwd=tmp_path, stdin=stdin)
    assert (result.returncode, "one of this run's inputs" in result.stderr) == (2, True)
    assert {path: path.read_text() for path in tmp_path.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-o", "no/such/folder"], "No such file"),
        (["-o", "."], "not a regular file"),
        (["-o", ""], "it is empty"),
        (["-o", "out.tsv.gz", "--format", "tsv"], "| gzip"),
        (["-o", "out.XLSX"], "name a .csv"),
        (["-o", "out.json"], "name a .jsonl"),
        (["-o", "out.html"], "--report"),
        (["-o", "out", "--report", "./out"], "two outputs"),
        (["--manifest", "-"], "two outputs"),
        (["-o", "out", "--member", "oracle"], "no member"),
    ],
)
def test_nothing_is_written_when_nothing_can_run(tmp_path, predict, arguments, cause):
    result = predict(AQUAPORIN, *arguments, cwd=tmp_path)
    assert (result.returncode, result.stdout, names(tmp_path)) == (2, "", [])
    assert cause in result.stderr


def test_a_closed_pipe_ends_a_run_on_endless_input(server):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with (
        subprocess.Popen(["yes", f">p\n{SHORT}"], stdout=subprocess.PIPE) as source,
        start(server, "-", "--member", "homology", stdin=source.stdout, **pipes) as run,
    ):
        assert run.stdout.readline().startswith("id\t")
        run.stdout.close()
        assert run.wait(timeout=60) == 3
        assert re.search(r"at least \d+ of \d+ proteins .* Broken pipe", run.stderr.read())


def test_a_repeated_id_is_reported_and_keeps_its_row(predict):
    def run(ids):
        return predict("-", input="".join(f">{name}\n{SHORT}\n" for name in ids))

    result = run("abaA")
    assert [row["id"] for row in rows(result.stdout)] == list("abaA")
    assert (result.returncode, result.stderr) == (0, "bilayer: repeated id: a\n")
    many = run("a" * 100).stderr.splitlines()
    assert (len(many), many[-1]) == (21, "bilayer: 99 proteins in all repeat an earlier id")


def test_the_manifest_records_the_run(tmp_path, predict):
    options = ["--gate-threshold", "0.3", "--manifest", tmp_path / "run.json"]
    table = rows(predict(AQUAPORIN, "/no/such/file", *options).stdout)
    manifest = json.loads((tmp_path / "run.json").read_text())
    assert manifest["version"] == bilayer("--version").stdout.strip()
    assert manifest["model"]["id"] == table[0]["model"]
    assert manifest["inputs"] == manifest["command"][2:4] == [str(AQUAPORIN), "/no/such/file"]
    assert (manifest["options"]["gate_threshold"], manifest["blast"]) == (0.3, None)
    counts = {"answered": 1, "skipped": 0, "errors": 1, "predictions": {"multi-pass": 1}}
    assert manifest["proteins"] == counts | {"flags": {}, "repeated_ids": 0}
    assert "deep residual hypergraph neural network" in manifest["cite"][1]


def test_a_terminal_gets_a_progress_bar_and_a_summary(tmp_path, server):
    (tmp_path / "in.fasta").write_text("".join(f">p{i}\n{SHORT}\n" for i in range(2000)))
    ours, theirs = pty.openpty()
    seen = bytearray()

    def shows(pattern):
        seen.extend(os.read(ours, 1 << 16))
        return re.search(pattern, seen)

    options = {"stdout": subprocess.PIPE, "stderr": theirs}
    # The rows overfill their pipe, which holds the run up until they are read.
    with start(server, tmp_path / "in.fasta", "--member", "homology", **options) as run:
        os.close(theirs)
        wait_for(lambda: shows(rb"\r\[#+ +\] +\d+%  \d+ of 2000, \d+/s, \w+ left"))
        assert len(rows(run.stdout.read().decode())) == 2000
    wait_for(lambda: shows(rb" \rbilayer: 2000 answered, 0 skipped, 0 in error, in .*\n.* 2000 \w"))
    os.close(ours)
