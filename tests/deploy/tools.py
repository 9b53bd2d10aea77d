"""Runs the third-party programs that a deployment is made with."""

import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
import yaml
from programs import ROOT

CHART = ROOT / "deploy/chart"
ALERTS = CHART / "files/alerts.yaml"
DASHBOARD = CHART / "files/dashboard.json"

PLAIN = {"image": {"repository": "registry.example/bilayer"}, "plaintext": True}
EVERYTHING = PLAIN | {
    "plaintext": False,
    "tls": {"secretName": "certificate", "clientCaSecretName": "authority"},
    "model": {"volume": {"persistentVolumeClaim": {"claimName": "models"}}, "file": "new.model"},
    "server": {"max-queue-residues": 2_000_000, "drain-delay-seconds": 3, "drain-seconds": 40},
    "autoscaling": {"enabled": True},
    "monitoring": {"enabled": True, "labels": {"release": "prometheus"}},
    "dashboard": {"enabled": True},
    "podLabels": {"team": "proteins"},
    "tolerations": [{"key": "spot", "operator": "Exists"}],
}
GPU = EVERYTHING | {"gpu": {"enabled": True}}
VALUES = {"plain": PLAIN, "cpu": EVERYTHING, "gpu": GPU}

needs_prometheus = pytest.mark.skipif(
    not (shutil.which("prometheus") and shutil.which("promtool")),
    reason="needs Debian's prometheus package",
)


def attempt(*command, **options):
    command = list(map(str, command))
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)


def output(*command, **options):
    result = attempt(*command, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@contextmanager
def background(*command):
    """Runs a service, whose log pytest shows if a test fails."""
    with subprocess.Popen(list(map(str, command))) as process:
        try:
            yield process
        finally:
            process.kill()


def free_addresses(count):
    listeners = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    addresses = [f"127.0.0.1:{listener.getsockname()[1]}" for listener in listeners]
    for listener in listeners:
        listener.close()
    return addresses


def make_certificate(folder):
    """A self-signed certificate for loopback, and its key."""
    certificate, key = folder / "tls.crt", folder / "tls.key"
    request = "req -x509 -newkey rsa:2048 -noenc -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    output("openssl", *request.split(), "-out", certificate, "-keyout", key)
    return certificate, key


def render(values, namespace="proteins"):
    """The chart's objects, by kind, for a release named blue."""
    command = ["helm", "template", "blue", CHART, "--namespace", namespace, "--values", "-"]
    text = output(*command, input=json.dumps(values))
    return {each["kind"]: each for each in yaml.safe_load_all(text) if each}


def pod_spec(objects):
    return objects["Deployment"]["spec"]["template"]["spec"]
