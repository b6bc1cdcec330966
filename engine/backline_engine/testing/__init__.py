"""Tests of content: scenarios, snapshots and the conformance suite."""
