"""`backline.pettingzoo`: masks, rewards, seeds and rendering."""

import pickle

import pytest

import backline

pytest.importorskip("pettingzoo", reason="run: make test-openspiel")

WIN = [0, 3, 1, 4, 2]


def played(env, actions, seed=0):
    env.reset(seed=seed)
    for action in actions:
        env.step(action)
    return env


def last_words(env):
    found = {}
    for agent in env.agent_iter():
        found[agent] = env.last()[1:4]
        env.step(None)
    return found


def test_only_the_agent_to_act_has_a_mask():
    env = played(backline.pettingzoo("tic-tac-toe"), [4])

    assert (env.agent_selection, env.action_to_string(0)) == ("player_1", "top_left")
    assert env.observe("player_1")["action_mask"].tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 1]
    assert not env.observe("player_0")["action_mask"].any()


def test_each_agent_is_given_its_reward_at_the_end():
    env = played(backline.pettingzoo("tic-tac-toe"), WIN)

    assert last_words(env) == {"player_0": (1, True, False), "player_1": (-1, True, False)}
    assert backline.replay(env.record()).winners == [0]


def test_a_game_that_is_cut_short_is_truncated():
    env = played(backline.pettingzoo("tic-tac-toe", max_game_length=2), WIN[:2])

    assert last_words(env) == {"player_0": (0, False, True), "player_1": (0, False, True)}


@pytest.mark.parametrize("action", [4, 9, -1, None, "top", 0.0])
def test_an_action_that_is_not_on_offer_changes_nothing(action):
    env = played(backline.pettingzoo("tic-tac-toe"), [4])

    with pytest.raises(backline.IllegalMove):
        env.step(action)

    assert (env.agent_selection, env.record()["steps"]) == ("player_1", ["centre"])


def test_a_seed_fixes_every_game_that_follows_and_each_deal_is_as_likely():
    def deals(seed):
        env, found = played(backline.pettingzoo("kuhn-poker"), [], seed), []
        for _ in range(600):
            found.append(tuple(env.record()["steps"][0]["chance"]))
            env.reset()
        return found

    found = deals(1)

    assert found == deals(1) != deals(2)
    assert [found.count(it) for it in set(found)] == pytest.approx([100] * 6, abs=35)


def test_a_pickled_environment_meets_the_same_chance():
    env = played(backline.pettingzoo("pig"), [0, 0])
    twin = pickle.loads(pickle.dumps(env))

    for it in (env, twin) * 10:
        it.step(0)

    assert twin.record() == env.record()


def test_it_renders_what_a_spectator_sees(capsys):
    env = played(backline.pettingzoo("kuhn-poker", render_mode="ansi"), [])
    played(backline.pettingzoo("kuhn-poker", render_mode="human"), [])
    card = env.record()["steps"][0]["chance"][0]

    assert "seat0.hand [1 unseen]" in env.render()
    assert capsys.readouterr().out.strip() == env.render()
    assert f'seat0.hand ["{card}"]' in env.observation_string("player_0")
    assert card not in env.information_state_string("player_1")
    assert env.observation_parts(env.last()[0]["observation"])["seats.stake"].tolist() == [1, 1]
    with pytest.raises(ValueError, match='"ansi", "human" or None'):
        backline.pettingzoo("pig", render_mode="rgb_array")
