"""Asks holdfast's recorder where each TCP connection should go, so that no client can pass it by.

Modules are changed only once the app imports them. The sitecustomize that this one stands in front of still runs.
"""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False  # importing typing would slow every start
if TYPE_CHECKING:
    from collections.abc import Callable
    from importlib.machinery import ModuleSpec
    from typing import Any

    Address = tuple[str, int]

RECORDER, _, TOKEN = os.environ.get("HOLDFAST_RECORDER", "").replace("http://", "").partition("/")
DIRECT = os.environ.get("HOLDFAST_DIRECT", "").split(",")
BUNDLE, AUTHORITY = os.environ.get("SSL_CERT_FILE"), os.environ.get("HOLDFAST_CA")
LOOPBACK = "127.0.0.1"

stand_ins: dict[str, Address] = {}  # the recorder's doors, by the made-up IP address that a name resolves to
admitted: set[Address] = set()  # IP addresses that need no second question


def route(host: str | bytes, port: int) -> Address | None:
    """Gives the recorder's door for an address, or None to go there directly. A refusal is an error."""
    import _socket

    name = host.decode() if isinstance(host, bytes) else host
    if name in DIRECT or f"{name}:{port}" in DIRECT or (name, port) in admitted:
        return None
    escaped = "".join(f"%{byte:02x}" for byte in name.encode())
    link = _socket.socket()
    try:
        link.connect((LOOPBACK, int(RECORDER.partition(":")[2])))
        link.sendall(f"GET /{TOKEN}/route/{escaped}/{port} HTTP/1.0\r\n\r\n".encode())
        head, _, body = b"".join(iter(lambda: link.recv(4096), b"")).decode().partition("\r\n\r\n")
    finally:
        link.close()
    if head.split()[1:2] != ["200"]:
        raise ConnectionRefusedError(body)
    return (LOOPBACK, int(body)) if body else None


def change_socket(socket: Any) -> None:
    resolve = socket.getaddrinfo

    def getaddrinfo(host: Any, port: Any, family: int = 0, type: int = 0, proto: int = 0, flags: int = 0) -> Any:
        dials = host and str(port).isdigit() and int(port) and type == socket.SOCK_STREAM and host not in stand_ins
        if not dials or flags & (socket.AI_PASSIVE | socket.AI_NUMERICHOST):
            return resolve(host, port, family, type, proto, flags)
        door = route(host, int(port))
        if door is None:
            found = resolve(host, port, family, type, proto, flags)
            admitted.update(entry[4][:2] for entry in found if entry[4][0] not in (host, LOOPBACK, "::1"))
            return found
        # Some clients keep only the IP address of an answer, so it has to say which door is meant.
        stand_in = f"127.254.{door[1] >> 8}.{door[1] & 255}"
        stand_ins[stand_in] = door
        return [(socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "", (stand_in, int(port)))]

    def routed(connect: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
        def connect_by_route(self: Any, address: Any) -> Any:
            if self.family in (socket.AF_INET, socket.AF_INET6) and self.type == socket.SOCK_STREAM:
                door = stand_ins.get(address[0]) or route(address[0] or LOOPBACK, address[1])
                if door:
                    address = door if self.family == socket.AF_INET else ("::ffff:" + door[0], door[1])
            return connect(self, address)

        return connect_by_route

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect, socket.socket.connect_ex = routed(socket.socket.connect), routed(socket.socket.connect_ex)


def change_aiohttp(connector: Any) -> None:
    """With aiodns or uvloop, aiohttp resolves names without the socket module."""
    resolve = connector.TCPConnector._resolve_host

    async def resolve_host(self: Any, host: str, port: int, *args: Any, **options: Any) -> Any:
        door = route(host, port)
        if door:
            return [{"hostname": host, "host": door[0], "port": door[1], "family": 2, "proto": 0, "flags": 0}]
        found = await resolve(self, host, port, *args, **options)
        admitted.update((entry["host"], port) for entry in found if entry["host"] not in (host, LOOPBACK, "::1"))
        return found

    connector.TCPConnector._resolve_host = resolve_host


def change_ssl(ssl: Any) -> None:
    """Reads the run's bundle only when a context is used, since httpx builds one for each proxy variable. A context
    with roots of its own, such as certifi's, trusts the run's authority as well."""
    load, lock = ssl.SSLContext.load_verify_locations, _thread.allocate_lock()

    def load_verify_locations(self: Any, cafile: Any = None, capath: Any = None, cadata: Any = None) -> None:
        if cafile and cafile == BUNDLE and not capath and not cadata:
            self._holdfast_unread = cafile
        else:
            load(self, cafile, capath, cadata)

    def trusting(method: Callable[..., Any]) -> Callable[..., Any]:
        def after_loading(self: Any, *args: Any, **options: Any) -> Any:
            with lock:
                unread = getattr(self, "_holdfast_unread", AUTHORITY if options.get("server_hostname") else None)
                if unread:
                    load(self, unread)
                    self._holdfast_unread = None
            return method(self, *args, **options)

        return after_loading

    ssl.SSLContext.load_verify_locations = load_verify_locations
    for name in ("wrap_socket", "wrap_bio", "get_ca_certs", "cert_store_stats"):
        setattr(ssl.SSLContext, name, trusting(getattr(ssl.SSLContext, name)))


class Changer:
    """Finds a module as the other finders would, and changes it once it has run."""

    def __init__(self, changes: dict[str, Callable[[Any], None]]) -> None:
        self.changes = changes
        self.finding: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.changes or name in self.finding:
            return None
        self.finding.add(name)
        try:
            specs = (finder.find_spec(name, path) for finder in sys.meta_path if hasattr(finder, "find_spec"))
            spec = next(filter(None, specs), None)
        finally:
            self.finding.remove(name)
        if spec:
            loader: Any = spec.loader
            spec.loader = ChangingLoader(loader, self.changes[name])  # type: ignore[assignment]
        return spec


class ChangingLoader:
    def __init__(self, loader: Any, change: Callable[[Any], None]) -> None:
        self.loader, self.change = loader, change

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: Any) -> None:
        module.__loader__ = module.__spec__.loader = self.loader
        self.loader.exec_module(module)
        self.change(module)


def install() -> None:
    changes: dict[str, Callable[[Any], None]] = {"socket": change_socket, "ssl": change_ssl, "aiohttp.connector": change_aiohttp}
    for name in changes.keys() & sys.modules.keys():
        changes.pop(name)(sys.modules[name])
    sys.meta_path.insert(0, Changer(changes))


def run_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    ours = sys.modules.pop(__name__, None)
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if error.name != "sitecustomize":
            raise
    finally:
        if ours:
            sys.modules.setdefault(__name__, ours)


if TOKEN:
    install()
run_hidden_sitecustomize()
