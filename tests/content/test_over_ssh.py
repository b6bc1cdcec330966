"""Rock & Roll and Label Legends, played to the end with the real server and OpenSSH client."""

import pytest

from tests.support.openssh import Server, play_to_the_end

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as server:
        yield server


@pytest.mark.parametrize(
    ("game", "option", "fewest_moves"),
    [
        # No turn wins 80 of the crowd's 320 fans.
        ("rock-and-roll", "record_labels", 4),
        # A deck of 85 refills five hands at least twice, and everyone offers cards each round.
        ("label-legends", "conductor", 15),
    ],
)
def test_two_people_and_three_bots_reach_the_final_standings(server, game, option, fewest_moves):
    host = f"ann-{option[:3]}"
    table = ["--players", "5", "--bots", "3", "--level", "random", "--option", f"{option}=true"]
    ann = server.connect(host, "new", game, *table)
    bob = server.connect(f"bob-{option[:3]}", "join", ann.table_code(), size=(80, 24))

    play_to_the_end([ann, bob])

    (listed,) = server.tables(host)
    assert (listed["game"], listed["status"]) == (game, "finished")
    assert listed["moves"] >= fewest_moves
