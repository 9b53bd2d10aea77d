"""A real Prometheus, configured as the compose file has it, scrapes a server under load."""

import json
import math
import re
import time
import urllib.parse
import urllib.request

import pytest
import yaml
from programs import AMINO_ACIDS, EXAMPLES, ROOT, Server, bilayer, wait_for
from tools import ALERTS, DASHBOARD, background, free_addresses, needs_prometheus, output

pytestmark = needs_prometheus

TARGETS = {
    f"{panel['title']} {target['refId']}": target
    for panel in json.loads(DASHBOARD.read_text())["panels"]
    for target in panel.get("targets", [])
    if "bilayer_gpu_" not in target["expr"]
}


def fetch(address, path, **parameters):
    url = f"http://{address}/{path}?{urllib.parse.urlencode(parameters)}"
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
        return response.read().decode()


def ask(prometheus, path, **parameters):
    return json.loads(fetch(prometheus, f"api/v1/{path}", **parameters))["data"]


def series(prometheus, query):
    """Fills in the dashboard's variables as Grafana does for "All", and evaluates."""
    for name, value in {"$namespace": ".*", "$job": "bilayer", "$__rate_interval": "5m"}.items():
        query = query.replace(name, value)
    return ask(prometheus, "query", query=query)["result"]


@pytest.fixture(scope="module")
def server():
    with Server("--metrics-listen", "127.0.0.1:0") as running:
        yield running.address, f"127.0.0.1:{running.ready['metrics_port']}"


@pytest.fixture(scope="module")
def prometheus(server, tmp_path_factory):
    """The address of a Prometheus that has watched the server work."""
    grpc, metrics = server
    folder = tmp_path_factory.mktemp("prometheus")
    config = yaml.safe_load((ROOT / "docker/prometheus.yaml").read_text())
    config["global"] = {"scrape_interval": "500ms", "evaluation_interval": "1s"}
    config["scrape_configs"][0]["static_configs"] = [{"targets": [metrics]}]
    (folder / "config").write_text(json.dumps(config))
    (folder / "alerts.yaml").symlink_to(ALERTS)
    (address,) = free_addresses(1)

    def scraped():
        try:
            return series(address, "up == 1")
        except OSError:
            return False

    fasta = "".join(f">{i}\n{AMINO_ACIDS * (2 + i % 30)}\n" for i in range(200))
    request = json.dumps({"inputs": [{"protein": {"residues": AMINO_ACIDS * 10}}]})
    with background(
        "prometheus",
        f"--config.file={folder}/config",
        f"--storage.tsdb.path={folder}/data",
        f"--web.listen-address={address}",
    ):
        wait_for(scraped)
        end = time.monotonic() + 5
        while time.monotonic() < end:
            result = bilayer("predict", EXAMPLES, "-", "--server", grpc, input=fasta)
            assert result.returncode == 0, result.stderr
            output("grpcurl", "-plaintext", "-d", request, grpc, "bilayer.v1.Classifier/Predict")
        yield address


@pytest.mark.usefixtures("prometheus")
def test_promtool_finds_no_fault_in_the_metrics(server):
    text = fetch(server[1], "metrics")
    assert "bilayer_calls_total" in text
    output("promtool", "check", "metrics", input=text)


@pytest.mark.parametrize("name", TARGETS)
def test_the_dashboard_query_returns_data_with_the_labels_of_its_legend(prometheus, name):
    found = series(prometheus, TARGETS[name]["expr"])
    assert any(math.isfinite(float(each["value"][1])) for each in found)
    labels = set(re.findall(r"{{(\w+)}}", TARGETS[name]["legendFormat"]))
    assert all(labels <= each["metric"].keys() for each in found)


def test_every_selector_in_the_alerts_matches_real_series(prometheus):
    """The made-up series of the rules' unit tests cannot show this."""
    selectors = re.findall(r"\w+{job=.*?}", ALERTS.read_text())
    assert selectors
    assert [selector for selector in selectors if not series(prometheus, selector)] == []


def test_a_healthy_server_raises_no_alert(prometheus):
    def quiet():
        (group,) = ask(prometheus, "rules")["groups"]
        return {(rule["health"], rule["state"]) for rule in group["rules"]} == {("ok", "inactive")}

    wait_for(quiet, seconds=10)
