"""A real Kubernetes API server admits the chart. It has no nodes, so no Pod ever runs."""

import json
import os
import secrets

import pytest
from programs import wait_for
from tools import (
    CHART,
    PLAIN,
    VALUES,
    attempt,
    background,
    free_addresses,
    make_certificate,
    output,
    render,
)

CREATE = ["kubectl", "create", "--validate=strict", "--filename=-"]


def operator_kind(kind):
    """Makes one of the Prometheus Operator's kinds known, though not its fields."""
    group, plural = "monitoring.coreos.com", f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{plural}.{group}"},
        "spec": {
            "group": group,
            "names": {"kind": kind, "plural": plural},
            "scope": "Namespaced",
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The environment in which kubectl and helm reach this cluster and no other."""
    folder = tmp_path_factory.mktemp("cluster")
    certificate, key = make_certificate(folder)
    store, peer, api = free_addresses(3)
    token = secrets.token_hex()
    (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
    env = {"PATH": os.environ["PATH"], "HOME": str(folder), "KUBECONFIG": str(folder / "config")}
    for setting in [
        ["set-cluster", "test", f"--server=https://{api}", "--certificate-authority", certificate],
        ["set-credentials", "test", f"--token={token}"],
        ["set-context", "test", "--cluster=test", "--user=test"],
        ["use-context", "test"],
    ]:
        output("kubectl", "config", *setting, env=env)

    with (
        background(
            "etcd",
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls=http://{store}",
            f"--advertise-client-urls=http://{store}",
            f"--listen-peer-urls=http://{peer}",
        ),
        background(
            "kube-apiserver",
            f"--etcd-servers=http://{store}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            # The reconciler refuses to advertise loopback.
            "--endpoint-reconciler-type=none",
            f"--secure-port={api.split(':')[1]}",
            f"--tls-cert-file={certificate}",
            f"--tls-private-key-file={key}",
            f"--token-auth-file={folder}/tokens",
            "--authorization-mode=RBAC",
            "--service-account-issuer=https://cluster.example",
            f"--service-account-key-file={key}",
            f"--service-account-signing-key-file={key}",
            "--service-cluster-ip-range=10.96.0.0/24",
        ),
    ):
        wait_for(lambda: attempt("kubectl", "get", "--raw=/readyz", env=env).returncode == 0)
        for kind in "ServiceMonitor", "PrometheusRule":
            output(*CREATE, input=json.dumps(operator_kind(kind)), env=env)
        output("kubectl", "wait", "--for=condition=Established", "crd", "--all", env=env)
        yield env


@pytest.fixture
def namespace(cluster):
    name = f"restricted-{secrets.token_hex(4)}"
    levels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
    output("kubectl", "create", "namespace", name, env=cluster)
    output("kubectl", "label", "namespace", name, *levels, env=cluster)
    output("kubectl", "create", "serviceaccount", "default", "--namespace", name, env=cluster)
    return name


def create_pod(cluster, namespace, values):
    """Does what the Deployment's controller would. Pod Security refuses nothing but Pods."""
    pod = render(values, namespace)["Deployment"]["spec"]["template"]
    pod |= {"apiVersion": "v1", "kind": "Pod"}
    pod["metadata"] |= {"name": "replica", "namespace": namespace}
    return attempt(*CREATE, input=json.dumps(pod), env=cluster)


@pytest.mark.parametrize("name", VALUES)
def test_the_chart_is_admitted_under_the_restricted_level(cluster, namespace, name):
    for each in render(VALUES[name], namespace).values():
        strictly = ["--dry-run=server", "--warnings-as-errors"]
        output(*CREATE, *strictly, input=json.dumps(each), env=cluster)
    result = create_pod(cluster, namespace, VALUES[name])
    assert result.returncode == 0, result.stderr


def test_that_level_refuses_a_pod_that_may_run_as_root(cluster, namespace):
    result = create_pod(cluster, namespace, PLAIN | {"podSecurityContext": {"runAsNonRoot": False}})
    assert result.returncode != 0
    assert 'violates PodSecurity "restricted' in result.stderr


def test_a_release_is_installed_upgraded_and_rolled_back(cluster, namespace):
    def helm(*arguments, **options):
        output("helm", *arguments, "--namespace", namespace, env=cluster, **options)
        image = "--output=jsonpath={.spec.template.spec.containers[0].image}"
        return output("kubectl", "get", "deployment/bilayer", "-n", namespace, image, env=cluster)

    first = helm("install", "bilayer", CHART, "--values", "-", input=json.dumps(VALUES["cpu"]))
    second = helm("upgrade", "bilayer", CHART, "--values", "-", input=json.dumps(VALUES["gpu"]))
    assert second == f"{first}-cuda"
    assert helm("rollback", "bilayer") == first
