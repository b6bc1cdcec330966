"""The random codes that players type: for tables, guests' tickets and linking keys."""

import secrets

# No vowels, so that a code spells nothing, and no digit that looks like one of the letters.
_LETTERS, _DIGITS = "BCDFGHJKLMNPQRSTVWXZ", "34679"


def new_table_code(length: int) -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(length))


def new_secret(length: int) -> str:
    return "".join(secrets.choice(_LETTERS + _DIGITS) for _ in range(length))
