"""How a send fails."""


class SendFailed(Exception):
    """Its words are ours alone: a server's reply may repeat a password or an address."""


class AddressRefused(SendFailed):
    """The server works, but will never take this address."""


class NoAnswer(SendFailed):
    """The message may have arrived all the same."""
