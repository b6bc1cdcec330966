"""The numbers and records that Python, the kernel and compiled rules share.

`make kernel` turns this file into a C header: each capitalised number becomes a constant, and each
record a struct of 32-bit words. A field that is a list or a record holds its address, and one that
is a function holds its place in the table of functions. Either is 0 if there is none.
"""

from typing import Final, NamedTuple

from backline_rules import limits

# The memory. Below GAME_AT lie the kernel's stack and its own data.
GAME_AT: Final = 4 << 20
RUN_AT: Final = GAME_AT + 512
EMPTY: Final = GAME_AT + 1020
"""The list with no entries. A list is its length, and then its entries."""
STATE_AT: Final = GAME_AT + 1024
"""The position in play: a State, then the slots, then the frames. Constants come after."""
STEPS_AT: Final = 16 << 20
"""Where the moves and the chance of a game are noted, or dictated."""
SCRATCH_AT: Final = 24 << 20
SCRATCH_BYTES: Final = 16 << 20
"""New lists are made in one of two such spaces. Now and then the live ones move to the other."""
KEPT_AT: Final = SCRATCH_AT + 2 * SCRATCH_BYTES
"""Boards, saved positions and a search's tree."""
MEMORY_BYTES: Final = 120 << 20
FIRST_FUNCTION: Final = 256
"""In the table of functions, after the kernel's own."""

# A value is one word. An item is its index, and a text is a list: see `kernel/text.c`.
NOTHING: Final = -(1 << 31)
HIDDEN: Final = 1 << 30
"""A card of a secret zone is this, plus its place in the State's list of Cards."""
VEIL: Final = (1 << 31) - 1
"""Stands, in look-ahead, for a card that the rules hold but the player has not seen."""
TO_ALL: Final = 1 << 30
"""In a mask of seats: everyone, spectators too."""
COLOR_CODES: Final = 64

# Why work was cut short.
BROKEN: Final = 1
"""The rules did something impossible. The closures must agree, and they word the message."""
BEYOND: Final = 2
"""They came near a limit, or did something that only the closures can settle."""
UNFORESEEABLE: Final = 3
MISFIT: Final = 4
"""Chance was dictated an outcome that it could not have."""

WIN: Final = 27_720
"""A whole win, which any number of seats can share exactly."""

SEEN_BY_OWNER: Final = 1
SEEN_BY_OTHERS: Final = 2
SEEN_BY_TEAM: Final = 3
SEEN_BY_NOBODY: Final = 4

TAKE_THESE: Final = 0
TAKE_ALL: Final = 1
TAKE_TOP: Final = 2
TAKE_ENTRY: Final = 3

STORED_IN_PUBLIC: Final = 0
STORED_AS_COPY: Final = 1
STORED_AS_GUESS: Final = 2

VICTORY: Final = 1
DEFEAT: Final = 2

CHANCE_STEP: Final = -1
"""A step is this or the number of a Line, then a count, and then that many values."""

KEY_PART: Final = 1 << 28
"""A solved situation's key is written as two numbers below this. Larger would pass for cards."""

STEPS_A_MICROSECOND: Final = 350
"""Turns a bot's work into steps."""
LEAST_WORK_TO_INFER: Final = 1_000
"""A bot with less, in nominal microseconds, draws nothing from the past and solves nothing."""

MOST_SEATS: Final = 2 * limits.SEATS
"""Scripted ones included."""


class State(NamedTuple):
    you: int
    pc: int
    turn: int
    turn_seat: int
    exposed: int
    frame: int
    """The address of the newest."""
    cards: int
    pools: int
    """How many have been numbered."""
    has_shown: int
    answers: int
    """For each player a list: see `kernel/gathering.c`. 0 unless several decide at once."""
    verdict: int
    whose_verdict: int
    reason: int
    seat_names: int
    chance_low: int
    chance_high: int


class Frame(NamedTuple):
    return_to: int
    may_fail_after: int
    saved: int
    """The address of the callee's first local, and then their values, if it was running already."""


class Card(NamedTuple):
    value: int
    known: int
    """A mask of seats, as is `shown`."""
    shown: int
    pool: int
    guess: int
    """A list: the words of a Guess, and then what the card could have been."""
    is_buried: int


class Guess(NamedTuple):
    group: int
    """The same for cards that were guessed together."""
    repeats: int
    knowers: int


