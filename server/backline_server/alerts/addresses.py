"""What a player may give as an address. It is narrow, so that it can be nothing but an address."""

import hashlib
import re

from backline_engine.protocol import Refused
from backline_engine.protocol.alerts import ADDRESS_LIMIT, Address, Channel
from backline_server.user_text import typed

# With no % or !, a relay finds no route in it; with no ?, a header's parser finds no encoded word.
_EMAIL = re.compile(
    r"(?=[^@]{1,64}@)\w[\w+'=&-]*(\.[\w+'=&-]+)*@([a-z0-9][a-z0-9-]{0,62}\.)+[a-z][a-z0-9-]{1,62}",
    re.ASCII | re.IGNORECASE,
)
# ntfy's own rule.
_TOPIC = re.compile(r"[\w-]{1,64}", re.ASCII)


def is_email(text: str) -> bool:
    return len(text) <= ADDRESS_LIMIT and bool(_EMAIL.fullmatch(text))


def typed_address(channel: Channel, text: str) -> Address:
    text = typed(text, "topic or address", ADDRESS_LIMIT)
    if channel == "ntfy":
        if not _TOPIC.fullmatch(text):
            raise Refused("Give the topic alone, with no URL: up to 64 of a-z, A-Z, 0-9, - and _.")
        return Address(channel, text)
    if not text.isascii():
        raise Refused("An address with accents or other scripts cannot be used here.")
    if not is_email(text):
        raise Refused("Give one address and nothing else, such as ann@example.org.")
    name, _, domain = text.partition("@")
    return Address(channel, f"{name}@{domain.lower()}")


def mailbox_of(address: Address) -> str:
    """The same for the spellings that providers deliver to one reader, for counting codes. It is
    a digest, as the count outlasts an address that is removed."""
    name, _, domain = address.text.lower().partition("@")
    plain = f"{name.partition('+')[0].replace('.', '')}@{domain}"
    return hashlib.sha256(plain.encode()).hexdigest()
