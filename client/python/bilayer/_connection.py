"""A channel to one or more servers, and the rules for trying again."""

import os
import random
import time
from dataclasses import dataclass
from pathlib import Path

import grpc

from . import _api

_OPTIONS = [
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_receive_message_length", -1),
    # gRPC would otherwise send even loopback calls through http_proxy.
    ("grpc.enable_http_proxy", 0),
    # So that dialling again makes new connections.
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


class Error(Exception):
    """The run cannot go on. A fault in one input is a row, and never this."""


class RefusedError(Error):
    """The server found a fault in the request."""


@dataclass(frozen=True)
class Tls:
    """PEM files. With no authority, gRPC's default ones are trusted."""

    authority: str | os.PathLike[str] | None = None
    certificate: str | os.PathLike[str] | None = None
    key: str | os.PathLike[str] | None = None


class Connection:
    """Thread-safe."""

    def __init__(self, address: str, tls: Tls | None, timeout: float, max_attempts: int) -> None:
        self.timeout = timeout
        self._address = address
        self._max_attempts = max_attempts
        self._credentials = None
        if tls is not None:
            # gRPC aborts the process on half a pair.
            if (tls.certificate is None) != (tls.key is None):
                raise ValueError("a client certificate and its key must be given together")
            files = (tls.authority, tls.key, tls.certificate)
            texts = (None if file is None else Path(file).read_bytes() for file in files)
            self._credentials = grpc.ssl_channel_credentials(*texts)
        self._dial()

    def _dial(self) -> None:
        # The old channel closes once the calls that other threads have on it are over.
        self.channel = (
            grpc.insecure_channel(self._address, _OPTIONS)
            if self._credentials is None
            else grpc.secure_channel(self._address, self._credentials, _OPTIONS)
        )

    def call(self, method: str, request: _api.Message) -> _api.Message:
        failures = 0
        while True:
            send = self.channel.unary_unary(_api.method_path(method))
            try:
                return _api.parse_response(method, send(request.SerializeToString(), self.timeout))
            except grpc.RpcError as error:
                failures += 1
                self.back_off(error.code(), error.details(), failures)

    def back_off(self, code: grpc.StatusCode, details: str, failures: int) -> None:
        """Waits before the next attempt, or raises if there should be none."""
        if code == grpc.StatusCode.INVALID_ARGUMENT:
            raise RefusedError(details)
        other_model = code == grpc.StatusCode.FAILED_PRECONDITION
        # No request is too large, so the second is gRPC dropping calls while its buffers are full.
        busy = code in (code.UNAVAILABLE, code.RESOURCE_EXHAUSTED)
        if failures >= self._max_attempts or not (other_model or busy):
            cause = "the model changed during the run at" if other_model else "no answer from"
            raise Error(f"{cause} {self._address}: {details}")
        # Where one address hides several replicas, only a new connection can reach another.
        if failures % 3 == 0:
            self._dial()
        time.sleep(min(0.05 * 2 ** min(failures, 10), 5) * random.SystemRandom().uniform(0.8, 1.2))