class Run(NamedTuple):
    """Registers that are no part of a position."""

    fuel: int
    fuel_limit: int
    top: int
    limit: int
    space: int
    """The start of the scratch space that is in use."""
    tidy_at: int
    kept_top: int
    kept_limit: int
    mover: int
    is_looking_ahead: int
    has_peeked: int
    gather: int
    """While one seat's answer is run on its own, the Gather."""
    fault: int
    own_cards: int
    """The list of Cards, if no saved position shares it."""
    card_room: int
    noted: int
    """Where the next step is to be noted, if steps are."""
    dictated: int
    """The next outcome of chance, if outcomes are dictated."""
    is_traced: int
    game_start: int
    """A kept table before its set-up, if the steps noted are all that have been played from it."""
    is_watched: int
    """Whether what the seats observe is being noted: see `kernel/watching.h`."""


class Game(NamedTuple):
    slots: int
    """An array with a Slot for each."""
    list_slots: int
    secrets: int
    """The Variables that are secret, whose slots come after all that are not."""
    first_secret: int
    first_local: int
    frames: int
    players_at: int
    points: int
    """An array with a Point for each instruction."""
    lines: int
    start: int
    code_length: int
    reached: int
    """A byte for each instruction that ran, then for each that refused, then for each `change`."""
    reached_bytes: int
    ranking: int
    worth: int
    team: int
    team_depth: int
    is_cooperative: int
    has_secrets: int
    has_secret_values: int
    has_secretive_names: int
    hides_who_knows: int
    leaves_evidence: int
    is_watchable: int
    color_names: int
    boards: int
    """An array with the address of each Geometry, which depends on a table's options."""
    trained: int
    raise_fault: int
    catch_faults: int


class Slot(NamedTuple):
    depth: int
    """How deep its lists go: 0 for a single value."""
    is_secretive: int
    derived: int
    """The Private by which it is hidden at a decision."""
    piece: int


class Variable(NamedTuple):
    first: int
    end: int
    owner_bytes: int
    seen_by: int
    """0 for everyone."""
    is_zone: int
    is_group: int
    capacity: int
    is_top_face_up: int
    initial: int
    holds_players: int
    candidates: int
    """What a secret value could be."""


class Point(NamedTuple):
    """What is known of an instruction that play can stop at or go on from."""

    play: int
    probe: int
    needed: int
    """The addresses of the locals that its routine will read again."""
    first_line: int
    lines: int
    gather: int


class Routine(NamedTuple):
    entry: int
    first_local: int
    saved_locals: int
    cost: int
    play: int
    probe: int


class Line(NamedTuple):
    """One line of a menu. The value of a move is a list if it binds several names or cards."""

    choice: int
    target: int
    risk: int
    is_last_resort: int
    is_automatic: int
    bindings: int
    """Their addresses."""
    is_listed: int
    binds_plainly: int
    """Whether look-ahead can do without `bind`, as any copy of a card will do there."""
    options: int
    """Gives the values on offer or, with `amounts`, the cards to pick among."""
    amounts: int
    allows: int
    bind: int
    take: int


class Gather(NamedTuple):
    players_at: int
    block: int
    idle: int
    leads_to_choice: int
    """An array with a truth for each instruction, or 0 if none does."""
    forks_in_secret: int


class Private(NamedTuple):
    inputs: int
    is_movers_only: int
    is_copied: int
    holds_players: int
    candidates: int


class Transfer(NamedTuple):
    how: int
    source: int
    target: int
    is_on_top: int
    is_named: int
    is_private_pick: int
    hidden_by: int
    """A Private."""


class Piece(NamedTuple):
    marks: int
    """For each copy a number, the same for those that the rules cannot tell apart."""
    own: int
    keyed: int
    holders: int
    """The last three are lists of Variables."""
    is_hideable: int
    counts_buried: int


class Geometry(NamedTuple):
    places: int
    exits: int
    """For each place, a list of the words of its Exits."""
    near: int
    columns: int
    rows: int
    """These count from 0 at the corner of `cells`."""
    cells: int
    width: int
    height: int
    line_directions: int
    links: int


class Exit(NamedTuple):
    to: int
    length: int
    link_kind: int
    item: int
    link: int


class Way(NamedTuple):
    """Where a search of a board may go."""

    board: int
    """Where the address of its Geometry is kept."""
    rule: int
    is_price: int
    cost: int
    link_kind: int
    """0 if the way is told by places."""
    items: int
    """How many its kind has."""
    compared: int
    """In place of a rule that only compares a variable of each place with a value: its address."""
    must_differ: int


def offset(record: type[tuple[int, ...]], field: str) -> int:
    fields: tuple[str, ...] = record._fields  # type: ignore[attr-defined]
    return 4 * fields.index(field)


def size(record: type[tuple[int, ...]]) -> int:
    return 4 * len(record._fields)  # type: ignore[attr-defined]


def in_state(field: str) -> int:
    return STATE_AT + offset(State, field)


def in_run(field: str) -> int:
    return RUN_AT + offset(Run, field)


SLOTS_AT: Final = STATE_AT + size(State)
