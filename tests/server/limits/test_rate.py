from backline_server.bus import Bus
from backline_server.limits.rate import ActionLimits, RateLimit


def test_a_limit_refills_at_its_rate_up_to_its_burst(clock):
    limit = RateLimit(per_second=10, burst=20, clock=clock)

    assert limit.spend(20) == 0
    assert limit.spend(5) == 0.5
    clock.advance(1000)
    assert limit.spend(30) == 1


def test_however_deep_its_debt_a_client_is_heard_again_soon():
    assert RateLimit(per_second=1, burst=1, longest_wait=5).spend(1000) == 5


def test_each_key_has_a_burst_of_actions_and_is_forgotten_once_it_has_recovered(clock):
    limits = ActionLimits("jumps", per_minute=2, burst=2, clock=clock, bus=Bus())

    assert [limits[key].spend(1) for key in "aab"] == [0, 30, 0]
    clock.advance(30)
    limits.forget_full()
    assert list(limits) == ["a"]
