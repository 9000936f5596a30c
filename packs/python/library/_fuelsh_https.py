"""Without this, urllib would call https an unknown scheme. It fails as http does instead, for want of sockets."""
from http.client import HTTPS_PORT, HTTPConnection

import _fuelsh  # type: ignore[import]


class HTTPSConnection(HTTPConnection):
    default_port = HTTPS_PORT

    def __init__(self, host: str, port: int | None = None, *others: object, **settings: object) -> None:
        super().__init__(host, port)

    def connect(self) -> None:
        _fuelsh.note_unsupported("sockets")
        raise OSError(101, "Network is unreachable")
