"""The ways in which the sandbox can fail where the rules have not."""


class TooLarge(Exception):
    """The rules or the position do not fit the sandbox, so the closures must run them."""


class Trapped(Exception):
    """The sandbox stopped its code: at the deadline, or for a fault of the kernel's own."""
