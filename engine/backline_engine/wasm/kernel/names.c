/* The secret cards that the routines under way hold by name, as in `knowledge/liveness.py`. */
#include "knowledge.h"

#define EACH_WAITING(frame, pc)                                                                    \
    for (Frame *frame = AT(Frame, S.frame), *once = frame; once; once = NULL)                      \
        for (i32 pc = S.pc; pc >= 0; pc = frame--->return_to)

List needed_names(void) {
    i32 count = 0;
    EACH_WAITING(frame, pc) count += LENGTH(point_at(pc)->needed);
    List found = empty_with_room(count);
    EACH_WAITING(frame, pc) {
        EACH(address, point_at(pc)->needed) append(found, address);
    }
    return found;
}

static bool has_unknown(i32 value, i32 depth, i32 seat) {
    if (!depth || value == NOTHING) return is_unknown(value, seat);
    EACH(entry, value) {
        if (has_unknown(entry, depth - 1, seat)) return true;
    }
    return false;
}

INLINE bool is_unknown_in(i32 address, i32 value, i32 seat) {
    return slot_at(address)->is_secretive && has_unknown(value, slot_at(address)->depth, seat);
}

bool holds_unknown(i32 seat) {
    if (!G.has_secretive_names) return false;
    EACH_WAITING(frame, pc) {
        EACH(address, point_at(pc)->needed) {
            if (is_unknown_in(address, WORD(address), seat)) return true;
        }
        for (i32 at = 1; frame->saved && at < LENGTH(frame->saved); at++) {
            const i32 *saved = ENTRIES(frame->saved);
            if (is_unknown_in(saved[0] + 4 * (at - 1), saved[at], seat)) return true;
        }
    }
    return false;
}

static i32 veiled(i32 value, i32 depth, i32 seat) {
    if (!has_unknown(value, depth, seat)) return value;
    if (!depth) return VEIL;
    List list = new_list(LENGTH(value));
    EACH(entry, value) ENTRIES(list)[entry_at] = veiled(entry, depth - 1, seat);
    return list;
}

void veil_names(i32 seat) {
    EACH_WAITING(frame, pc) {
        EACH(address, point_at(pc)->needed) {
            WORD(address) = veiled(WORD(address), slot_at(address)->depth, seat);
        }
        if (!frame->saved) continue;
        List old = frame->saved, saved = frame->saved = new_list(LENGTH(old));
        i32 first = ENTRIES(saved)[0] = ENTRIES(old)[0];
        for (i32 at = 1; at < LENGTH(old); at++) ENTRIES(saved)
        [at] = veiled(ENTRIES(old)[at], slot_at(first + 4 * (at - 1))->depth, seat);
    }
}

/* At a decision, for what was worked out from a private value and is still needed. */
EXPORT void hide_derived(void) {
    EACH(address, needed_names()) {
        const Slot *slot = slot_at(address);
        if (slot->derived) WORD(address) = hidden(slot->derived, WORD(address), slot->depth, EMPTY);
    }
}
