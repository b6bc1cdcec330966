"""A long game of dice and hidden cards that numbers its log, and a way to kill it in mid-play."""

import random
import re
import signal
import time

from tests.support.dicey import write
from tests.support.openssh import wait_until

ASKED = r"(?m)^Choose 1.*, or type help:$"

GAME = {
    "game.toml": 'format = 1\nname = "Marathon"\nplayers = [2, 3]\n\n[option.broken]\n',
    "cards.toml": "".join(f"[card.secret_{letter}]\nworth = 1\n" for letter in "abcdefghijkl"),
    "game.rules": """
kind card:
    worth: number

each player has:
    points: number
    hand: group of card, seen by owner

the table has:
    deck: pile of card, seen by nobody
    moves: number

to play:
    for each player in players * 400:
        turn of player:
            choose one:
                throw "Throw":
                    roll die from 1..100
                    gain die points
                    say "#{moves} {you} throws {die}"
                draw "Draw":
                    clear your hand
                    clear deck
                    add every card to deck
                    shuffle deck
                    deal 2 from deck to your hand
                    say "#{moves} {you} draws"
                    tell you "#{moves} You hold {your hand}"
            gain 1 moves
            while broken:
                gain 0 points

rank players by points
""",
}
MOD = {
    "mod.toml": 'format = 1\nname = "Golden"\ngame = "marathon"\n',
    "cards.toml": "".join(f'[card.secret_{it}]\nname = "Gold {it}"\n' for it in "abcdefghijkl"),
}


def write_content(folder):
    write(folder / "marathon", GAME)
    write(folder / "golden", MOD)
    return folder


def logged(text):
    """The game's own lines, of those that arrived whole."""
    return re.findall(r"(?m)^(#\d+ .*)\n", text)


def play_a_move(typist, choice=1):
    typist.wait_for(ASKED)
    typist.type(choice)
    return typist.wait_for(r"#\d+ .*\n")[0]


def kill_in_mid_play(server, times, seed):
    """Kills and restarts the server, checking what it kept. Returns how many moves were seen."""
    chance, names, moves_seen = random.Random(seed), ("ann", "bob"), 0
    for round_number in range(times):
        if round_number % 10 == 0:
            table = ["marathon", "--players", "3", "--bots", "1", "--level", "random"]
            code = re.search(r"Table (\w+)", server.run("ann", "new", *table).stdout)[1]
            server.run("bob", "join", code)
            known = {name: [] for name in names}
        players = {name: server.talk(name, "join", code) for name in names}
        for name, typist in players.items():
            known[name] = whole_log(typist)
            typist.type("moves")
        _play_for_a_while(players.values(), chance.randrange(5, 30), chance)
        server.stop(signal.SIGKILL)
        for typist in players.values():
            typist.exit_status()
        seen = {name: {*known[name], *logged(typist.text)} for name, typist in players.items()}
        server.close_clients()

        server.start()

        for name in names:
            kept = whole_log(server.talk(name, "join", code))
            assert kept[: len(known[name])] == known[name]
            assert seen[name] <= set(kept), f"{name} saw {seen[name] - set(kept)}, now lost"
            numbers = [int(line[1:].split()[0]) for line in kept if "You hold" not in line]
            assert numbers == list(range(len(numbers)))
        moves_seen += sum("You hold" not in line for line in seen["ann"] - set(known["ann"]))
        server.close_clients()
    return moves_seen


def whole_log(typist):
    typist.wait_for("Seat 3")
    typist.type("help\nlog 99999\nhelp")
    # The three lines came together, but a bot's move can still be told between their replies.
    between = typist.wait_for(r"(?s)quit: disconnect.*?\n(.*)Type a move's number")[1]
    return sorted(set(logged(between)), key=lambda line: (int(line[1:].split()[0]), "hold" in line))


def _play_for_a_while(players, moves, chance):
    """Returns at a random moment after the last move was sent: before, in or after its commit."""
    for _ in range(moves):
        mover = wait_until(
            lambda: next((each for each in players if each.has_heard(ASKED)), None),
            players,
            "a turn",
        )
        mover.type(chance.choice("12"))
    time.sleep(chance.uniform(0, 0.006))
