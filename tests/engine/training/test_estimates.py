"""How bots use a trained file. Those here are written by hand."""

import json
import pickle

import pytest

import backline
from backline import library
from backline_engine.bots import advise
from backline_engine.loading import load_game
from backline_rules import limits
from backline_rules.content.file_names import ESTIMATE_FILE
from backline_rules.content.sources import Source, read_source
from backline_server.uploads.checking import source_in
from tests.support.drafting import write_folder
from tests.support.orchard import FILES, glance, orchard, trained


def without_worth(weights):
    rules = FILES["game.rules"].replace("worth = fruit", "")
    files = {"game.rules": rules, ESTIMATE_FILE: trained(weights, worth="")}
    return load_game([Source("orchard", FILES | files)])


def choice(game, *moves, players=2):
    state = game.new(players, 0)
    for move in moves:
        state.play(move)
    return glance(state)


@pytest.mark.parametrize(
    ("weights", "move"),
    [
        ({"fruit": 1}, "pick"),
        ({"grove has stump": 1}, "plant:stump"),
        ({"grove in crop": 1}, "plant:pear"),
        ({"harvest >= 1": 2, "harvest >= 2": -1}, "plant:fig"),
        ({"tree.planter[fig]": 1}, "plant:fig"),
        ({"tree.planter[any]": 3, "tree.planter[any] in crop": -1}, "plant:stump"),
        # With no tree, this formula divides by 0.
        ({"fruit_a_tree": 1, "grove has fig": 1}, "plant:fig"),
        ({"grove has gone": 9, "grove has fig": 1}, "plant:fig"),
    ],
)
def test_a_bot_seeks_what_has_weight(weights, move):
    game = orchard(trained(weights))

    assert not game.program.warnings
    assert choice(game) == move


def test_easy_uses_training_only_in_a_game_with_no_worth():
    figs = {"grove has fig": 1}
    games = orchard(trained(figs)), without_worth(figs)

    assert [backline.bot("easy", 0).choose(it.new(2, 0)) for it in games] == ["pick", "plant:fig"]


def test_weights_change_as_the_game_goes_on():
    game = orchard(trained({"grove has fig": [1, 1, 0, 0], "grove has pear": [0, 0, 1, 1]}))

    assert choice(game) == "plant:fig"
    assert choice(game, *["pick"] * 12) == "plant:pear"


def test_a_lead_in_value_becomes_a_chance_to_win():
    # Each side is 1.5 from the mean, and x + √(1 + x²) is 2 for x = 0.75. So the odds are 4 to 1/4.
    best, *_ = advise(without_worth({"grove has fig": 3}).new(2, 0), level="easy", seed=0)

    assert (best.move, best.chance) == ("plant:fig", pytest.approx(16 / 17, abs=0.001))


def test_a_mods_new_card_is_valued_by_what_is_printed_on_it():
    game = orchard(trained({"grove in crop": 1}), {"more.toml": "[tree.apple]\ncrop = 3\n"})

    assert choice(game) == "plant:apple"


def test_a_mods_own_file_comes_first_unless_it_is_damaged():
    figs, stumps = trained({"grove has fig": 1}), trained({"grove has stump": 1})

    assert choice(orchard(figs, {ESTIMATE_FILE: stumps})) == "plant:stump"
    assert choice(orchard(figs, {ESTIMATE_FILE: stumps[:-9]})) == "plant:fig"


@pytest.mark.parametrize(
    ("rule", "move"),
    [
        ("change worth by 100 * copies(stump, grove)", "plant:stump"),
        ("replace worth = fruit", "pick"),
        ("replace define worth = 2 * fruit", "pick"),
    ],
)
def test_what_a_mod_does_to_worth_is_heeded(rule, move):
    game = orchard(trained({"grove has fig": 9, "(worth)": 1}), {"more.rules": f"{rule}\n"})

    assert not game.program.warnings
    assert choice(game) == move


def test_at_a_table_of_another_size_bots_go_by_worth():
    assert choice(orchard(trained({"grove has fig": 1})), players=3) == "pick"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (trained({"bees >= 2": 1}), 'trained with "bees", which the game no longer has'),
        (trained({"fruit": 1}, clock="season"), '"season"'),
        (trained({"fruit": 1}, sizes={"fruit": 3}), '"fruit"'),
        (trained({"fruit": 1}, worth=""), "worth has been added"),
        (trained({"fruit": 1}, worth="0123abcd"), "worth has been rewritten"),
        (trained({"fruit": 1}, format=2), "newer release"),
        (trained({"fruit": float("nan")}), "damaged"),
        (trained({"fruit": 10**400}), "damaged"),
        (trained({"fruit": [1, 2]}), "damaged"),
        (trained({"fruit": 1}, spans={"99": [0, 1]}), "damaged"),
        (trained({"fruit": 1}, sharpness=[0] * 4), "damaged"),
        (trained({f"grove has {it}": 1 for it in range(2_001)}), "damaged"),
        ("[" * 100_000, "damaged"),
        ("", "damaged"),
    ],
    ids=lambda it: it[:20],
)
def test_a_stale_or_damaged_file_is_passed_over_with_a_warning(text, cause):
    game = orchard(text)

    (warning,) = game.program.warnings
    assert warning.path.endswith(ESTIMATE_FILE)
    assert cause in warning.message
    assert game.estimate is None


def test_a_file_that_built_on_a_deleted_worth_says_so():
    rules = FILES["game.rules"].replace("worth = fruit", "")
    files = FILES | {"game.rules": rules, ESTIMATE_FILE: trained({"fruit": 1})}

    (warning,) = load_game([Source("orchard", files)]).program.warnings
    assert "worth has been deleted" in warning.message


@pytest.mark.parametrize("data", [b"\xff\xfe", b" " * (limits.FILE_BYTES + 1)], ids=len)
def test_a_folder_loads_whatever_its_file_of_that_name_holds(tmp_path, data):
    write_folder(tmp_path / "orchard", FILES)
    (tmp_path / "orchard" / ESTIMATE_FILE).write_bytes(data)

    with pytest.warns(UserWarning, match=f"{ESTIMATE_FILE}: this file is not read: (?!this file)"):
        assert backline.load(tmp_path / "orchard").estimate is None


def test_no_shipped_games_training_has_gone_stale():
    """If one has, docs/training.md has the command that remakes it."""
    folders = [it for it in library.shipped_games().values() if (it / ESTIMATE_FILE).exists()]

    assert folders
    for game in map(backline.load, folders):
        assert [*game.estimate.spans] == [*game.player_counts]


def test_it_goes_to_other_processes_and_servers_but_not_into_records(tmp_path):
    write_folder(tmp_path / "orchard", FILES | {ESTIMATE_FILE: trained({"grove has fig": 1})})
    source, game = read_source(tmp_path / "orchard"), backline.load(tmp_path / "orchard")

    assert choice(pickle.loads(pickle.dumps(game))) == "plant:fig"
    assert source_in(json.dumps(source.to_json()).encode()) == source
    assert game.new(2, 0).record()["sources"] == [Source("orchard", FILES).to_json()]
