"""Scenarios: tests written as content, which also serve as lessons and as places to start."""

from backline_engine.scenarios.lessons import Beat, guide_scenarios, lesson
from backline_engine.scenarios.runner import run_scenario
from backline_engine.scenarios.saving import save_scenario, scenario_text

__all__ = [
    "Beat",
    "guide_scenarios",
    "lesson",
    "run_scenario",
    "save_scenario",
    "scenario_text",
]
