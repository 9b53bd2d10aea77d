"""What the chart renders, and that the server runs as it is configured there."""

import json
import shutil

import pytest
from programs import AQUAPORIN, ROOT, Server, bilayer, rows, run, wait_for
from tools import (
    CHART,
    DASHBOARD,
    EVERYTHING,
    GPU,
    PLAIN,
    VALUES,
    attempt,
    free_addresses,
    make_certificate,
    output,
    pod_spec,
    render,
)


def environment(container):
    return {each["name"]: each["value"] for each in container["env"]}


@pytest.mark.parametrize("name", VALUES)
def test_lint_passes(name):
    output("helm", "lint", "--strict", CHART, "--values", "-", input=json.dumps(VALUES[name]))


@pytest.mark.parametrize(
    "change, message",
    [
        ({"image": {"repository": ""}}, "set image.repository"),
        ({"plaintext": False}, "set either tls.secretName or plaintext"),
        ({"tls": {"secretName": "certificate"}}, "and not both"),
        ({"tls": {"clientCaSecretName": "authority"}}, "needs tls.secretName"),
        ({"model": {"file": "new.model"}}, "model.volume and model.file together"),
        ({"server": {"max-stream": 8}}, "max-stream"),
    ],
)
def test_unsafe_or_mistyped_values_are_refused(change, message):
    result = attempt("helm", "template", CHART, "--values", "-", input=json.dumps(PLAIN | change))
    assert result.returncode != 0
    assert message in result.stderr


def test_the_default_image_has_the_programs_version():
    version = run("bilayer-server", "--version").stdout.split()[-1]
    assert pod_spec(render(PLAIN))["containers"][0]["image"].endswith(f":{version}")


def test_the_gpu_option_asks_for_a_gpu_and_insists_on_it():
    (container,) = pod_spec(render(GPU))["containers"]
    assert container["image"].endswith("-cuda")
    assert container["resources"]["limits"]["nvidia.com/gpu"] == 1
    assert environment(container)["BILAYER_DEVICE"] == "cuda"


def test_the_grace_period_outlasts_the_drain():
    assert pod_spec(render(EVERYTHING))["terminationGracePeriodSeconds"] > 3 + 40


def test_an_upgrade_leaves_the_replica_count_to_the_autoscaler():
    assert "replicas" not in render(EVERYTHING)["Deployment"]["spec"]


def test_an_empty_list_of_clients_admits_nobody():
    policy = render(PLAIN | {"networkPolicy": {"clients": []}})["NetworkPolicy"]
    assert [rule["ports"] for rule in policy["spec"]["ingress"]] == [[{"port": "metrics"}]]


def test_selectors_and_port_names_find_their_objects():
    objects = render(EVERYTHING)
    service, monitor = objects["Service"], objects["ServiceMonitor"]["spec"]
    pod = objects["Deployment"]["spec"]["template"]
    for selector, target in [
        (service["spec"]["selector"], pod),
        (objects["PodDisruptionBudget"]["spec"]["selector"]["matchLabels"], pod),
        (objects["NetworkPolicy"]["spec"]["podSelector"]["matchLabels"], pod),
        (monitor["selector"]["matchLabels"], service),
    ]:
        assert selector["app.kubernetes.io/instance"] == "blue"
        assert selector.items() <= target["metadata"]["labels"].items()

    (container,) = pod["spec"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in container["ports"]}
    served = {port["name"]: ports[port["targetPort"]] for port in service["spec"]["ports"]}
    listens = environment(container)
    assert listens["BILAYER_LISTEN"] == f"0.0.0.0:{served['grpc']}"
    assert listens["BILAYER_METRICS_LISTEN"] == f"0.0.0.0:{served[monitor['endpoints'][0]['port']]}"


def test_the_dashboard_arrives_whole():
    assert render(EVERYTHING)["ConfigMap"]["data"] == {"bilayer.json": DASHBOARD.read_text()}


def test_the_server_reads_every_variable_that_the_chart_can_set():
    schema = json.loads((CHART / "values.schema.json").read_text())
    flags = dict.fromkeys(schema["properties"]["server"]["properties"], 1)
    usage = run("bilayer-server", "--help").stdout
    for values in PLAIN, EVERYTHING | {"server": flags}:
        for name in environment(pod_spec(render(values))["containers"][0]):
            assert f"(Env:{name})" in usage


def test_the_server_runs_and_drains_as_the_pod_would(tmp_path, monkeypatch):
    """Plays the kubelet: mounts the volumes, sets the environment, probes and sends SIGTERM."""
    (container,) = pod_spec(render(EVERYTHING))["containers"]
    volumes = {}
    for mount in container["volumeMounts"]:
        volumes[mount["name"]] = tmp_path / mount["mountPath"].lstrip("/")
        volumes[mount["name"]].mkdir(parents=True)
    certificate, key = make_certificate(volumes["tls"])
    shutil.copy(certificate, volumes["client-ca"] / "ca.crt")
    (volumes["model"] / "new.model").symlink_to(ROOT / "models/default.safetensors")
    ports = [port["containerPort"] for port in container["ports"]]
    addresses = dict(zip(ports, free_addresses(len(ports)), strict=True))
    for name, value in environment(container).items():
        if value.startswith("/"):
            value = f"{tmp_path}{value}"
        elif name.endswith("_LISTEN"):
            value = addresses[int(value.split(":")[1])]
        monkeypatch.setenv(name, value)

    def passes(probe):
        target = container[probe]["grpc"]
        proto = ["-import-path", ROOT / "proto", "-proto", "grpc/health/v1/health.proto"]
        request = json.dumps({"service": target["service"]})
        call = [addresses[target["port"]], "grpc.health.v1.Health/Check"]
        answer = output("grpcurl", "-plaintext", *proto, "-d", request, *call)
        return json.loads(answer)["status"] == "SERVING"

    with Server() as server:
        assert all(map(passes, ["startupProbe", "livenessProbe", "readinessProbe"]))
        tls = ["--tls", "--tls-ca", certificate, "--tls-cert", certificate, "--tls-key", key]
        result = bilayer("predict", AQUAPORIN, "--server", server.address, *tls)
        assert [row["status"] for row in rows(result.stdout)] == ["ok"], result.stderr

        server.process.terminate()
        wait_for(lambda: not passes("readinessProbe"))
        assert passes("livenessProbe")
        assert server.process.wait(30) == 0
