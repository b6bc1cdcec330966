/* Keeps track of who knows what about the cards in secret zones, as `knowledge/masks.py` does.

   Each card has one record, so a sample changes a card wherever it lies by changing that. */
#include "watching.h"

#define MOST_CARDS 100000

/* Saved positions share the list of cards until one of them changes it. */
static void own_cards(i32 more) {
    i32 count = card_count();
    if (S.cards == R.own_cards && count + more <= R.card_room) return;
    if (count + more > MOST_CARDS) fault(BEYOND);
    R.card_room = count + more + 16 + count / 4;
    List cards = new_list(R.card_room * WORDS_OF(Card));
    copy_words(AT(i32, cards), AT(i32, S.cards), 1 + LENGTH(S.cards));
    spend(count >> 8);
    S.cards = R.own_cards = cards;
}

Card *changed_card(i32 card) {
    if (S.cards != R.own_cards) own_cards(0);
    return AT(Card, S.cards + 4) + (card - HIDDEN);
}

i32 new_card(i32 value, Seats known, List guess) {
    own_cards(1);
    i32 card = HIDDEN + card_count();
    LENGTH(S.cards) += WORDS_OF(Card);
    *changed_card(card) = (Card){.value = value, .known = known, .guess = guess};
    return card;
}

/* For the cards that are made next. */
List new_guess(List among, bool repeats) {
    List guess = new_list(WORDS_OF(Guess) + LENGTH(among));
    *AT(Guess, guess + 4) = (Guess){.group = card_count(), .repeats = repeats};
    copy_words(ENTRIES(guess) + WORDS_OF(Guess), ENTRIES(among), LENGTH(among));
    return guess;
}

static void find_cards(i32 value, i32 depth, List found) {
    if (depth && value != NOTHING) {
        EACH(entry, value) find_cards(entry, depth - 1, found);
    } else if (is_card(value)) {
        /* Nothing else is made meanwhile, so the list can grow in place. */
        new_list(0);
        append(found, value);
    }
}

EXPORT List cards_in(i32 value, i32 depth) {
    List found = new_list(0);
    find_cards(value, depth, found);
    return found;
}

void surprise(void) {
    if (R.is_looking_ahead) fault(UNFORESEEABLE);
    S.exposed = SURPRISED;
}

EXPORT void show_card(i32 value, i32 seat) {
    if (!is_unknown(value, NOTHING)) return;
    R.has_peeked = true;
    if (R.mover != NOTHING && (seat == NOTHING || seat == R.mover) && !is_known(value, R.mover))
        surprise();
    if (card_of(value)->known & bit_of(seat)) return;
    if (is_watched()) watch_show(value, seat);
    changed_card(value)->known |= bit_of(seat);
    S.exposed |= REVEALED;
}

EXPORT void show(List cards, i32 seat) {
    EACH(card, cards) show_card(card, seat);
}

void show_to_viewers(List cards, Seats viewers) {
    for (; viewers; viewers &= viewers - 1) show(cards, __builtin_ctz((u32)viewers));
}

EXPORT void reveal(List cards, i32 seat) {
    spend(1 + (LENGTH(cards) >> 2));
    show(cards, seat);
    EACH(card, cards) changed_card(card)->shown |= bit_of(seat);
    S.has_shown = true;
    S.exposed |= REVEALED;
}

/* `cards` as they enter a secret zone. Any that is no secret by now, all have watched. */
List concealed(List cards) {
    List made = new_list(LENGTH(cards));
    spend(LENGTH(cards) * (1 + (card_count() >> 12)) >> 1);
    own_cards(LENGTH(cards));
    EACH(card, cards) {
        bool is_kept = is_unknown(card, NOTHING);
        ENTRIES(made)[card_at] = is_kept ? card : new_card(needed(plain(card)), TO_ALL, 0);
    }
    return made;
}

/* `values` as cards that only `knowers` can name. */
List guessed(List values, List among, Seats knowers) {
    List made = new_list(LENGTH(values)), guess = 0;
    among = sort_in_place(plain_deep(among, 1));
    i32 count = LENGTH(among);
    spend((LENGTH(values) + (count >> 3)) * (1 + (card_count() >> 12)));
    if (knowers == EVERYONE || count <= LENGTH(values) ||
        ENTRIES(among)[0] == ENTRIES(among)[count - 1])
        knowers = TO_ALL;
    else
        guess = new_guess(among, false);
    EACH(value, values) ENTRIES(made)[value_at] = new_card(needed(plain(value)), knowers, guess);
    return made;
}

/* A seat that loses track of a card still knows what it was that went in. */
static void note_knowers(i32 card) {
    i32 group = guess_of(card)->group, end = HIDDEN + group;
    Seats knowers = EVERYONE;
    for (; end < HIDDEN + card_count() && card_of(end)->guess && guess_of(end)->group == group;
         end++) {
        if (!(card_of(end)->known & TO_ALL)) knowers &= card_of(end)->known;
    }
    if (!(knowers & ~guess_of(card)->knowers)) return;
    List guess = knowers == EVERYONE ? 0 : copy_of(card_of(card)->guess);
    if (guess) AT(Guess, guess + 4)->knowers |= knowers;
    for (i32 member = HIDDEN + group; member < end; member++) changed_card(member)->guess = guess;
}

static void merge_pool(i32 from, i32 into) {
    Card *cards = changed_card(HIDDEN);
    spend(card_count() >> 6);
    for (i32 at = 0, count = card_count(); at < count; at++) {
        if (cards[at].pool == from) cards[at].pool = into;
    }
}

/* From now on only `viewers` can tell one of `cards` from another. */
void mix(List cards, Seats viewers) {
    i32 pool = 0;
    spend((LENGTH(cards) + 8) * (1 + (card_count() >> 12)) >> 2);
    EACH(card, cards) {
        if (!is_card(card)) continue;
        if (card_of(card)->guess) note_knowers(card);
        i32 own = is_known(card, NOTHING) ? 0 : card_of(card)->pool;
        if (own && pool && own != pool) merge_pool(own, pool);
        if (!pool) pool = own;
    }
    if (!pool) pool = ++S.pools;
    EACH(card, cards) {
        if (!is_card(card)) continue;
        Card *changed = changed_card(card);
        changed->pool = pool;
        changed->known = viewers;
    }
}

void bury(i32 value) {
    if (is_unknown(value, NOTHING) && card_of(value)->pool) changed_card(value)->is_buried = true;
}

/* Of identical cards, the one that is meant: that very one, or else one that all know of. */
i32 position_of(i32 card, const i32 *cards, i32 count) {
    i32 value = plain(card), first = -1, known = -1;
    for (i32 at = 0; at < count; at++) {
        if (cards[at] == card) return at;
        if (plain(cards[at]) != value) continue;
        if (first < 0) first = at;
        if (known < 0 && !is_unknown(cards[at], NOTHING)) known = at;
    }
    if (first < 0) fault(BROKEN);
    return known < 0 ? first : known;
}
