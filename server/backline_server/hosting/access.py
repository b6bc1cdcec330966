"""The allow-list of keys and the banned addresses: two files, read again whenever they change."""

import ipaddress
import logging
import re
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

import asyncssh

from backline_server.hosting import HostingError
from backline_server.limits.listener import is_among

log = logging.getLogger(__name__)

T = TypeVar("T")
Network = ipaddress.IPv4Network | ipaddress.IPv6Network

BANNED_FILE = "banned_addresses"
_FINGERPRINT = re.compile(r"(?:\d+\s+)?(SHA256:[A-Za-z0-9+/]{43})(?![^\s#])")
_QUOTED = r'"(?:\\.|[^"\\])*+"'
# As in authorized_keys: any options, the kind of key, the key itself, and then any comment.
_KEY = re.compile(rf'(?:((?:{_QUOTED}|[^\s"#])++)\s+)??([\w@.-]+)\s+(AAAA[A-Za-z0-9+/=]+)')
# The other options limit shells and forwarding, which nobody gets here.
_CONDITION = re.compile(r"\b(from|expiry-time|cert-authority|principals|verify-required)\b", re.I)
NOT_UTF_8 = "this is not UTF-8 text, and looks like UTF-16; save it as UTF-8"


def fingerprint_in(line: str) -> str:
    """Of a public key as in a `.pub` file, or as `ssh-keygen -l` prints it. Raises ValueError."""
    if found := _FINGERPRINT.match(line):
        return found[1]
    if found := _KEY.match(line):
        if condition := _CONDITION.search(re.sub(_QUOTED, "", found[1] or "")):
            raise ValueError(f"Backline cannot enforce the key's option {condition[1]}; remove it")
        line = f"{found[2]} {found[3]}"
    try:
        return asyncssh.import_public_key(line.encode(errors="replace")).get_fingerprint()
    except ValueError:
        if line.startswith("---- BEGIN SSH2 PUBLIC KEY"):
            raise ValueError("put this key on one line, with ssh-keygen -i -f FILE") from None
        # The line is not repeated: it may be part of a private key.
        raise ValueError(
            "this is neither a public key, as in a .pub file, nor a SHA256: fingerprint"
        ) from None


def network_in(line: str) -> Network:
    """Raises ValueError."""
    address = line.partition("#")[0].strip()
    try:
        return ipaddress.ip_network(address, strict=False)
    except ValueError:
        raise ValueError(
            f'"{address:.80}" is not an address, or a range such as 192.0.2.0/24'
        ) from None


class AccessLists:
    """Implements `backline_server.limits.gate.Access`. Raises `HostingError` for a faulty list."""

    def __init__(self, data: Path | None, allowed_keys: Path | None) -> None:
        """With no `data` folder, the bans are those that are put in `stored_bans`."""
        self.stored_bans: set[Network] = set()
        self._banned = data and _ListFile(data / BANNED_FILE, network_in, may_be_missing=True)
        self._keys = None
        if allowed_keys:
            self._keys = _ListFile(allowed_keys, fingerprint_in, may_be_missing=False)

    @property
    def banned(self) -> list[Network]:
        return sorted(self._bans(), key=ipaddress.get_mixed_type_key)

    def bans(self, address: str) -> bool:
        return is_among(address, self._bans())

    def allows(self, fingerprint: str | None) -> bool:
        return self._keys is None or fingerprint in self._keys.current()

    def ban(self, network: Network) -> None:
        assert self._banned
        if network not in self._banned.current():
            self._banned.rewrite(add=str(network))

    def unban(self, network: Network) -> None:
        assert self._banned
        if network not in self._banned.current():
            raise HostingError(f"{network} is not among the banned addresses")
        self._banned.rewrite(drop=network)

    def _bans(self) -> set[Network]:
        return self._banned.current() if self._banned else self.stored_bans


class _ListFile(Generic[T]):
    """One entry a line, with `#` comments."""

    def __init__(self, path: Path, parse: Callable[[str], T], *, may_be_missing: bool) -> None:
        self._path = path
        self._parse = parse
        self._may_be_missing = may_be_missing
        self._stamp = self._stamp_now()
        self._entries = {entry for _, entry in self._read(self._refuse) if entry}

    def current(self) -> set[T]:
        if (stamp := self._stamp_now()) != self._stamp:
            self._stamp = stamp
            try:
                # One slip must not undo the rest of an edit, such as the removal of a key.
                self._entries = {entry for _, entry in self._read(log.error) if entry}
            except HostingError as error:
                log.error("%s; the list stays as it was", error)
        return self._entries

    def rewrite(self, *, add: str = "", drop: T | None = None) -> None:
        lines = [line for line, entry in self._read(log.error) if entry is None or entry != drop]
        draft = self._path.with_suffix(".new")
        try:
            text = "".join(f"{line}\n" for line in lines + [add] * bool(add))
            draft.write_text(text, "utf-8", errors="surrogateescape")
            draft.replace(self._path)
        except OSError as error:
            raise HostingError(f"cannot write {self._path}: {error.strerror}") from error

    def _stamp_now(self) -> tuple[int, ...]:
        try:
            status = self._path.stat()
        except OSError:
            return ()
        return status.st_ino, status.st_ctime_ns, status.st_size

    def _read(self, complain: Callable[[str], None]) -> list[tuple[str, T | None]]:
        try:
            # A comment may be in any encoding.
            with self._path.open(encoding="utf-8", errors="surrogateescape") as file:
                written = [line.removesuffix("\n") for line in file]
        except OSError as error:
            if self._may_be_missing and isinstance(error, FileNotFoundError):
                return []
            raise HostingError(f"cannot read {self._path}: {error.strerror}") from error
        lines: list[tuple[str, T | None]] = []
        for number, line in enumerate(written, 1):
            # Files that were joined into one have a byte order mark each.
            words = line.removeprefix("\ufeff").strip()
            try:
                if "\0" in words:
                    raise ValueError(NOT_UTF_8)
                is_entry = words and not words.startswith("#")
                lines.append((line, self._parse(words) if is_entry else None))
            except ValueError as error:
                complain(f"{self._path}:{number}: {error}")
                lines.append((line, None))
        return lines

    @staticmethod
    def _refuse(cause: str) -> None:
        raise HostingError(cause)
