"""The ways in which the sandbox can fail where the rules have not."""

import warnings
from typing import Any

_PYTHONS_WORDING = warnings.formatwarning


class TooLarge(Exception):
    """The rules or the position do not fit the sandbox, so the closures must run them."""


class Trapped(Exception):
    """The sandbox stopped its code: at the deadline, or for a fault of the kernel's own."""


class SlowEngineWarning(UserWarning):
    """Results are right, but come from the closures."""


def word_warnings_plainly() -> None:
    """For a process of our own. Python's form quotes a line of our source, which helps nobody."""

    def worded(message: Warning | str, category: type[Warning], *where: Any) -> str:
        if category is SlowEngineWarning:
            return f"warning: {message}\n"
        return _PYTHONS_WORDING(message, category, *where)

    warnings.formatwarning = worded  # type: ignore[assignment]
