"""Scenarios: tests written as content, which also serve as lessons and as places to start."""

from backline_engine.testing.scenarios.lessons import Beat, guide_scenario, lesson
from backline_engine.testing.scenarios.openings import opening_with
from backline_engine.testing.scenarios.runner import run_scenario
from backline_engine.testing.scenarios.saving import save_scenario, scenario_text

__all__ = [
    "Beat",
    "guide_scenario",
    "lesson",
    "opening_with",
    "run_scenario",
    "save_scenario",
    "scenario_text",
]
