/* Which seats see a place, as in `knowledge/visibility.py`. */
#include "watching.h"

i32 team_of(i32 seat) {
    if (!G.team) return seat;
    i32 mover = R.mover, has_peeked = R.has_peeked;
    R.mover = NOTHING;
    i32 team = catching(FUNCTION(G.team), seat);
    R.mover = mover;
    R.has_peeked = has_peeked;
    if (R.fault == BEYOND) fault(BEYOND);
    if (R.fault) team = NOTHING;
    R.fault = 0;
    return team;
}

bool is_same_team(i32 one, i32 other) { return one != NOTHING && equal(one, other, G.team_depth); }

static Seats team_mates(i32 seat) {
    i32 own = seat < player_count() ? team_of(seat) : NOTHING;
    Seats mates = 1 << seat;
    for (i32 other = 0; own != NOTHING && other < player_count(); other++) {
        if (other != seat && is_same_team(own, team_of(other))) mates |= 1 << other;
    }
    return mates;
}

Seats viewers_of(const Variable *variable, i32 address) {
    Seats all = (1 << seat_count()) - 1;
    if (!variable->seen_by) return all;
    if (variable->seen_by == SEEN_BY_NOBODY) return 0;
    i32 owner = (address - variable->first) / variable->owner_bytes;
    if (variable->seen_by == SEEN_BY_TEAM) return team_mates(owner);
    return variable->seen_by == SEEN_BY_OWNER ? 1 << owner : all & ~(1 << owner);
}

/* The rules read a secret slot. */
EXPORT void look(i32 place, i32 address) {
    const Variable *variable = AT(Variable, place);
    Held held = held_at(variable, address);
    if (!held.count) return;
    if (RARELY(R.is_watched)) watch_look(held.cards, held.count);
    if (S.has_shown) {
        bool is_in_view = true, is_public = true;
        for (i32 at = 0; at < held.count; at++) {
            is_in_view &= is_shown(held.cards[at], R.mover);
            is_public &= is_shown(held.cards[at], NOTHING);
        }
        R.has_peeked |= !is_public;
        if (is_in_view) return;
    }
    R.has_peeked = true;
    if (R.mover != NOTHING && !(viewers_of(variable, address) >> R.mover & 1)) surprise();
}

EXPORT i32 read_secret(i32 place, i32 address) {
    look(place, address);
    bool is_nothing = !AT(Variable, place)->is_zone && plain(WORD(address)) == NOTHING;
    return is_nothing ? NOTHING : WORD(address);
}

EXPORT List read_secrets(i32 place, i32 address, i32 count) {
    List values = new_list(count);
    for (i32 at = 0; at < count; at++) ENTRIES(values)[at] = read_secret(place, address + 4 * at);
    return values;
}
