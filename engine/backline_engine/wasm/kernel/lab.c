/* Plays a game between bots, and traces it. Python calls these: see `lab/compiled.py`. */
#include "search.h"
#include "tracing.h"

static Move lab_moves[LIMIT_MOVES];
static Dice bot_dice[MOST_SEATS];
static i32 bot_work[MOST_SEATS];
static i32 moves_made, most_moves;
static u64 slice_end;

static i32 set_up(i32 record) {
    start_tracing(record);
    begin();
    return 0;
}

/* `seeds` gives the table's chance, and then each bot's. With R.dictated, that settles set-up.
   `works` is an array with each bot's work for a decision. */
EXPORT void lab_begin(i32 start, i32 record, i32 works, u64 seeds, i32 move_limit) {
    Dice seeding = {seeds};
    load(start);
    recover();
    CHANCE->state = next_number(&seeding);
    for (i32 seat = 0; seat < player_count(); seat++) bot_dice[seat].state = next_number(&seeding);
    copy_words(bot_work, AT(i32, works), player_count());
    moves_made = 0;
    most_moves = move_limit;
    R.noted = STEPS_AT;
    infer_from(start);
    catching(set_up, record);
    R.dictated = 0;
}

static Move bots_move(void) {
    i32 count = list_moves(lab_moves), work = bot_work[S.you];
    Dice dice = {next_number(bot_dice + S.you)};
    trace_offer(lab_moves, count);
    if (!work || count == 1) return lab_moves[below(&dice, count)];
    pause_tracing();
    Move move = choose_move(S.you, work, next_number(&dice));
    resume_tracing();
    return move;
}

static i32 play_slice(i32 unused) {
    for (; !is_over() && effort < slice_end; moves_made++) {
        if (moves_made == most_moves) fault(BEYOND);
        tidy();
        Move move = bots_move();
        trace_choice(move);
        play(move);
    }
    if (is_over()) finish_tracing();
    return unused;
}

/* Goes on for about `most_steps`. Gives the number of moves once the game is over, or else -1. */
EXPORT i32 lab_play(i32 most_steps) {
    slice_end = effort + (u64)most_steps;
    catching(play_slice, 0);
    return is_over() ? moves_made : -1;
}
