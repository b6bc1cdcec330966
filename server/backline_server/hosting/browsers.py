"""The port for browsers. Nothing of the web is loaded unless the server has one."""

import ipaddress
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from backline_server.hall.hall import Hall
from backline_server.hosting import HostingError
from backline_server.hosting.address import ServerAddress, listen_on
from backline_server.hosting.settings import Settings
from backline_server.limits.gate import Gate

if TYPE_CHECKING:
    from backline_server.web.server import WebServer

_ANOTHER = "Choose another for browsers with --web PORT, or make serve WEB=PORT."


@dataclass(frozen=True)
class WebPort:
    listener: socket.socket
    settings: Settings

    @property
    def number(self) -> int:
        return int(self.listener.getsockname()[1])

    @property
    def url(self) -> str:
        settings = self.settings
        return settings.web_url or ServerAddress.of(self.listener, settings.public_host).http_url

    def server(self, hall: Hall, gate: Gate) -> "WebServer":
        from backline_server.web.server import WebServer
        from backline_server.web.session import run_session
        from backline_server.web.site import Site

        settings = self.settings
        names = (settings.host, settings.web_host, settings.public_host)
        site = Site(self.url, names, settings.web_proxies)
        return WebServer(partial(run_session, hall, gate.access), gate, site)


@contextmanager
def web_port(
    settings: Settings,
    ssh: socket.socket,
    offered: int | None,
    bind: Callable[[str, int], socket.socket] = listen_on,
) -> Iterator[WebPort | None]:
    """`offered` serves where the host has named no port. As they did not ask for it, it is never
    open to other machines, and does not stop the start if it is taken."""
    host = settings.web_host or settings.host
    is_private = ipaddress.ip_address(ssh.getsockname()[0]).is_loopback and host == settings.host
    port = offered if settings.web is None and is_private else settings.web
    if port is None and (settings.web_host or settings.web_url or settings.web_proxies):
        raise HostingError("the settings for browsers need a port: add --web PORT, or web = PORT")
    try:
        listener = None if port is None else bind(host, port)
    except HostingError as error:
        if settings.web is not None:
            raise HostingError(f"{error}. {_ANOTHER}") from error
        print(f"Serving no browsers: {error}. {_ANOTHER}", file=sys.stderr)
        listener = None
    if listener is None:
        yield None
    else:
        with listener:
            yield WebPort(listener, settings)
