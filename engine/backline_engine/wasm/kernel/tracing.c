/* Counts items, and follows the scores. `wasm/tracing.py` makes the tables and reads the result. */
#include "tracing.h"
#include "menus.h"

#define LOOK_COST 20

static Tracing tracing;
static i32 traced_scores[MOST_SEATS], scores_now[MOST_SEATS];
static i32 looking_fuel, decision_number;

/* Items */

/* `stamps` says at which decision each item was last counted, so that none is counted twice. */
static void count_item(i32 item, i32 *counts) {
    i32 *stamps = AT(i32, tracing.stamps);
    if (stamps[item] != decision_number) counts[item]++;
    stamps[item] = decision_number;
}

static void count_named(Move move, i32 *counts) {
    List naming = ENTRIES(tracing.named_by_lines)[move.line];
    const Line *line = line_of(move.line);
    const i32 *kinds = ENTRIES(naming) + 1;
    const i32 *values = line->is_listed ? ENTRIES(move.value) : &move.value;
    i32 count = line->is_listed ? LENGTH(move.value) : LENGTH(line->bindings);
    if (ENTRIES(naming)[0] != NOTHING) count_item(ENTRIES(naming)[0], counts);
    for (i32 at = 0; at < count; at++) {
        i32 first = kinds[line->amounts ? 0 : at];
        if (first == NOTHING) continue;
        i32 item = first + plain(values[at]);
        count_item(item, counts);
        EACH(group, ENTRIES(tracing.memberships)[item]) count_item(group, counts);
    }
}

static void note_seen(i32 value, const Shelf *shelf) {
    if ((value = plain(value)) != NOTHING) AT(char, tracing.seen)[shelf->first_item + value] = true;
}

static void look_at_shelves(void) {
    const Shelf *shelves = AT(Shelf, tracing.shelves + 4);
    for (i32 number = 0; number < LENGTH(tracing.shelves) / WORDS_OF(Shelf); number++) {
        const Shelf *shelf = shelves + number;
        i32 held = WORD(shelf->address);
        if (!shelf->shown) {
            note_seen(held, shelf);
        } else if (held != NOTHING) {
            for (i32 at = lesser(LENGTH(held), shelf->shown); at--;)
                note_seen(ENTRIES(held)[at], shelf);
        }
    }
}

static void count_moves(const Move *moves, i32 count, i32 table) {
    i32 *row = AT(i32, table) + S.you * LENGTH(tracing.memberships);
    decision_number++;
    for (i32 at = 0; at < count; at++) count_named(moves[at], row);
}

void trace_offer(const Move *offered, i32 count) {
    i32 saved = S.answers ? save() : 0;
    count_moves(offered, count, tracing.offered);
    if (saved) refuel(), enter_answer();
    look_at_shelves();
    if (saved) restore(saved);
}

void trace_choice(Move chosen) {
    count_moves(&chosen, 1, tracing.taken);
    looking_fuel = R.fuel_limit;
}

/* Scores */

static i32 find_scores(i32 unused) {
    for (i32 seat = 0; seat < player_count(); seat++) scores_now[seat] = score_of(seat);
    return unused;
}

/* False if there are none: halfway through a change, a score may have no value yet. */
static bool look_at_scores(void) {
    i32 top = R.top, fuel = R.fuel, mover = R.mover, had_peeked = R.has_peeked;
    i32 changes = 2 * G.code_length, change_count = G.reached_bytes - changes;
    u64 before = effort;
    /* A `change` that applies only here has not come into play. */
    char *marks = AT(char, G.reached + changes), *kept = AT(char, tracing.kept_marks + changes);
    for (i32 at = 0; at < change_count; at++) kept[at] = marks[at];
    R.mover = NOTHING;
    catching(find_scores, 0);
    for (i32 at = 0; at < change_count; at++) marks[at] = kept[at];
    i32 why = R.fault;
    R.top = top, R.fuel = fuel, R.mover = mover, R.has_peeked = had_peeked, R.fault = 0;
    /* Only the closures can tell just where their budget for looking runs out. */
    looking_fuel -= LOOK_COST + (state_words() >> 7) + (i32)(effort - before);
    if (why == BEYOND || looking_fuel < 0) fault(BEYOND);
    return !why;
}

/* The best of the names that the instruction and the calls under way have, and the innermost. */
static i32 source_of(i32 pc) {
    const Source *sources = AT(Source, tracing.sources), *best = sources + pc;
    for (const Frame *frame = AT(Frame, S.frame); frame >= AT(Frame, G.frames); frame--) {
        if (frame->return_to > 0 && sources[frame->return_to - 1].rank < best->rank)
            best = sources + frame->return_to - 1;
    }
    return best->number;
}

/* `pc` is NOTHING for the points that players start with. */
static void credit_points(i32 pc) {
    if (!look_at_scores()) return;
    for (i32 seat = 0; seat < player_count(); seat++) {
        if (scores_now[seat] == traced_scores[seat]) continue;
        i32 *points = AT(i32, tracing.points) + seat * tracing.source_count;
        points += pc == NOTHING ? 0 : source_of(pc);
        i32 gained = scores_now[seat] - traced_scores[seat];
        if (__builtin_add_overflow(*points, gained, points)) fault(BEYOND);
        traced_scores[seat] = scores_now[seat];
    }
}

static void end_stretch(void) {
    if (LENGTH(tracing.by_turn) == tracing.most_turns * player_count()) fault(BEYOND);
    for (i32 seat = 0; seat < player_count(); seat++) append(tracing.by_turn, traced_scores[seat]);
}

/* After an instruction that may change a score, or that begins a turn. */
EXPORT void traced(i32 pc) {
    if (R.gather) return;
    if (AT(Source, tracing.sources)[pc].begins_turn)
        end_stretch();
    else
        credit_points(pc);
}

/* The whole game */

void start_tracing(i32 record) {
    tracing = *AT(Tracing, record);
    __builtin_memset(AT(char, tracing.stamps), 0, (size_t)(tracing.by_turn + 4 - tracing.stamps));
    __builtin_memset(AT(char, G.reached), 0, (size_t)G.reached_bytes);
    __builtin_memset(traced_scores, 0, sizeof traced_scores);
    looking_fuel = R.fuel_limit;
    decision_number = 0;
    R.is_traced = true;
    credit_points(NOTHING);
}

void finish_tracing(void) {
    end_stretch();
    R.is_traced = false;
}

void pause_tracing(void) {
    __builtin_memcpy(AT(char, tracing.kept_marks), AT(char, G.reached), (size_t)G.reached_bytes);
    R.is_traced = false;
}

void resume_tracing(void) {
    __builtin_memcpy(AT(char, G.reached), AT(char, tracing.kept_marks), (size_t)G.reached_bytes);
    R.is_traced = true;
}
