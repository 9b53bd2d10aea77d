"""Runs the built programs as a user would."""

import csv
import io
import json
import re
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
EXAMPLES = ROOT / "examples"
AQUAPORIN = EXAMPLES / "Q9ATL2.pssm"
AMINO_ACIDS = "ARNDCQEGHILKMFPSTWYV"


def run(program, *arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 600} | options
    return subprocess.run([BIN / program, *map(str, arguments)], text=True, **options)


def bilayer(*arguments, **options):
    return run("bilayer", *arguments, **options)


def rows(text, delimiter="\t"):
    return list(csv.DictReader(io.StringIO(text), delimiter=delimiter))


def scores(*arguments):
    """The summary of `bilayer evaluate`, by what was scored."""
    result = bilayer("evaluate", *arguments)
    assert result.returncode == 0, result.stderr
    summary = rows(result.stdout.split("\n\n")[0])
    return {row.pop("scored"): {k: float(v) for k, v in row.items()} for row in summary}


def write_pssm(path, profile):
    lines = [f"{i + 1} A " + " ".join(map(str, row)) for i, row in enumerate(profile)]
    path.write_text("\n".join([" ".join(AMINO_ACIDS), *lines, ""]))
    return path


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)
    return value


class Server:
    """A bilayer-server on a free loopback port."""

    def __init__(self, *arguments):
        self.folder = tempfile.TemporaryDirectory()
        self.log = Path(self.folder.name) / "log"
        with self.log.open("w") as log:
            command = [BIN / "bilayer-server", "--listen", "127.0.0.1:0", *map(str, arguments)]
            self.process = subprocess.Popen(command, stderr=log)
        self.ready = wait_for(lambda: [line for line in self.events() if line["event"] == "ready"])[
            0
        ]
        self.address = f"127.0.0.1:{self.ready['port']}"

    def events(self):
        return [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]

    def memory_mb(self, field="VmHWM"):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(rf"{field}:\s*(\d+)", status)[1]) / 1000

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.folder.cleanup()
