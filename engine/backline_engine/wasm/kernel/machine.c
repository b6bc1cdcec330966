/* Runs a game to its next decision, as `closures/machine.py` does. */
#include "watching.h"

#define SCRIPTED_MOVE_COST 20

u64 effort;

i32 run(i32 pc) {
    while (pc >= 0) pc = FUNCTION(point_at(pc)->play)(pc);
    return pc;
}

i32 probe(i32 pc) {
    while (pc >= 0) pc = point_at(pc)->probe ? FUNCTION(point_at(pc)->probe)(pc) : HALTED;
    return pc;
}

void bind(Move move) {
    const Line *line = line_of(move.line);
    if (line->bind) {
        FUNCTION(line->bind)(move.value);
    } else if (LENGTH(line->bindings) == 1) {
        WORD(ENTRIES(line->bindings)[0]) = move.value;
    } else {
        EACH(address, line->bindings) WORD(address) = ENTRIES(move.value)[address_at];
    }
}

i32 take(Move move) {
    const Line *line = line_of(move.line);
    if (line->take)
        FUNCTION(line->take)(move.value);
    else
        bind(move);
    if (is_watched() && watch.steering && watch.steering->took) watch.steering->took(move);
    return line->target;
}

List values_of(Move move) {
    const Line *line = line_of(move.line);
    return line->is_listed ? move.value : LENGTH(line->bindings) ? list_of_one(move.value) : EMPTY;
}

Move move_from(const i32 *step) {
    if (!line_of(step[0])->is_listed) return (Move){step[0], step[1] ? step[2] : 0};
    List values = new_list(step[1]);
    copy_words(ENTRIES(values), step + 2, step[1]);
    return (Move){step[0], values};
}

void note_move(Move move) {
    List values = values_of(move);
    note_step(move.line, ENTRIES(values), LENGTH(values));
}

Move keep_move(Move move) {
    if (line_of(move.line)->is_listed) move.value = keep_list(move.value, 1);
    return move;
}

u64 move_hash(Move move) {
    u64 hash = hashed(1ull << 32, move.line);
    if (!line_of(move.line)->is_listed) return hashed(hash, move.value);
    EACH(value, move.value) hash = hashed(hash, value);
    return hashed(hash, LENGTH(move.value));
}

/* Where play goes on without asking anyone, or -1 if a player must decide. */
static i32 unasked(void) {
    const Point *point = point_at(S.pc);
    if (S.you >= player_count()) {
        Move first;
        spend(SCRIPTED_MOVE_COST);
        completable_moves(NULL, &first);
        return take(first);
    }
    if (S.answers) return take_sealed_move();
    if (!line_of(point->first_line + point->lines - 1)->is_automatic) return -1;
    spend(SCRIPTED_MOVE_COST);
    return automatic_target();
}

void advance(i32 pc) {
    while (pc >= 0) {
        i32 stopped = run(pc);
        if (stopped <= REFUSED) fault(BROKEN);
        if (stopped == WAITING)
            pc = unasked();
        else if (stopped == GATHERING)
            pc = ask_for_answers() ? -1 : S.pc + 1;
        else
            pc = S.pc = stopped;
    }
    R.mover = NOTHING;
}

void begin(void) {
    refuel();
    advance(G.start);
    S.exposed = 0;
    count_effort();
}

i32 list_moves(Move *moves) {
    i32 saved = S.answers ? save() : 0;
    refuel();
    if (saved) enter_answer();
    i32 count = completable_moves(moves, NULL);
    if (saved) restore(saved);
    count_effort();
    return count;
}

void play(Move move) {
    if (RARELY(R.noted)) note_move(move);
    refuel();
    if (!S.answers) {
        i32 target = take(move);
        R.mover = S.you;
        S.exposed = 0;
        advance(target);
    } else if (seal(move)) {
        advance(S.pc + 1);
        S.exposed = SURPRISED;
    }
    count_effort();
}

void recover(void) {
    R.mover = NOTHING;
    R.is_looking_ahead = R.gather = R.fault = 0;
}

/* For a call of whichever effect a field holds. Gives the address of its first parameter. */
EXPORT i32 enter(i32 record, i32 return_to, i32 may_fail_after) {
    const Routine *routine = AT(Routine, record);
    spend(routine->cost);
    if (S.frame >= G.frames + LIMIT_CALL_DEPTH * (i32)sizeof(Frame)) fault(BEYOND);
    List saved =
        routine->saved_locals ? save_locals(routine->first_local, routine->saved_locals) : 0;
    S.frame += (i32)sizeof(Frame);
    *AT(Frame, S.frame) = (Frame){return_to, may_fail_after, saved};
    return routine->first_local;
}
