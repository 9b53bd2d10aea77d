"""What other programs see."""

import base64
import json
import subprocess

from programs import AQUAPORIN, BIN, ROOT


def grpcurl(server, method, request):
    command = ["grpcurl", "-plaintext", "-d", "@", server.address, method]
    return json.loads(subprocess.check_output(command, input=json.dumps(request), text=True))


def test_grpcurl_calls_predict_by_reflection(server):
    content = base64.b64encode(AQUAPORIN.read_bytes()).decode()
    request = {"inputs": [{"tag": "mine", "file": {"content": content}}]}
    (result,) = grpcurl(server, "bilayer.v1.Classifier/Predict", request)["results"]
    assert (result["tag"], result["prediction"]) == ("mine", "multi-pass")


def test_standard_health_check(server):
    assert grpcurl(server, "grpc.health.v1.Health/Check", {}) == {"status": "SERVING"}


def test_only_the_server_links_libtorch():
    assert "libtorch" in subprocess.check_output(["ldd", BIN / "bilayer-server"], text=True)
    assert "libtorch" not in subprocess.check_output(["ldd", BIN / "bilayer"], text=True)


def test_the_shipped_model_is_small():
    assert (ROOT / "models/default.safetensors").stat().st_size < 15_000_000
