"""A designer's tools: starting points, tests, snapshots and the conformance suite."""
