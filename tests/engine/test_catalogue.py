import asyncio
import shutil

import pytest

from backline_engine.catalogue import Catalogue, NotOffered
from backline_engine.scenarios import lesson
from tests.support.dicey import FILES, write


def mod(folder, price, game="dicey"):
    manifest = f'format = 1\ngame = "{game}"\nname = "Dear {folder.name}"\n'
    return write(folder, {"mod.toml": manifest, "cards.toml": f"[card.bee]\nprice = {price}\n"})


def price_of_bee(game):
    card = game.program.kinds["card"]
    return card.fields["price"].values[card.ids.index("bee")]


@pytest.fixture
def root(tmp_path):
    write(tmp_path / "my things" / "dicey", FILES)
    mod(tmp_path / "my things" / "mods" / "five", 5)
    mod(tmp_path / "my things" / "mods" / "six", 6)
    return tmp_path / "my things"


def test_a_folder_offers_its_games_and_their_mods(root):
    catalogue = Catalogue([root])

    assert [game.id for game in catalogue.games] == ["dicey"]
    assert [it.name for it in catalogue.mods("dicey")] == ["Dear five", "Dear six"]
    assert catalogue.problems == {}
    assert catalogue.refresh() == []


def test_mods_stack_in_the_order_asked_for(root):
    catalogue = Catalogue([root])

    assert price_of_bee(catalogue.game("dicey")) == 2
    assert price_of_bee(catalogue.game("Dicey", ["five", "six"])) == 6
    assert price_of_bee(catalogue.game("dicey", ["six", "DEAR FIVE"])) == 5


def test_an_unknown_name_is_answered_with_those_on_offer(root):
    with pytest.raises(NotOffered, match=r'No mod is called "ten"\. .* are: five and six'):
        Catalogue([root]).game("dicey", ["t\x1ben"])
    with pytest.raises(NotOffered, match="The games here are: dicey"):
        Catalogue([root]).game("chess")


def test_the_next_table_gets_the_saved_file_and_an_earlier_one_keeps_its_own(root):
    catalogue = Catalogue([root])
    earlier = catalogue.game("dicey", ["five"])

    mod(root / "mods" / "five", 7)

    assert list(map(str, catalogue.refresh())) == ["five is loaded"]
    assert price_of_bee(catalogue.game("dicey", ["five"])) == 7
    assert price_of_bee(earlier) == 5


@pytest.mark.parametrize(
    ("folder", "mods", "price"), [("mods/five", ["five"], 5), ("dicey", [], 2)]
)
def test_a_broken_edit_keeps_the_last_good_version_and_is_reported_once(root, folder, mods, price):
    catalogue, path = Catalogue([root]), root / folder / "cards.toml"
    good = path.read_text()

    path.write_text(good.replace("price", "prize"))

    (change,) = catalogue.refresh()
    assert "last good version" in str(change)
    assert 'did you mean "price"' in str(change)
    assert price_of_bee(catalogue.game("dicey", mods)) == price
    assert catalogue.refresh() == []

    path.write_text(good)

    assert [it.error for it in catalogue.refresh()] == [None]
    assert catalogue.problems == {}


@pytest.mark.parametrize(("price", "game"), [("= 5", "dicey"), (5, "dicy")])
def test_a_mod_that_never_loaded_stops_nothing_else(root, price, game):
    broken = mod(root / "mods" / "five", price, game)

    catalogue = Catalogue([root])

    assert list(catalogue.problems) == [broken]
    assert price_of_bee(catalogue.game("dicey", ["six"])) == 6


def test_an_edit_to_a_game_withdraws_the_mods_that_no_longer_fit(root):
    catalogue = Catalogue([root])

    write(root / "dicey", {"cards.toml": FILES["cards.toml"].replace("bee", "wasp")})

    assert "five cannot be loaded, so it is not offered" in "".join(map(str, catalogue.refresh()))
    assert catalogue.mods("dicey") == ()


def test_folders_come_and_go(root):
    catalogue = Catalogue([root])

    shutil.move(root / "mods" / "five", root / "mods" / "ten")

    assert list(map(str, catalogue.refresh())) == ["five is no longer offered", "ten is loaded"]


def test_a_later_folder_replaces_a_namesake_but_one_folder_may_not_hold_two(root, tmp_path):
    other = write(tmp_path / "other" / "dicey", FILES | {"help.md": "The other one"})

    assert [game.help for game in Catalogue([root, other]).games] == ["The other one"]
    assert 'two games are called "dicey"' in str(Catalogue([tmp_path]).problems[other])


def test_an_empty_or_missing_folder_is_a_problem(tmp_path):
    empty, missing = Catalogue([tmp_path, tmp_path / "gone"]).problems.values()

    assert "no game in" in str(empty)
    assert "no folder" in str(missing)


def test_a_guide_is_loaded_when_asked_for(root):
    catalogue = Catalogue([root])
    assert catalogue.guide("dicey") is None

    guide = 'scenario "Guide" for 2 players:\n    teach "Hello"\n    play "throw"\n'
    write(root / "dicey", {"scenarios/guide.rules": guide})

    assert catalogue.has_guide("dicey")
    assert [beat.move for beat in lesson(catalogue.guide("dicey"))] == ["throw", None]


def test_watching_picks_up_each_save(root):
    async def save_twice():
        catalogue, changes = Catalogue([root]), asyncio.Queue()
        watching = asyncio.create_task(catalogue.watch(changes.put_nowait))
        for price in (7, 8):
            mod(root / "mods" / "five", price)
            while price_of_bee(catalogue.game("dicey", ["five"])) != price:
                await asyncio.wait_for(changes.get(), 30)
        watching.cancel()
        return price_of_bee(catalogue.game("dicey", ["five"]))

    assert asyncio.run(save_twice()) == 8


def test_watching_outlives_a_folder_that_goes_while_it_is_read(root, monkeypatch):
    catalogue = Catalogue([root])
    refresh, failures = catalogue.refresh, [FileNotFoundError()]

    def flaky_refresh():
        if failures:
            raise failures.pop()
        return refresh()

    async def first_change():
        changes = asyncio.Queue()
        watching = asyncio.create_task(catalogue.watch(changes.put_nowait))
        change = await asyncio.wait_for(changes.get(), 30)
        watching.cancel()
        return change

    monkeypatch.setattr(catalogue, "refresh", flaky_refresh)
    shutil.rmtree(root / "mods" / "five")

    assert str(asyncio.run(first_change())) == "five is no longer offered"
