/* What Python calls. Each of these catches faults, and leaves the reason in R.fault. */
#include "menus.h"

static Move offered_moves[LIMIT_MOVES];

static i32 guarded(Function work, i32 argument) {
    recover();
    return catching(work, argument);
}

static i32 do_begin(i32 unused) { return begin(), unused; }
EXPORT void begin_game(void) { guarded(do_begin, 0); }

static i32 do_list(i32 unused) {
    (void)unused;
    i32 count = list_moves(offered_moves), noted = R.noted;
    R.noted = STEPS_AT;
    for (i32 at = 0; at < count; at++) note_move(offered_moves[at]);
    i32 end = R.noted;
    R.noted = noted;
    return end;
}

/* Writes the moves as steps, and gives where they end. */
EXPORT i32 list_as_steps(void) { return guarded(do_list, 0); }

static i32 do_play(i32 step) {
    tidy();
    play(move_from(AT(i32, step)));
    return 0;
}

EXPORT void play_step(i32 step) { guarded(do_play, step); }

static i32 do_judge(i32 results) {
    i32 players = player_count(), *found = AT(i32, results);
    for (i32 seat = 0; seat < players; seat++) {
        found[seat] = score_of(seat);
        found[players + seat] = worth_of(seat);
    }
    find_sides(found + 2 * players);
    if (is_over()) find_returns(found + 3 * players);
    return results + 4 * players * (is_over() ? 4 : 3);
}

/* Writes the scores, the worths, the sides and, if it is over, the returns. Gives their end. */
EXPORT i32 judge(i32 results) { return guarded(do_judge, results); }

static u64 sample_seed;
static i32 do_sample(i32 seat) { return sample(seat, sample_seed), 0; }

EXPORT void sample_for(i32 seat, u64 seed) {
    sample_seed = seed;
    guarded(do_sample, seat);
}

EXPORT u64 key_of_seat(i32 seat) { return key_for(seat); }
EXPORT u64 effort_so_far(void) { return effort; }

static Dice playout_dice;

static i32 play_out(i32 results) {
    i32 count = 0;
    if (S.pc == HALTED) begin();
    for (; !is_over(); count++) {
        if (count == LIMIT_GAME_MOVES) fault(BEYOND);
        tidy();
        play(random_move(&playout_dice));
    }
    WORD(results) = count;
    find_returns(AT(i32, results) + 1);
    return 0;
}

/* Plays games at random from `start`, and writes for each its moves and then its returns. Gives
   how many it finished: it stops at a fault, or once it has taken `most_steps`. */
EXPORT i32 playouts(i32 start, u64 seed, i32 first, i32 games, i32 results, i32 most_steps) {
    u64 enough = effort + (u64)most_steps;
    i32 game = 0;
    for (; game < games && effort < enough; game++) {
        Dice seeds = {next_number(&(Dice){seed}) + (u64)first + (u64)game};
        load(start);
        CHANCE->state = next_number(&seeds);
        playout_dice.state = next_number(&seeds);
        guarded(play_out, results + 4 * game * (1 + player_count()));
        if (R.fault) break;
    }
    return game;
}
