/* Moves cards between piles and groups, as `closures/steps/zones.py` does. */
#include "watching.h"

typedef struct {
    List taken;
    List rest;
} Parts;

INLINE bool is_overfilled(const Variable *zone, i32 count) { return count > zone->capacity; }

/* `cards` as the zone holds them, once those who can see it have seen them. */
static List admitted(const Variable *zone, i32 address, List cards) {
    if (zone->seen_by) {
        show_to_viewers(cards, viewers_of(zone, address));
        return concealed(cards);
    }
    bool is_plain = true;
    EACH(card, cards) is_plain &= needed(card) < HIDDEN;
    if (is_plain) return cards;
    show(cards, NOTHING);
    return plain_deep(cards, 1);
}

static void show_top(const Variable *zone, List cards) {
    if (zone->is_top_face_up && LENGTH(cards)) show_card(ENTRIES(cards)[0], NOTHING);
}

static void put(const Variable *zone, i32 address, List upper, List lower) {
    i32 some = LENGTH(upper), more = LENGTH(lower);
    check_length(some + more);
    List cards = new_list(some + more);
    copy_words(ENTRIES(cards), ENTRIES(upper), some);
    copy_words(ENTRIES(cards) + some, ENTRIES(lower), more);
    /* One order for all, or the order would tell when and whence each card came. */
    if (zone->is_group) sort_in_place(cards);
    show_top(zone, cards);
    WORD(address) = cards;
}

static Parts picked_out(const Variable *zone, List held, List wanted) {
    i32 count = LENGTH(held);
    Parts parts = {new_list(LENGTH(wanted)), copy_of(held)};
    i32 *rest = ENTRIES(parts.rest);
    if (count > 8) spend(count * LENGTH(wanted) >> 4);
    EACH(card, wanted) {
        i32 at = position_of(zone->seen_by ? card : plain(card), rest, count--);
        ENTRIES(parts.taken)[card_at] = rest[at];
        copy_words(rest + at, rest + at + 1, count - at);
    }
    LENGTH(parts.rest) = count;
    return parts;
}

static Parts parted(const Transfer *how, List held, i32 what) {
    i32 count = LENGTH(held);
    if (how->how == TAKE_ALL) return (Parts){held, EMPTY};
    if (how->how == TAKE_THESE) return picked_out(AT(Variable, how->source), held, what);
    if (how->how == TAKE_TOP) {
        what = lesser(greater(what, 0), count);
        return (Parts){slice(held, 0, what), slice(held, what, count)};
    }
    if (what < 1 || what > count) fault(BROKEN);
    return (Parts){slice(held, what - 1, what),
                   concat(slice(held, 0, what - 1), slice(held, what, count))};
}

/* Those who knew where some of `cards` lay do not see which of them is being taken. */
static void lose_track(List cards) {
    Seats own = R.mover == NOTHING ? 0 : 1 << R.mover, knowers = 0;
    List kept = empty_with_room(LENGTH(cards));
    EACH(card, cards) {
        knowers |= card_of(card)->known;
        if (own && is_known(card, R.mover)) append(kept, card);
    }
    if (!(knowers & ~own)) return;
    mix(cards, 0);
    EACH(card, kept) changed_card(card)->known |= own;
}

/* What the others can tell of the cards that leave a secret zone. */
static void leave_secret(const Transfer *how, i32 from, List taken) {
    const Variable *source = AT(Variable, how->source);
    bool stays_unseen = !how->target || AT(Variable, how->target)->seen_by;
    if (how->is_private_pick) lose_track(WORD(from));
    if (how->is_named && !how->is_private_pick && source->seen_by == SEEN_BY_NOBODY) {
        /* No player picked these out, so the rules say which they are. */
        show(taken, NOTHING);
    } else if ((how->how == TAKE_THESE || how->how == TAKE_ENTRY) && stays_unseen) {
        Seats viewers = viewers_of(source, from);
        if (viewers && LENGTH(taken) < LENGTH(WORD(from))) mix(WORD(from), viewers);
        EACH(card, how->target ? EMPTY : taken) bury(card);
    }
}

/* Gives the cards that went, or 0 to refuse. A single value as the target is left to the caller. */
EXPORT List transfer(i32 record, i32 from, i32 to, i32 what) {
    const Transfer *how = AT(Transfer, record);
    const Variable *source = how->source ? AT(Variable, how->source) : NULL;
    const Variable *target = how->target ? AT(Variable, how->target) : NULL;
    bool from_secret = source && source->seen_by, to_zone = target && target->is_zone;
    bool to_secret = target && target->seen_by;
    bool is_turned_up = from_secret && to_zone && !to_secret && !source->is_top_face_up;
    if (from_secret && how->how == TAKE_THESE) look(how->source, from);
    Parts parts = source ? parted(how, WORD(from), what) : (Parts){what, EMPTY};
    List taken = parts.taken;
    if (!LENGTH(taken) && (to_zone || !target)) return taken;
    if (is_watched()) watch.site = target && target->is_group ? -to : to;
    if (is_turned_up) show(taken, NOTHING);
    List there = !to_zone ? EMPTY : to == from ? parts.rest : WORD(to);
    if (target && is_overfilled(target, LENGTH(there) + LENGTH(taken))) return 0;
    if (from_secret && !is_turned_up) leave_secret(how, from, taken);
    if (to_zone && to_secret && from_secret) {
        show_to_viewers(taken, viewers_of(target, to));
    } else if (to_zone || (target && !to_secret)) {
        if (how->hidden_by) taken = hidden(how->hidden_by, taken, 1, EMPTY);
        taken = admitted(target, to, taken);
    }
    if (is_watched()) watch.site = 0;
    if (source && to != from) {
        check_length(LENGTH(parts.rest));
        show_top(source, parts.rest);
        WORD(from) = parts.rest;
    }
    if (to_zone) put(target, to, how->is_on_top ? taken : there, how->is_on_top ? there : taken);
    return taken;
}

/* The commonest transfer of all: one card, from outside the game, into an open zone. */
EXPORT void add_card(i32 address, i32 card, i32 is_group) {
    List held = WORD(address);
    i32 at = LENGTH(held);
    check_length(at + 1);
    i32 *cards = ENTRIES(WORD(address) = new_list(at + 1));
    for (; is_group && at && ENTRIES(held)[at - 1] > card; at--) cards[at] = ENTRIES(held)[at - 1];
    cards[at] = card;
    copy_words(cards, ENTRIES(held), at);
}

/* `set` or `clear`, for `count` zones. False to refuse. */
EXPORT i32 fill(i32 place, i32 first, i32 count, List cards, i32 hidden_by) {
    const Variable *zone = AT(Variable, place);
    if (hidden_by) cards = hidden(hidden_by, cards, 1, WORD(first));
    if (is_overfilled(zone, LENGTH(cards))) return false;
    List before = WORD(first);
    if (LENGTH(cards)) {
        put(zone, first, admitted(zone, first, cards), EMPTY);
        cards = WORD(first);
        WORD(first) = before;
    }
    spend(count >> 4);
    for (i32 *held = AT(i32, first); count--; *held++ = cards) {
        EACH(card, zone->seen_by ? *held : EMPTY) {
            bool stays = false;
            spend(LENGTH(cards) >> 6);
            EACH(kept, cards) stays |= kept == card;
            if (!stays) bury(card);
        }
    }
    return true;
}
