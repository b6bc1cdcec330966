/* Plays a game to its end between quick bots, for `bots/anchoring.py`. */
#include "search.h"

static struct {
    i32 seat, work;
    u64 deadline;
    Dice dice;
} playing_on;

static i32 play_to_end(i32 unused) {
    i32 returns[MOST_SEATS];
    sample(playing_on.seat, next_number(&playing_on.dice));
    while (!is_over() && effort < playing_on.deadline) {
        tidy();
        play(choose_move(S.you, playing_on.work, next_number(&playing_on.dice)));
    }
    if (!is_over()) return unused;
    find_returns(returns);
    return returns[playing_on.seat];
}

/* Whether a search's values, in the position in play, are no chances to win. */
EXPORT i32 needs_anchoring(void) {
    bool has_rivals = side_of(S.you) != (Seats)((1u << player_count()) - 1);
    return !trained_for_table() && !has_rivals;
}

/* From a sample of the kept `world`. Gives the seat's share of WIN, or -1 if the game took more
   than `most_steps` or broke. */
EXPORT i32 finish_game(i32 world, i32 seat, i32 work, u64 seed, i32 most_steps) {
    recover();
    load(world);
    playing_on.seat = seat;
    playing_on.work = work;
    playing_on.deadline = effort + (u64)most_steps;
    playing_on.dice.state = seed;
    i32 share = catching(play_to_end, -1);
    return R.fault ? -1 : share;
}
