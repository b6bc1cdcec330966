from backline.library import load_with_scenarios
from backline_engine.scenarios import run_scenario

MOD = """
format = 1
game = "garage-rock"

[location.red]
track = ["practice", "write(love)", "gain 3 fans"]
"""
SCENARIO = """
scenario "A reward that cannot be taken is passed over" for 3 players:
    given:
        clear written
    chance red, 2, blue
    start: broadcast(1)
    expect popularity[red] == 2 and setlist is empty and written == [love]
"""


def test_a_mods_track_may_give_a_reward_that_has_a_requirement(tmp_path):
    (tmp_path / "scenarios").mkdir()
    (tmp_path / "mod.toml").write_text(MOD)
    (tmp_path / "scenarios" / "rewards.rules").write_text(SCENARIO)
    game = load_with_scenarios(tmp_path)

    assert [run_scenario(game, it) for it in game.program.scenarios] == [None]
