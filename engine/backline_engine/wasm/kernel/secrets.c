/* Makes secret cards of private values, and stores secret values, as `knowledge/hiding.py` and
   `knowledge/secret_store.py` do. */
#include "watching.h"

static List seated(List candidates, bool holds_players) {
    if (!holds_players) return candidates;
    List found = empty_with_room(LENGTH(candidates));
    EACH(seat, candidates) {
        if (seat < seat_count()) append(found, seat);
    }
    return found;
}

EXPORT List candidates(i32 private) {
    return seated(AT(Private, private)->candidates, AT(Private, private)->holds_players);
}

static Seats knowers_of(i32 card) {
    return is_known(card, NOTHING) ? EVERYONE : card_of(card)->known;
}

static bool has_card(const i32 *cards, i32 count, i32 card) {
    while (count--) {
        if (cards[count] == card) return true;
    }
    return false;
}

static i32 hidden_from(Seats knowers, i32 private, i32 value, i32 depth, List kept) {
    if (value == NOTHING) return value;
    if (depth) {
        List list = new_list(LENGTH(value));
        EACH(entry, value)
            ENTRIES(list)[entry_at] = hidden_from(knowers, private, entry, depth - 1, kept);
        return list;
    }
    if (is_card(value) && (AT(Private, private)->is_copied || !(knowers_of(value) & ~knowers) ||
                           has_card(ENTRIES(kept), LENGTH(kept), value)))
        return value;
    return ENTRIES(guessed(list_of_one(value), candidates(private), knowers))[0];
}

/* The cards of `kept` stay as they are. */
i32 hidden(i32 private, i32 value, i32 depth, List kept) {
    /* Look-ahead goes only where its player can see, and is then thrown away. */
    if (R.is_looking_ahead) return value;
    Seats knowers = EVERYONE;
    EACH(address, AT(Private, private)->inputs) {
        EACH(card, cards_in(WORD(address), slot_at(address)->depth)) knowers &= knowers_of(card);
    }
    if (AT(Private, private)->is_movers_only)
        knowers &= R.mover != NOTHING && S.exposed != SURPRISED ? 1 << R.mover : 0;
    return hidden_from(knowers, private, value, depth, kept);
}

static bool is_secret_value(i32 card) {
    EACH(place, G.secrets) {
        const Variable *variable = AT(Variable, place);
        i32 count = variable->is_zone ? 0 : (variable->end - variable->first) / 4;
        spend(count >> 3);
        if (has_card(AT(i32, variable->first), count, card)) return true;
    }
    return false;
}

/* A pick among secret values is a copy. As the very card, it would tell whose it was. */
List detached(List picked) {
    if (!G.has_secret_values) return picked;
    List list = new_list(LENGTH(picked));
    EACH(card, picked)
        ENTRIES(list)[card_at] = is_card(card) && is_secret_value(card) ? plain(card) : card;
    return list;
}

/* A move names only a sort of card. The rules must get the cards themselves. */
EXPORT List very_cards(List named, List among) {
    List picked = new_list(LENGTH(named));
    i32 count = LENGTH(among), *rest = ENTRIES(copy_of(among));
    EACH(card, named) {
        i32 at = position_of(card, rest, count--);
        ENTRIES(picked)[card_at] = rest[at];
        copy_words(rest + at, rest + at + 1, count - at);
    }
    return detached(picked);
}

/* To everyone else, each value could have been any other that was on offer. */
EXPORT List chosen_in_private(List chosen, List source, List among) {
    if (!LENGTH(cards_in(chosen, 1))) return guessed(chosen, among, 1 << S.you);
    mix(source, 1 << S.you);
    return chosen;
}

static void keep_shown(i32 old, i32 card) {
    for (i32 seat = 0; seat < seat_count(); seat++) {
        if (!is_shown(old, seat)) continue;
        changed_card(card)->known |= 1 << seat;
        changed_card(card)->shown |= 1 << seat;
    }
}

/* Each value becomes one that those who cannot see it can only guess. */
EXPORT void blur(i32 place, i32 first, i32 end) {
    const Variable *variable = AT(Variable, place);
    if (R.is_looking_ahead) return;
    List guess = new_guess(seated(variable->candidates, variable->holds_players), true);
    spend((end - first + LENGTH(guess)) / 4 * (1 + (card_count() >> 12)));
    for (i32 address = first; address < end; address += 4) {
        i32 old = WORD(address);
        if (is_shown(old, NOTHING)) continue;
        if (is_watched()) watch_look(&old, 1);
        bury(old);
        i32 card = WORD(address) = new_card(plain(old), 0, guess);
        Seats viewers = viewers_of(variable, address);
        changed_card(card)->known = viewers;
        keep_shown(old, card);
    }
}

/* Parts each secret value from the card of a zone that it was set to. */
EXPORT void detach(List cards) {
    if (!G.has_secret_values) return;
    EACH(place, G.secrets) {
        if (AT(Variable, place)->is_zone) continue;
        EACH_SLOT(address, AT(Variable, place)) {
            spend(1 + (LENGTH(cards) >> 6));
            if (is_unknown(WORD(address), NOTHING) &&
                has_card(ENTRIES(cards), LENGTH(cards), WORD(address)))
                blur(place, address, address + 4);
        }
    }
}

EXPORT void store_secret(i32 place, i32 address, i32 value, i32 how, i32 builds_on_old) {
    i32 old = WORD(address);
    spend(1);
    bury(old);
    if (how == STORED_AS_COPY && is_card(value)) {
        WORD(address) = value;
        show_to_viewers(list_of_one(value), viewers_of(AT(Variable, place), address));
        return;
    }
    WORD(address) = plain(value);
    if (how == STORED_AS_GUESS || (builds_on_old && is_unknown(old, NOTHING)))
        blur(place, address, address + 4);
}

/* A value that anyone could work out is no card yet, and must be one to be shown. */
EXPORT List secrets_as_cards(i32 first, i32 count) {
    List cards = new_list(count);
    for (i32 at = 0; at < count; at++) {
        i32 *value = AT(i32, first) + at;
        if (!is_card(*value)) *value = new_card(*value, TO_ALL, 0);
        ENTRIES(cards)[at] = *value;
    }
    return cards;
}
