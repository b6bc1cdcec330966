/* Worlds that agree with what one seat knows, as in `knowledge/sampling.py`. */
#include "knowledge.h"
#include "machine.h"

#define MOST_TRIES 2000
/* For each card that a try deals, and each two seats whose teams it compares. */
#define TRY_COST 6

static void mark_cards_in_zones(i32 *marks) {
    EACH(place, G.secrets) {
        if (!AT(Variable, place)->is_zone) continue;
        EACH_SLOT(address, AT(Variable, place)) {
            EACH(card, WORD(address)) marks[card - HIDDEN] = true;
        }
    }
}

static void strike_out(List list, i32 at) { ENTRIES(list)[at] = ENTRIES(list)[--LENGTH(list)]; }

/* For the cards from `first` on that were guessed together. Gives the card after them. */
static i32 guess_afresh(i32 first, i32 seat, const i32 *is_in_zone, Dice *dice) {
    const Guess guess = *guess_of(first);
    List record = card_of(first)->guess, left = new_list(LENGTH(record) - WORDS_OF(Guess));
    i32 end = first;
    copy_words(ENTRIES(left), ENTRIES(record) + WORDS_OF(Guess), LENGTH(left));
    while (end < HIDDEN + card_count() && card_of(end)->guess &&
           guess_of(end)->group == guess.group)
        end++;
    if (guess.knowers >> seat & 1) return end;
    for (i32 card = first; card < end && !guess.repeats; card++) {
        i32 at = is_known(card, seat) ? position(card, left, 0) : 0;
        if (at) strike_out(left, at - 1);
    }
    for (i32 card = first; card < end && LENGTH(left); card++) {
        if (is_known(card, seat)) continue;
        i32 at = below(dice, LENGTH(left));
        /* No zone holds `nothing`. */
        while (is_in_zone[card - HIDDEN] && ENTRIES(left)[at] == NOTHING && LENGTH(left) > 1)
            at = below(dice, LENGTH(left));
        changed_card(card)->value = ENTRIES(left)[at];
        if (!guess.repeats) strike_out(left, at);
    }
    return end;
}

static void deal_afresh(i32 seat, Dice *dice) {
    i32 count = card_count(), *is_in_zone = NULL;
    for (i32 card = HIDDEN; card < HIDDEN + count;) {
        if (!card_of(card)->guess || (card_of(card)->known & TO_ALL && guess_of(card)->repeats)) {
            card++;
            continue;
        }
        if (!is_in_zone) mark_cards_in_zones(is_in_zone = ENTRIES(zeros(count)));
        card = guess_afresh(card, seat, is_in_zone, dice);
    }
    /* Each pool is shuffled as its cards are met: the new one changes places with any so far. */
    i32 *sizes = ENTRIES(zeros(S.pools + 1)), *members = ENTRIES(new_list(S.pools + 1));
    Card *cards = changed_card(HIDDEN);
    Seats own = TO_ALL | 1 << seat;
    for (i32 at = 0; at < count; at++) sizes[cards[at].pool] += !(cards[at].known & own);
    for (i32 pool = 1; pool <= S.pools; pool++) members[pool] = empty_with_room(sizes[pool]);
    for (i32 at = 0; at < count; at++) {
        if (!cards[at].pool || cards[at].known & own) continue;
        List met = members[cards[at].pool];
        append(met, at);
        Card *other = &cards[ENTRIES(met)[below(dice, LENGTH(met))]];
        i32 value = other->value;
        other->value = cards[at].value;
        cards[at].value = value;
    }
}

static void sort_groups(void) {
    EACH(place, G.secrets) {
        if (!AT(Variable, place)->is_group) continue;
        EACH_SLOT(address, AT(Variable, place)) {
            if (LENGTH(WORD(address)) > 1) WORD(address) = sort_in_place(copy_of(WORD(address)));
        }
    }
}

/* Lets `seats` know what lies in their view. Gives a hash of which slots `seat` sees into. */
static u64 know_open_slots(Seats seats, i32 seat) {
    u64 hash = 0;
    EACH(place, G.secrets) {
        const Variable *variable = AT(Variable, place);
        EACH_SLOT(address, variable) {
            Seats viewers = viewers_of(variable, address);
            Held held = held_at(variable, address);
            hash = hashed(hash + 1, viewers >> seat & 1);
            for (i32 at = 0; viewers & seats && at < held.count; at++) {
                if (is_card(held.cards[at])) changed_card(held.cards[at])->known |= viewers & seats;
            }
        }
    }
    return hash;
}

