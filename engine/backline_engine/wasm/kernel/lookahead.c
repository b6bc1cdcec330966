/* Tries out a player's moves, as `closures/lookahead.py` does. */
#include "knowledge.h"
#include "menus.h"

#define SUSPICIOUS_DEPTH 6
#define VISIT_ROOM (1 << 15)

/* The positions met on a long run of choices. Those of an earlier round count as empty. */
static struct {
    u64 key;
    u64 round;
} visits[VISIT_ROOM];
static u64 rounds;

static bool can_go_on(i32 depth, u64 round);

static bool is_visited(u64 round) {
    u64 key = whole_key();
    for (u32 tries = 0, at = (u32)key; tries < 256; tries++, at++) {
        at %= VISIT_ROOM;
        if (visits[at].round == round && visits[at].key == key) return true;
        if (visits[at].round == round) continue;
        visits[at].round = round;
        visits[at].key = key;
        return false;
    }
    fault(BEYOND);
}

bool is_risky(const Line *line) {
    return line->risk >= (AT(Frame, S.frame)->may_fail_after ? AS_CALLER : MAY_FAIL);
}

static bool leads_on(i32 pc, i32 depth, u64 round) {
    i32 seat = R.mover = S.you;
    R.is_looking_ahead = true;
    pc = probe(pc);
    if (pc <= REFUSED) {
        if (R.is_traced) *AT(char, G.reached + G.code_length + (REFUSED - pc)) = true;
        return false;
    }
    return pc != WAITING || S.you != seat || can_go_on(depth + 1, round);
}

static bool try_move(Move move, i32 depth, u64 round) {
    spend(4 + (state_words() >> 7));
    const Line *line = line_of(move.line);
    if (line->binds_plainly)
        WORD(ENTRIES(line->bindings)[0]) = move.value;
    else
        bind(move);
    return leads_on(line->target, depth, round);
}

/* Whether the player can get past the choice that the trial has come to. */
static bool can_go_on(i32 depth, u64 round) {
    if (depth >= SUSPICIOUS_DEPTH) {
        if (depth > LIMIT_CALL_DEPTH) fault(BEYOND);
        spend(state_words() >> 3);
        if (!round) round = ++rounds;
        if (is_visited(round)) return false;
    }
    const Point *point = point_at(S.pc);
    i32 end = point->first_line + point->lines, saved = 0;
    for (i32 line = point->first_line; line < end; line++) {
        if (!is_risky(line_of(line)) && LENGTH(options_of(line_of(line)))) return true;
    }
    for (i32 line = point->first_line; line < end; line++) {
        EACH(value, is_risky(line_of(line)) ? options_of(line_of(line)) : EMPTY) {
            if (!saved) saved = save();
            i32 top = R.top;
            if (try_move((Move){line, value}, depth, round)) return true;
            restore(saved);
            R.top = top;
        }
    }
    return false;
}

/* What a player cannot foresee is taken to go well. */
static bool as_foreseen(Function trial, i32 argument) {
    if (!LENGTH(G.secrets)) return trial(argument);
    bool is_possible = catching(trial, argument);
    if (!R.fault) return is_possible;
    if (R.fault != UNFORESEEABLE) fault(R.fault);
    R.fault = 0;
    return true;
}

static Move tried;

static i32 try_first_move(i32 unused) {
    (void)unused;
    return try_move(tried, 0, 0);
}

bool is_completable(Trials *trials, Move move) {
    if (!trials->saved) *trials = (Trials){save(), holds_unknown(S.you)};
    i32 top = R.top, mover = R.mover;
    if (trials->is_veiled) veil_names(S.you);
    tried = move;
    bool is_possible = as_foreseen(try_first_move, 0);
    restore(trials->saved);
    R.top = top;
    R.mover = mover;
    R.is_looking_ahead = false;
    return is_possible;
}

bool has_completable(Trials *trials, i32 line) {
    EACH(value, options_of(line_of(line))) {
        if (!is_risky(line_of(line)) || is_completable(trials, (Move){line, value})) return true;
    }
    return false;
}

i32 completable_moves(Move *moves, Move *first) {
    const Point *point = point_at(S.pc);
    Trials trials = {0};
    i32 count = 0;
    bool is_covered = false;
    for (i32 number = point->first_line; number < point->first_line + point->lines; number++) {
        const Line *line = line_of(number);
        if ((is_covered && line->is_last_resort) || (count && line->is_automatic)) continue;
        i32 before = count;
        bool must_try = is_risky(line);
        EACH(value, options_of(line)) {
            Move move = {number, value};
            if (must_try && !is_completable(&trials, move)) continue;
            if (count == LIMIT_MOVES) fault(BROKEN);
            if (moves) moves[count] = move;
            if (!count++ && first) *first = move;
        }
        is_covered = count > before;
    }
    if (!count) fault(BROKEN);
    return count;
}

i32 automatic_target(void) {
    const Point *point = point_at(S.pc);
    i32 last = point->first_line + point->lines - 1;
    Trials trials = {0};
    for (i32 line = point->first_line; line < last; line++) {
        if (has_completable(&trials, line)) return -1;
    }
    return line_of(last)->target;
}

static i32 try_routine(i32 entry) { return leads_on(entry, 0, 0); }

/* Whether `you` could get to the end of the routine that has been entered since `saved`. */
EXPORT i32 can_complete(i32 saved, i32 entry) {
    i32 top = R.top, seat = S.you, mover = R.mover;
    i32 was_looking = R.is_looking_ahead, had_peeked = R.has_peeked;
    spend(4 + (state_words() >> 7));
    R.has_peeked = false;
    bool is_possible = as_foreseen(try_routine, entry), has_peeked = R.has_peeked;
    restore(saved);
    R.top = top;
    R.mover = mover;
    R.is_looking_ahead = was_looking;
    R.has_peeked = had_peeked || has_peeked;
    if (has_peeked && mover != NOTHING && mover != seat) surprise();
    return is_possible;
}
