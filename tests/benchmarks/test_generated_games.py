"""The two engines in step, on many more generated games than `make test` has time for."""

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.support.generated import assert_engines_agree


@pytest.mark.filterwarnings("error::backline_engine.wasm.errors.SlowEngineWarning")
@settings(
    max_examples=500, deadline=None, phases=[Phase.generate], suppress_health_check=[*HealthCheck]
)
@given(st.randoms(use_true_random=True))
def test_both_engines_play_the_same_game(random):
    assert_engines_agree(random)
