/* Finds which copies of a piece are alike to the player who is choosing, as `knowledge/copies.py`
   does. All that could tell a copy from another is summed up in a hash. */
#include "knowledge.h"

typedef struct {
    u64 holders;
    u64 whole;
    i32 first;
    bool is_present, is_unseen, is_offered;
} Copy;

static u64 hashed_as_known(u64 hash, i32 value, i32 depth) {
    /* An unknown card is like no other. */
    if (!depth) return hashed(hash, is_unknown(value, S.you) ? value : plain(value));
    EACH(entry, value) hash = hashed_as_known(hash, entry, depth - 1);
    return hashed(hash, LENGTH(value));
}

static void note_holder(Copy *copies, Held held, i32 address, bool has_order) {
    spend(1 + (held.count >> 2));
    for (i32 at = 0; at < held.count; at++) {
        i32 card = held.cards[at];
        if (card == VEIL || is_unknown(card, S.you) || plain(card) == NOTHING) continue;
        Copy *copy = &copies[plain(card)];
        copy->holders = hashed(hashed(copy->holders, address), has_order ? at : -1);
    }
}

static void note_places(const Piece *piece, Copy *copies) {
    EACH(place, piece->holders) {
        const Variable *variable = AT(Variable, place);
        EACH_SLOT(address, variable) {
            Held held = held_at(variable, address);
            bool is_in_view = !variable->seen_by || viewers_of(variable, address) >> S.you & 1;
            note_holder(copies, held, address,
                        is_in_view && variable->is_zone && !variable->is_group);
            for (i32 at = 0; piece->is_hideable && at < held.count; at++) {
                i32 card = held.cards[at];
                if (plain(card) == NOTHING) continue;
                bool is_seen =
                    is_in_view || (!at && variable->is_top_face_up) || is_shown(card, S.you);
                copies[plain(card)].is_present |= is_seen;
                copies[plain(card)].is_unseen |= !is_seen;
            }
        }
    }
    for (i32 card = HIDDEN; piece->counts_buried && card < HIDDEN + card_count(); card++) {
        if (card_of(card)->is_buried && plain(card) != NOTHING)
            copies[plain(card)].is_unseen = true;
    }
}

static void note_name(Copy *copies, i32 address) {
    i32 depth = slot_at(address)->depth, value = WORD(address);
    if (!depth) note_holder(copies, (Held){AT(i32, address), 1}, address, false);
    if (depth == 1 && value != NOTHING)
        note_holder(copies, (Held){ENTRIES(value), LENGTH(value)}, address, false);
}

static u64 hashed_state(const Piece *piece, i32 item, bool is_reset, u64 hash) {
    EACH(place, piece->own) {
        const Variable *variable = AT(Variable, place);
        i32 first = variable->first + item * variable->owner_bytes;
        spend(variable->owner_bytes / 4);
        for (i32 address = first; address < first + variable->owner_bytes; address += 4) {
            i32 value = is_reset && !variable->seen_by ? variable->initial : WORD(address);
            hash = hashed_as_known(hash, value, variable->is_zone);
        }
    }
    EACH(place, piece->keyed) {
        const Variable *variable = AT(Variable, place);
        for (i32 at = variable->first + 4 * item; at < variable->end; at += variable->owner_bytes) {
            spend(1);
            hash = hashed_as_known(hash, WORD(at), variable->is_zone);
        }
    }
    return hash;
}

/* In place of each, the first that is like it. `bound` are more names that may hold copies. */
EXPORT List like_firsts(i32 record, List offered, List bound) {
    const Piece *piece = AT(Piece, record);
    i32 count = LENGTH(piece->marks);
    Copy *copies = AT(Copy, (zeros(1 + count * WORDS_OF(Copy)) + 11) & ~7);
    spend((count >> 4) + (piece->is_hideable ? state_words() >> 4 : 0));
    note_places(piece, copies);
    EACH(address, needed_names()) {
        if (slot_at(address)->piece == record) note_name(copies, address);
    }
    EACH(address, bound) note_name(copies, address);
    List firsts = empty_with_room(LENGTH(offered));
    EACH(card, sort_in_place(copy_of(offered))) {
        i32 item = needed(plain(card));
        Copy *copy = &copies[item];
        /* A player who chooses among secret cards is looking at them. */
        bool is_reset = copy->is_unseen && !copy->is_present && !is_card(card);
        u64 whole =
            hashed_state(piece, item, is_reset, hashed(copy->holders, ENTRIES(piece->marks)[item]));
        spend(1 + (LENGTH(firsts) >> 4));
        copy->first = card;
        EACH(other, firsts) {
            if (copies[plain(other)].whole == whole) copy->first = other;
        }
        if (copy->first == card && !copy->is_offered) copy->whole = whole, append(firsts, card);
        copy->is_offered = true;
    }
    List result = new_list(LENGTH(offered));
    EACH(card, offered) ENTRIES(result)[card_at] = copies[plain(card)].first;
    return result;
}

/* A pick names the first of some like copies as often as it takes one of them. */
EXPORT List like_copies(List picked, List offered, List firsts) {
    List wanted = plain_deep(picked, 1), found = empty_with_room(LENGTH(picked));
    EACH(card, sort_in_place(copy_of(offered))) {
        i32 at = position(ENTRIES(firsts)[position(card, offered, 0) - 1], wanted, 0);
        if (at) ENTRIES(wanted)[at - 1] = NOTHING, append(found, card);
    }
    return found;
}
