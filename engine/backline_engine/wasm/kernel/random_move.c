/* Picks a move at random. It draws among all that the menu allows, and draws again if look-ahead
   refuses that one, so the others need never be tried out. */
#include "menus.h"

#define MOST_LINES 32

typedef struct {
    i32 count;
    List options;
    Selections selections;
} Candidates;

static Move listed[LIMIT_MOVES];

static Move any_listed_move(Dice *dice) { return listed[below(dice, list_moves(listed))]; }

static i32 list_options(i32 line) { return options_of(line_of(line)); }

/* False if only listing every move will do. */
static bool find_candidates(i32 number, Candidates *found) {
    const Line *line = line_of(number);
    found->options = EMPTY;
    if (line->is_last_resort) {
        /* It may make no sense while the line above has a move. */
        found->options = catching(list_options, number);
        if (R.fault) return R.fault = 0, false;
    } else if (line->amounts) {
        found->options = 0;
        if (!count_selections(line, &found->selections)) return false;
    } else if (!line->is_automatic) {
        found->options = FUNCTION(line->options)(0);
    }
    found->count = found->options ? LENGTH(found->options) : found->selections.count;
    return true;
}

static bool is_offered(Trials *trials, Move move) {
    const Line *line = line_of(move.line);
    for (i32 above = move.line; line_of(above)->is_last_resort; above--) {
        if (has_completable(trials, above - 1)) return false;
    }
    if (line->allows && !FUNCTION(line->allows)(move.value)) return false;
    return !is_risky(line) || is_completable(trials, move);
}

Move random_move(Dice *dice) {
    const Point *point = point_at(S.pc);
    if (S.answers || point->lines > MOST_LINES) return any_listed_move(dice);
    Candidates lines[MOST_LINES];
    i32 total = 0;
    refuel();
    for (i32 at = 0; at < point->lines; at++) {
        if (!find_candidates(point->first_line + at, &lines[at])) return any_listed_move(dice);
        total += lines[at].count;
    }
    if (total > LIMIT_MOVES) return any_listed_move(dice);
    Trials trials = {0};
    i32 *is_refused = NULL;
    for (i32 left = total; left;) {
        i32 drawn = below(dice, total), number = drawn, at = 0, fuel = R.fuel;
        if (is_refused && is_refused[drawn]) continue;
        while (number >= lines[at].count) number -= lines[at++].count;
        List options = lines[at].options;
        i32 value =
            options ? ENTRIES(options)[number] : selection_at(&lines[at].selections, number);
        Move move = {point->first_line + at, value};
        if (is_offered(&trials, move)) {
            /* If all cost as much as this one, listing them would pass the limit on steps. */
            if ((u64)(fuel - R.fuel) * (u64)total > (u64)R.fuel_limit) return any_listed_move(dice);
            count_effort();
            return move;
        }
        if (!is_refused) is_refused = ENTRIES(zeros(total));
        is_refused[drawn] = true;
        left--;
    }
    return any_listed_move(dice);
}
