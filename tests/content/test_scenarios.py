import pytest

import backline
from backline_engine.scenarios import run_scenario
from tests.support.shipped import FOLDERS, with_scenarios


def every_scenario():
    for name in FOLDERS:
        try:
            scenarios = with_scenarios(name).program.scenarios
        except backline.ContentError:
            continue  # The test below reports it.
        for scenario in scenarios:
            yield pytest.param(name, scenario, id=f"{name}: {scenario.name}")


@pytest.mark.parametrize("name", FOLDERS)
def test_it_loads_with_its_scenarios(name):
    assert with_scenarios(name).sources[-1].name == name


@pytest.mark.parametrize(("name", "scenario"), list(every_scenario()))
def test_scenario(name, scenario):
    if failure := run_scenario(with_scenarios(name), scenario):
        pytest.fail(str(failure), pytrace=False)
