/* Plays a game between two estimates, and records it for `training/practice.py`. */
#include "estimate.h"
#include "search.h"

/* Searches mostly judge where a turn ends. Of the positions within one, 1 in this many is kept. */
#define WITHIN_TURN_ODDS 12

static Dice practice_dice;

static void record_position(Practice *practice) {
    i32 players = player_count(), first = practice->rows++ * players;
    for (i32 seat = 0; seat < players; seat++) {
        record_readings(practice->terms, seat, (first + seat) << CELL_BITS, practice->pairs,
                        practice->room);
    }
    AT(i32, practice->explored)[practice->rows - 1] = practice->has_explored;
    practice->has_explored = false;
}

static void practise_move(Practice *practice) {
    i32 mover = S.you;
    Stint stint = stint_now();
    bool is_explored = below(&practice_dice, 1000) < practice->exploring;
    G.trained = practice->challengers >> mover & 1 ? practice->challenger : practice->holder;
    tidy();
    Move move = is_explored || !practice->work
                    ? random_move(&practice_dice)
                    : choose_move(mover, practice->work, next_number(&practice_dice));
    play(move);
    practice->has_explored |= is_explored;
    if (is_over() || !practice->terms) return;
    if (!goes_on(stint) || !below(&practice_dice, WITHIN_TURN_ODDS)) record_position(practice);
}

static void begin_practice(Practice *practice) {
    i32 sides[MOST_SEATS], numbers[MOST_SEATS], side_count = 0, by_side = practice->challengers;
    begin();
    find_sides(sides);
    practice->challengers = 0;
    for (i32 seat = 0; seat < player_count(); seat++) {
        numbers[seat] = sides[seat] == seat ? side_count++ : numbers[sides[seat]];
        practice->challengers |= (by_side >> numbers[seat] & 1) << seat;
    }
    if (practice->terms) record_position(practice);
}

static i32 go_on_practising(i32 address) {
    Practice *practice = AT(Practice, address);
    u64 enough = effort + (u64)practice->slice;
    if (S.pc == HALTED) begin_practice(practice);
    for (; !is_over(); practice->moves++) {
        if (effort > enough) return false;
        if (practice->moves == LIMIT_GAME_MOVES) fault(BEYOND);
        practise_move(practice);
    }
    i32 players = player_count(), *results = AT(i32, practice->results);
    for (i32 seat = 0; seat < players; seat++) results[seat] = score_of(seat);
    find_sides(results + players);
    find_returns(results + 2 * players);
    return true;
}

/* Gives whether the game is over. If not, and there is no fault, call it again. */
EXPORT i32 practise(i32 address, u64 seed) {
    if (S.pc == HALTED) {
        practice_dice.state = seed;
        CHANCE->state = next_number(&practice_dice);
    }
    recover();
    return catching(go_on_practising, address);
}
