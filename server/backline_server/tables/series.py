"""The running score of a series of rematches. Each table's settings hold it as it stood."""

from backline_server.tables.journal import Sit
from backline_server.tables.seating import Seating
from backline_server.tables.table_state import TableState


def wins(current: TableState) -> dict[str, int]:
    """By `key`, with this game if it is finished. Those who sit a game out keep theirs."""
    score = dict(current.setup.settings.wins_before)
    for seat in _winners(current) if current.standings else ():
        if holder := current.seating.seats[seat]:
            winner = key(current.seating, holder)
            score[winner] = score.get(winner, 0) + 1
    return score


def key(seating: Seating, holder: Sit) -> str:
    """The person's id. Bots, and people at one keyboard, are told apart only by their labels."""
    if holder.person and len(seating.seats_of(holder.person)) == 1:
        return holder.person
    return f"label {holder.label}"


def opening_words(current: TableState) -> str:
    score, number = wins(current), current.setup.settings.games_before + 1
    tally = [
        (score.get(key(current.seating, it), 0), it.label) for it in current.seating.seats if it
    ]
    tally.sort(key=lambda it: -it[0])
    return f"Game {number}. Wins so far: {', '.join(f'{label} {n}' for n, label in tally)}"


def _winners(current: TableState) -> list[int]:
    """A draw is nobody's win, and nor is a game that was given up with several sides left."""
    outcome = current.outcome
    first = [it.seat for it in current.standings if it.place == 1]
    sides = {(outcome.teams[seat] if outcome.teams else ()) or seat for seat in first}
    if outcome.is_undecided and len(sides) > 1:
        return []
    return first if outcome.verdict == "victory" or len(first) < len(current.standings) else []
