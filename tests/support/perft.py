"""Chess from any position, and the published counts of the ways to play on from some."""

import backline

PIECES = {"p": "pawn", "n": "knight", "b": "bishop", "r": "rook", "q": "queen", "k": "king"}
CORNERS = {"K": "h1", "Q": "a1", "k": "h8", "q": "a8"}

# The usual six, with White to move: the board and the castling rights in Forsyth's notation, and
# the number of sequences of one move, two and so on. From chessprogramming.org/Perft_Results.
PERFT = {
    "start": ("rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR KQkq", [20, 400, 8_902, 197_281]),
    "kiwipete": (
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R KQkq",
        [48, 2_039, 97_862],
    ),
    "position 3": ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 -", [14, 191, 2_812]),
    "position 4": ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 kq", [6, 264, 9_467]),
    "position 5": ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R KQ", [44, 1_486, 62_379]),
    "position 6": (
        "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 -",
        [46, 2_079, 89_890],
    ),
}


def seat_of(letter):
    return "players[1]" if letter.isupper() else "players[2]"


def chess_from(position, folder):
    """The game with a mod, written into `folder`, that sets the position up."""
    if position == PERFT["start"][0]:
        return backline.load("chess")
    board, rights = position.split()
    lines = ["replace to set_up:"]
    for row, rank in zip(range(8, 0, -1), board.split("/"), strict=True):
        letters = "".join(" " * int(it) if it.isdigit() else it for it in rank)
        lines += [
            f"as {seat_of(letter)}: put({PIECES[letter.lower()]}, {column}{row})"
            for column, letter in zip("abcdefgh", letters, strict=True)
            if letter != " "
        ]
    lines += [f"add {CORNERS[it]} to {seat_of(it)}.castling_rooks" for it in rights.strip("-")]
    (folder / "mod.toml").write_text('format = 1\ngame = "chess"\n')
    (folder / "position.rules").write_text("\n    ".join(lines) + "\n")
    return backline.load("chess", [folder])


def after(state, move):
    later = state.clone()
    later.play(move)
    return later


def sequences(state, length):
    if length == 1:
        return len(state.moves())
    return sum(sequences(after(state, move), length - 1) for move in state.moves())
