"""Small bluffing games, and how much a best response takes from a way of playing one."""

from collections import defaultdict

from backline_engine.bots import mixing
from backline_engine.bots.levels import WORK
from backline_engine.bots.question import Question
from tests.support.drafting import game_of

_CLAIMS = """
each player has:
    die: number, seen by owner
    chips: number
the table has:
    claim: number
to play:
    repeat {hands} times:
        clear claim
        for each player in players:
            roll face from 1..4
            set player.die to face
        bidding
to bidding:
    while true:
        for each player in players:
            turn of player:
                choose one:
                    raise "Claim {{total}}" for each total in max(4, claim + 1)..8:
                        set claim to total
                    doubt "Doubt it" if claim > 0:
                        reveal(p.die for each p in players)
                        let stake = claim - 3
                        pay_out(stake if sum(p.die for each p in players) < claim else -stake)
                        stop
to pay_out(won: number):
    gain won chips
    lose won next(you).chips
rank players by chips
"""


def claims(hands=1):
    """Each sees one die of two. They claim ever higher totals, for ever higher stakes."""
    return game_of(_CLAIMS.format(hands=hands))


def solved_odds(state, level="hard"):
    """The chance of each move, by the solution that a bot would play."""
    question = Question([state.for_bot(state.to_act, 0)], WORK[level], 0)
    odds = mixing.odds_of_moves(question, state.game.backend.sandbox())
    return odds and {move: it / sum(odds.values()) for move, it in odds.items()}


def exploitability(deals, odds_of, is_done=lambda state: state.over):
    """The mean of what each of two seats can win by a best response. `deals` are equally likely,
    all moves are public, and a seat knows its first view."""

    def best(seat, states):
        first = states[0][0]
        if is_done(first):
            return sum(weight * state.scores[seat] for state, weight in states)
        is_own = first.to_act == seat
        odds = [None if is_own else odds_of(state) for state, _ in states]
        values = []
        for move in first.moves():
            following = [
                (_after(state, move), weight * (1 if is_own else own.get(move, 0)))
                for (state, weight), own in zip(states, odds, strict=True)
            ]
            values.append(best(seat, following))
        return max(values) if is_own else sum(values)

    total = 0
    for seat in (0, 1):
        alike = defaultdict(list)
        for deal in deals:
            alike[repr(deal.view(seat))].append((deal, 1 / len(deals)))
        total += sum(best(seat, states) for states in alike.values())
    return total / 2


def _after(state, move):
    state = state.clone()
    state.play(move)
    return state
