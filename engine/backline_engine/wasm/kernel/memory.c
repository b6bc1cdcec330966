/* Copies positions. Lists are shared among the copies, and freed all at once. */
#include "kernel.h"

#define LEAST_TIDIED (96 << 10) /* Small enough to stay in the processor's cache. */

typedef struct {
    i32 top;
    i32 limit;
} Space;

static i32 taken_from(Space *space, i32 words) {
    i32 address = space->top;
    if ((u32)words > (u32)(space->limit - address) / 4) fault(BEYOND);
    space->top += 4 * words;
    return address;
}

INLINE bool is_scratch(List list) { return (u32)list - (u32)R.space < SCRATCH_BYTES; }

static List moved(List list, i32 depth, Space *space) {
    if (!is_scratch(list)) return list;
    if (!LENGTH(list)) return EMPTY;
    List copy = taken_from(space, 1 + LENGTH(list));
    copy_words(AT(i32, copy), AT(i32, list), 1 + LENGTH(list));
    if (depth > 1) {
        EACH(inner, list) ENTRIES(copy)[inner_at] = moved(inner, depth - 1, space);
    }
    return copy;
}

static void move_cards(Space *space) {
    if (!is_scratch(S.cards)) return;
    S.cards = moved(S.cards, 1, space);
    Card *cards = AT(Card, S.cards + 4);
    List before = 0, after = 0;
    for (i32 at = 0, count = card_count(); at < count; at++) {
        if (!cards[at].guess) continue;
        if (cards[at].guess != before) after = moved(before = cards[at].guess, 1, space);
        cards[at].guess = after;
    }
}

static void move_saved_locals(Frame *frame, Space *space) {
    List saved = frame->saved = moved(frame->saved, 1, space);
    i32 *values = ENTRIES(saved);
    for (i32 at = 1; at < LENGTH(saved); at++) {
        i32 depth = slot_at(values[0] + 4 * (at - 1))->depth;
        if (depth) values[at] = moved(values[at], depth, space);
    }
}

static void move_lists(Space *space) {
    EACH(address, G.list_slots) {
        if (is_scratch(WORD(address)))
            WORD(address) = moved(WORD(address), slot_at(address)->depth, space);
    }
    for (Frame *frame = AT(Frame, G.frames); frame <= AT(Frame, S.frame); frame++) {
        if (is_scratch(frame->saved)) move_saved_locals(frame, space);
    }
    move_cards(space);
    S.answers = moved(S.answers, 2, space);
    S.whose_verdict = moved(S.whose_verdict, 1, space);
    S.reason = moved(S.reason, 1, space);
    R.own_cards = 0;
}

List zeros(i32 length) {
    List list = new_list(length);
    __builtin_memset(ENTRIES(list), 0, 4 * (size_t)length);
    return list;
}

EXPORT i32 save(void) {
    i32 words = state_words(), saved = new_list(words) + 4;
    __builtin_memcpy(AT(i32, saved), &S, 4 * (size_t)words);
    R.own_cards = 0;
    return saved;
}

void restore(i32 saved) {
    size_t bytes = (size_t)(AT(State, saved)->frame - STATE_AT) + sizeof(Frame);
    __builtin_memcpy(&S, AT(i32, saved), bytes);
    R.own_cards = 0;
}

i32 keep(void) {
    /* Lists that have moved stay kept even if there is no room for the rest. */
    Space *space = AT(Space, RUN_AT + offsetof(Run, kept_top));
    move_lists(space);
    i32 kept = taken_from(space, state_words());
    copy_words(AT(i32, kept), AT(i32, STATE_AT), state_words());
    return kept;
}

List keep_list(List list, i32 depth) {
    return moved(list, depth, AT(Space, RUN_AT + offsetof(Run, kept_top)));
}

i32 keep_bytes(i32 bytes) {
    R.kept_top = (R.kept_top + 7) & ~7;
    i32 address = taken_from(AT(Space, RUN_AT + offsetof(Run, kept_top)), (bytes + 3) / 4);
    __builtin_memset(AT(char, address), 0, (size_t)bytes);
    return address;
}

static void use_space(i32 start, i32 top) {
    R.space = start;
    R.top = top;
    R.limit = start + SCRATCH_BYTES;
    R.tidy_at = top + greater(LEAST_TIDIED, top - start);
}

EXPORT void load(i32 kept) {
    restore(kept);
    use_space(SCRATCH_AT, SCRATCH_AT);
}

void tidy(void) {
    if (R.top < R.tidy_at) return;
    i32 other = R.space == SCRATCH_AT ? SCRATCH_AT + SCRATCH_BYTES : SCRATCH_AT;
    Space space = {other, other + SCRATCH_BYTES};
    move_lists(&space);
    use_space(other, space.top);
}

void give_back(i32 kept, i32 kept_top) {
    restore(kept);
    /* Its lists are moved out of the kept space as they would be out of a scratch space. */
    R.space = kept_top;
    R.tidy_at = 0;
    tidy();
    R.kept_top = kept_top;
}

/* For a routine that is called while it is running already. */
EXPORT List save_locals(i32 first, i32 count) {
    List saved = new_list(1 + count);
    ENTRIES(saved)[0] = first;
    copy_words(ENTRIES(saved) + 1, AT(i32, first), count);
    return saved;
}

EXPORT void restore_locals(List saved) {
    copy_words(AT(i32, ENTRIES(saved)[0]), ENTRIES(saved) + 1, LENGTH(saved) - 1);
}