void sample(i32 seat, u64 seed) {
    Dice dice = {seed};
    CHANCE->state = next_number(&dice);
    reopen(seat);
    if (!card_count()) return;
    refuel();
    u64 in_view = G.hides_who_knows ? know_open_slots(1 << seat, seat) : 0;
    /* Whose places a seat can see tells it who is in its team, so a sample must agree with that. */
    for (i32 tries = 0; tries < MOST_TRIES; tries++) {
        deal_afresh(seat, &dice);
        refuel();
        if (!G.hides_who_knows || !G.team || know_open_slots(0, seat) == in_view) break;
        /* A large table may need many tries, which a search must pay for. */
        count_effort();
        effort += TRY_COST * (u64)(card_count() + player_count() * player_count());
    }
    sort_groups();
    effort += (u64)card_count();
    if (!G.hides_who_knows) return;
    /* What the others have been shown, and even that they have, is their secret. */
    for (i32 card = HIDDEN; card < HIDDEN + card_count(); card++) {
        changed_card(card)->known &= TO_ALL | 1 << seat;
        changed_card(card)->shown &= TO_ALL | 1 << seat;
    }
    know_open_slots(~(1 << seat), seat);
}

/* With EVERYONE as the seat, nothing is left out. */
static u64 hashed_value(u64 hash, i32 value, i32 depth, i32 seat) {
    if (!depth || value == NOTHING)
        return hashed(hash, seat != EVERYONE && is_unknown(value, seat) ? HIDDEN : plain(value));
    EACH(entry, value) {
        hash = depth > 1 || entry >= HIDDEN ? hashed_value(hash, entry, depth - 1, seat)
                                            : hashed(hash, entry);
    }
    return hashed(hash, ~LENGTH(value));
}

static u64 hashed_slots(u64 hash, i32 first, i32 end, i32 seat) {
    const Slot *slot = slot_at(first);
    for (i32 address = first; address < end; address += 4, slot++) {
        i32 value = WORD(address);
        hash = slot->depth || value >= HIDDEN ? hashed_value(hash, value, slot->depth, seat)
                                              : hashed(hash, value);
    }
    return hash;
}

static u64 hashed_frames(i32 seat) {
    u64 hash = hashed(hashed(hashed(hashed(1, S.pc), S.you), S.turn), S.turn_seat);
    for (const Frame *frame = AT(Frame, G.frames); frame <= AT(Frame, S.frame); frame++) {
        hash = hashed(hash, frame->return_to);
        for (i32 at = 1; frame->saved && at < LENGTH(frame->saved); at++) {
            const i32 *saved = ENTRIES(frame->saved);
            hash = hashed_value(hash, saved[at], slot_at(saved[0] + 4 * (at - 1))->depth, seat);
        }
    }
    return hash;
}

u64 key_for(i32 seat) {
    i32 top = R.top;
    u64 hash = hashed_slots(hashed_frames(seat), SLOTS_AT, G.first_secret, seat);
    EACH(place, G.secrets) {
        const Variable *variable = AT(Variable, place);
        if (!variable->is_group) hash = hashed_slots(hash, variable->first, variable->end, seat);
        for (i32 address = variable->first; variable->is_group && address < variable->end;
             address += 4) {
            /* Where an unknown card lies in a group would tell what it is. */
            EACH(card, WORD(address))
                hash = is_known(card, seat) ? hashed(hash, plain(card)) : hash;
            hash = hashed(hash, ~LENGTH(WORD(address)));
        }
    }
    EACH(address, needed_names()) hash = hashed_slots(hash, address, address + 4, seat);
    EACH(answer, S.answers ? S.answers : EMPTY) {
        hash = answer_at == seat ? hashed_value(hash, answer, 1, seat)
                                 : hashed(hash, is_deciding(answer_at));
    }
    R.top = top;
    effort += (u64)(G.first_local - SLOTS_AT) >> 4;
    return hash;
}

u64 whole_key(void) {
    return hashed(hashed_slots(hashed_frames(EVERYONE), SLOTS_AT, G.frames, EVERYONE),
                  card_count());
}
