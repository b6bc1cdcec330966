"""What must be true of every game, checked on random games of it."""

from backline_engine.testing.conformance.suite import Failure, Suite

__all__ = ["Failure", "Suite"]
