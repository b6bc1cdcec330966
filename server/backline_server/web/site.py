"""Which pages may connect, and whose word is taken for a client's address."""

import ipaddress
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlsplit

from backline_server.limits.listener import Network, is_among

# Nobody on the internet can point one of these at this machine.
_LOCAL_ENDINGS = (".localhost", ".local", ".home.arpa", ".internal")


@dataclass(frozen=True)
class Site:
    url: str
    """What invitations give. Its origin is written as a browser would write it."""
    names: Sequence[str] = ()
    """Other names by which the host says that this machine is known."""
    proxies: Sequence[Network] = ()

    def is_own_name(self, host: str) -> bool:
        """Of a Host header. Another site could point its name here, and so match its own Origin."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            return False
        known = (urlsplit(self.url).hostname, *map(str.lower, self.names))
        return name in known or "." not in name or name.endswith(_LOCAL_ENDINGS) or _is_ip(name)

    def is_own_page(self, origin: str, host: str) -> bool:
        public = urlsplit(self.url)
        if origin == f"{public.scheme}://{public.netloc}":
            return True
        # Where the public page has TLS, a page of that name without it is not ours.
        return origin == f"http://{host}" and self.is_own_name(host) and not self.has_tls(host)

    def has_tls(self, host: str) -> bool:
        public = urlsplit(self.url)
        return public.scheme == "https" and host.lower() == public.netloc

    def is_proxy(self, address: str) -> bool:
        return is_among(address, self.proxies)

    def client_address(self, peer: str, forwarded_for: Sequence[str]) -> str:
        """Each proxy adds the address that it saw. All before the last stranger may be made up.

        Raises ValueError if a proxy added something else.
        """
        chain = [each.strip() for line in forwarded_for for each in line.split(",")]
        while chain and self.is_proxy(peer):
            # Without any zone, which is free text.
            peer = str(ipaddress.ip_address(chain.pop().partition("%")[0]))
        return peer


def _is_ip(name: str) -> bool:
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return False
    return True
