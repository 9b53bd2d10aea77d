"""The compose file as Compose reads it, which needs no Docker engine."""

import json
from pathlib import Path

import pytest
from programs import ROOT
from tools import output


@pytest.fixture(scope="module")
def services():
    file = ROOT / "docker/compose.yaml"
    return json.loads(output("docker-compose", "-f", file, "config", "--format=json"))["services"]


def test_every_port_is_published_on_loopback_alone(services):
    hosts = {port.get("host_ip") for service in services.values() for port in service["ports"]}
    assert hosts == {"127.0.0.1"}


def test_every_mounted_file_exists(services):
    """Docker would make an empty folder in place of a missing one."""
    mounts = [mount for service in services.values() for mount in service.get("volumes", [])]
    files = [Path(mount["source"]) for mount in mounts if mount["type"] == "bind"]
    assert files
    assert [file for file in files if not file.is_file()] == []
