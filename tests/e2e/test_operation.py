"""Real servers on loopback: replicas, signals, TLS, overload, logs and metrics."""

import random
import shutil
import signal
import subprocess
import urllib.request

import pytest
from programs import AMINO_ACIDS, AQUAPORIN, BIN, Server, bilayer, rows, run, wait_for


def metric(server, prefix):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    text = opener.open(f"http://127.0.0.1:{server.ready['metrics_port']}/metrics").read().decode()
    return sum(float(line.split()[-1]) for line in text.splitlines() if line.startswith(prefix))


def watched(*arguments):
    return Server("--metrics-listen", "127.0.0.1:0", *arguments)


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGKILL])
def test_a_stream_over_two_replicas_loses_and_repeats_nothing(tmp_path, stop):
    draw = random.Random(1)
    lengths = [draw.randint(30, 90) for _ in range(20_000)]
    records = (f">{i}\n{''.join(draw.choices(AMINO_ACIDS, k=n))}\n" for i, n in enumerate(lengths))
    (tmp_path / "in").write_text("".join(records))
    with watched() as first, watched() as second:
        command = [
            BIN / "bilayer",
            "predict",
            tmp_path / "in",
            "--server",
            f"ipv4:{first.address},{second.address}",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as client:
            # The client cannot finish while its output is left unread.
            head = "".join(client.stdout.readline() for _ in range(3000))
            busy, spare = (
                (first, second) if metric(first, "bilayer_open_streams") else (second, first)
            )
            busy.process.send_signal(stop)
            table = rows(head + client.stdout.read())
        assert client.returncode == 0
        assert busy.process.wait(60) == (0 if stop == signal.SIGTERM else -stop)
        assert metric(spare, "bilayer_predictions_total") > 5000
    assert [(row["id"], int(row["length"])) for row in table] == [
        (str(i), n) for i, n in enumerate(lengths)
    ]
    assert {(row["status"], row["model"]) for row in table} == {("ok", first.ready["model"])}


def test_overload_is_shed_and_then_forgotten():
    with watched("--threads", 1, "--max-queue-residues", 50_000) as server:
        load = ("--rate", 500, "--batch", 50, "--seconds", 1, "--server", server.address)
        calls = {
            row["code"]: int(row["calls"])
            for row in rows(bilayer("bench", AQUAPORIN, *load).stdout)
        }
        assert (set(calls), sum(calls.values())) == ({"OK", "UNAVAILABLE"}, 500)
        assert metric(server, "bilayer_shed_calls_total") == calls["UNAVAILABLE"]
        wait_for(lambda: metric(server, "bilayer_queue_bytes") == 0)
        assert bilayer("predict", AQUAPORIN, "--server", server.address).returncode == 0


def test_logs_are_json_with_request_ids_and_no_sequence():
    with Server() as server:
        request = '{"inputs": [{"tag": "SECRET", "protein": {"residues": "MKSECRET?"}}]}'
        command = ["grpcurl", "-plaintext", "-H", 'x-request-id: a "b"', "-d", request]
        subprocess.run([*command, server.address, "bilayer.v1.Classifier/Predict"], check=True)
        server.process.terminate()
        assert server.process.wait(60) == 0
        assert "SECRET" not in server.log.read_text()
        events = {line["event"]: line for line in server.events()}
    assert (events["call"]["request_id"], events["call"]["code"]) == ('a "b"', "OK")
    assert list(events)[-1] == "stopped"


def test_it_refuses_to_start_unsafely_or_on_a_port_in_use(server):
    for arguments, environment, cause in [
        ([], {"BILAYER_LISTEN": "0.0.0.0:0"}, "beyond loopback"),
        (["--listen", server.address], {}, "in use"),
        (["--listen", "127.0.0.1:0", "--metrics-listen", server.address], {}, "in use"),
        ([], {"BILAYER_MAX_STREAMS": "0"}, "max-streams is 0"),
        ([], {"BILAYER_THREADS": "many"}, "many"),
        (["--device", "cuda:99"], {}, "not available"),
        (["--tls-cert", AQUAPORIN, "--tls-key", AQUAPORIN], {}, "TLS files are unusable"),
    ]:
        result = run("bilayer-server", *arguments, env=environment, timeout=60)
        assert (result.returncode, cause in result.stderr) == (2, True), result.stderr


@pytest.fixture
def certificates(tmp_path):
    """Two authorities, a and b, each with a certificate that suits a server or a client."""
    for name in "ab":
        common = [
            "openssl",
            "req",
            "-x509",
            "-newkey",
            "ec",
            "-pkeyopt",
            "ec_paramgen_curve:P-256",
            "-nodes",
        ]
        authority = f"-subj /CN={name} -keyout {name}-ca.key -out {name}-ca.pem"
        leaf = f"-subj /CN=leaf -keyout {name}.key -out {name}.pem"
        leaf += f" -CA {name}-ca.pem -CAkey {name}-ca.key"
        leaf += " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        for options in (authority, leaf):
            subprocess.run(common + options.split(), cwd=tmp_path, check=True, capture_output=True)
    return tmp_path


def identity(folder, name):
    return "--tls-cert", folder / f"{name}.pem", "--tls-key", folder / f"{name}.key"


def answers(server, *options):
    return bilayer("predict", AQUAPORIN, "--server", server.address, *options).returncode == 0


def test_mutual_tls_admits_only_its_own_authority_and_probes_still_work(certificates):
    trust = ("--tls-ca", certificates / "a-ca.pem")
    options = (
        *identity(certificates, "a"),
        "--tls-client-ca",
        trust[1],
        "--health-listen",
        "127.0.0.1:0",
    )
    with Server(*options) as server:
        assert answers(server, *trust, *identity(certificates, "a"))
        assert not answers(server, *trust, *identity(certificates, "b"))
        assert not answers(server, *trust)
        assert not answers(server)
        probes = f"127.0.0.1:{server.ready['health_port']}"
        command = [
            "grpcurl",
            "-plaintext",
            "-d",
            '{"service": "readiness"}',
            probes,
            "grpc.health.v1.Health/Check",
        ]
        assert '"SERVING"' in subprocess.check_output(command, text=True)
        assert bilayer("info", "--server", probes).returncode == 2


def test_a_renewed_certificate_is_picked_up_once_it_matches_its_key(certificates):
    with Server(*identity(certificates, "a")) as server:
        assert answers(server, "--tls-ca", certificates / "a-ca.pem")
        assert not answers(server, "--tls-ca", certificates / "b-ca.pem")
        shutil.move(certificates / "b.key", certificates / "a.key")
        wait_for(lambda: "tls_reload_failed" in server.log.read_text())
        assert answers(server, "--tls-ca", certificates / "a-ca.pem")
        shutil.move(certificates / "b.pem", certificates / "a.pem")
        wait_for(lambda: answers(server, "--tls-ca", certificates / "b-ca.pem"))
