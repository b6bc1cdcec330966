"""How much content may ask for. A game or mod from anyone must be safe to load and run."""

FORMAT = 1
"""The newest version of the content format that this release reads."""

FILE_BYTES = 500_000
FOLDER_BYTES = 4_000_000
FOLDER_FILES = 500
NESTING = 60
LINE_WORDS = 5_000
"""Words and signs in one line of rules."""
MISTAKES = 50
"""Reported by one load."""
SEATS = 12
STATE_VALUES = 50_000
PRINTED_VALUES = 200_000
"""On all items together."""

GROWING_REACH = 21
"""Cells from the centre of a growing grid to its edge, which keeps it within LIST_LENGTH."""
MAP_REACH = 200
"""The furthest column or row of a map."""
NO_WAY = 1_000_000
"""The distance to a place that cannot be reached."""

NUMBER = 1_000_000_000
LIST_LENGTH = 2_000
NESTED_ENTRIES = 20_000
"""In a list of lists, all together."""
TEXT_LENGTH = 2_000
FILLED_TEXT_LENGTH = 4_000
"""Of a text once its blanks are filled in."""
CALL_DEPTH = 100
STEPS = 300_000
"""For one move, and again for working out the moves of one decision."""
CHECK_STEPS = 600_000
"""For all of a game's `check` lines together."""
MOVES = 5_000
"""On offer at one decision."""
GATHERS = 100
"""`as each of` blocks, each of which is analysed with all that it runs."""

GAME_MOVES = 10_000
"""Of one game: at a table, in the lab and in the conformance suite alike."""
FORCED_MOVES = 1_000
"""In a row, at a table."""
LOG_LINES = 10_000
LOG_BYTES = 16_000_000
"""Past either, a log lets go of its older half."""
POSITION_ENTRIES = 500_000
"""In all the lists of a table's position together."""
TABLE_STEPS = 50_000
"""Moves, rolls and shuffles in a table's journal."""
TABLE_CHARACTERS = 2_000_000
"""In the ids of all those moves and outcomes."""
FRAME_STEPS = 400_000
"""For drawing the whole board once, or everything that is looked at together."""
GLIMPSE_STEPS = 100_000
"""For drawing one moment, or the words of one preview."""
