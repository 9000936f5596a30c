"""HTTP as the host sees it: in hooks, and in a transport of its own."""
import itertools
import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, Protocol, get_args

from ._failures import explain

Failure = Literal["connect", "timeout", "tls", "too_large", "other"]
Headers = Sequence[tuple[str, str]] | Mapping[str, str]
_FAILURES = (None, *get_args(Failure))


@dataclass
class HttpRequest:
    """One exchange; each redirect is another. A hook's changes count only for `headers`."""

    method: str
    url: str
    headers: list[tuple[str, str]]
    body: bytes
    timeout_ns: int
    addresses: list[str]  # resolved and checked: connect to these only
    most_bytes: int  # that the run could hold of a response


@dataclass
class HttpResponse:
    status: int = 200
    headers: Headers = ()
    body: bytes = b""
    failure: Failure | None = None
    error: str = ""  # why, if it failed


class Transport(Protocol):
    """Carries the requests that the allowlist has passed. It is called on other threads, perhaps several at once."""

    def resolve(self, host: str, /) -> Sequence[str]:
        """The numeric addresses of a name; none if it is unknown."""

    def send(self, request: HttpRequest, abandoned: Callable[[], bool], /) -> HttpResponse:
        """Must not follow redirects, and should give up soon after `abandoned()` is true."""


def header_pairs(headers: Headers) -> list[tuple[str, str]]:
    return [(name, value) for name, value in (headers.items() if isinstance(headers, Mapping) else headers)]


def response_from(fields: tuple[Any, ...]) -> HttpResponse:
    status, headers, body, failure, error = fields
    return HttpResponse(status, headers, body, _FAILURES[failure], error)


class Lease:
    """Native code can reach the transport for as long as this lives."""

    def __init__(self, transport: Transport) -> None:
        self.transport = transport


class Transports:
    """Native code knows a transport by a key, so that it keeps no cycle alive."""

    def __init__(self) -> None:
        self._leases: weakref.WeakValueDictionary[int, Lease] = weakref.WeakValueDictionary()
        self._keys = itertools.count()

    def lend(self, transport: Transport) -> tuple[int, Lease]:
        for method in ("resolve", "send"):
            if not callable(getattr(transport, method, None)):
                raise TypeError(f"a transport needs a method named {method}")
        key = next(self._keys)
        lease = self._leases[key] = Lease(transport)
        return key, lease

    def resolve(self, key: int, host: str) -> list[str]:
        addresses = self._leases[key].transport.resolve(host)
        if isinstance(addresses, str):
            raise TypeError("resolve() must return a list of addresses, not one string")
        return list(addresses)

    def send(self, key: int, request: tuple[Any, ...], abandoned: Callable[[], bool]) -> tuple[Any, ...]:
        answer = self._leases[key].transport.send(HttpRequest(*request), abandoned)
        if not isinstance(answer, HttpResponse):
            raise TypeError(f"send() must return an HttpResponse, not {type(answer).__name__}")
        return answer.status, header_pairs(answer.headers), answer.body, _FAILURES.index(answer.failure), answer.error

    def explain(self, error: BaseException) -> str:
        return explain("the transport", error)


transports = Transports()
