/* Plays a trial of the tree search on to its end, and learns from each how to play the next.

   A seat repeats the reply that last did well against the move before. Otherwise it draws a move at
   random, and draws again if that one has tended to do badly. */
#include "menus.h"
#include "search.h"

#define REPLY_ODDS 0.9
#define MOST_DRAWS 3
/* A move is always drawn again if it does worse than usual by this share of the spread. */
#define REDRAW_MARGIN 0.25
#define LONGEST_WAIT 40

Trial this_trial;
static const Moments *usual_values;

void play_in_trial(KnownMove *known, Move move) {
    if (survey.is_orderless) count_in_trial(move);
    known->trial = this_trial.number;
    known->played_at = this_trial.length;
    if (this_trial.length < LONGEST_TRIAL) {
        this_trial.moves[this_trial.length].known = known;
        this_trial.moves[this_trial.length++].seat = S.you;
    }
    play_imagined(move);
}

/* False also where it would take long to tell. */
static bool is_on_offer(Move move) {
    const Point *point = point_at(S.pc);
    if (S.answers || move.line < point->first_line || move.line >= point->first_line + point->lines)
        return false;
    const Line *line = line_of(move.line);
    if (line->is_listed || line->is_last_resort || line->is_automatic) return false;
    bool is_found = false;
    refuel();
    EACH(value, options_of(line)) is_found |= value == move.value;
    is_found = is_found && (!line->allows || FUNCTION(line->allows)(move.value)) &&
               (!is_risky(line) || is_completable(&(Trials){0}, move));
    count_effort();
    return is_found;
}

static bool is_disliked(const KnownMove *known) {
    const Moments *usual = &usual_values[S.you];
    double shortfall = (known->plays * usual->mean - known->total) / (known->plays + 8);
    return shortfall > 0 &&
           shortfall > fraction(&search.dice) * REDRAW_MARGIN * root_of(variance_of(usual));
}

static void play_by_habit(void) {
    KnownMove *known =
        this_trial.length ? this_trial.moves[this_trial.length - 1].known->reply : NULL;
    if (known && known->hash == known_hash(known->move) && fraction(&search.dice) < REPLY_ODDS &&
        is_on_offer(known->move)) {
        play_in_trial(known, known->move);
        return;
    }
    Move move;
    i32 draws = 0;
    do known = known_move(move = random_move(&search.dice));
    while (++draws < MOST_DRAWS && is_disliked(known));
    play_in_trial(known, move);
}

void finish_trial(u64 steps, const Moments *usual) {
    u64 limit = effort + steps;
    usual_values = usual;
    for (i32 count = 0; !is_over() && effort < limit && count < LIMIT_GAME_MOVES; count++) {
        tidy();
        play_by_habit();
    }
    /* Sealed answers do nothing until all are in. */
    for (i32 count = 0; !is_over() && S.answers && !is_surprised() && count < LONGEST_WAIT; count++)
        play_by_habit();
}

void learn_from_trial(const float *values, const Moments *usual) {
    for (i32 at = 0; at < this_trial.length; at++) {
        KnownMove *known = this_trial.moves[at].known;
        i32 seat = this_trial.moves[at].seat;
        if (!(this_trial.learners >> seat & 1)) continue;
        known->plays++;
        known->total += values[seat];
        if (!at) continue;
        KnownMove *before = this_trial.moves[at - 1].known;
        if (values[seat] > usual[seat].mean)
            before->reply = known;
        else if (before->reply == known)
            before->reply = NULL;
    }
    effort += 3 * (u64)this_trial.length;
}
