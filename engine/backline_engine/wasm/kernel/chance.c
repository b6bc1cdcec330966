/* Rolls and shuffles, and the steps that note or dictate their outcomes. */
#include "watching.h"

#define MOST_EVEN_FACES 100

EvenRoll even_roll;

void scramble(Dice *dice, i32 *entries, i32 count) {
    while (count > 1) {
        i32 at = below(dice, count--), entry = entries[at];
        entries[at] = entries[count];
        entries[count] = entry;
    }
}

void note_step(i32 what, const i32 *values, i32 count) {
    if (count + 2 > (SCRATCH_AT - R.noted) / 4) fault(BEYOND);
    i32 *step = AT(i32, R.noted);
    step[0] = what;
    step[1] = count;
    for (i32 at = 0; at < count; at++) step[2 + at] = plain(values[at]);
    R.noted += 4 * (2 + count);
}

/* An answer that is only being tried out is no part of the record. */
INLINE bool is_dictated(void) { return R.dictated && !R.gather; }

static void note_outcome(List outcome) {
    if (R.noted && !R.gather) note_step(CHANCE_STEP, ENTRIES(outcome), LENGTH(outcome));
}

static const i32 *dictated_outcome(i32 count) {
    const i32 *step = AT(i32, R.dictated);
    if (step[0] != CHANCE_STEP || step[1] != count) fault(MISFIT);
    R.dictated += 4 * (2 + count);
    return step + 2;
}

/* Both pick among identical cards as `chance.py` does for a record. */
static void roll_as_dictated(List rolled, List faces) {
    const i32 *values = dictated_outcome(LENGTH(rolled));
    for (i32 at = 0; at < LENGTH(rolled); at++) {
        i32 face = LENGTH(faces) - 1;
        while (face >= 0 && plain(ENTRIES(faces)[face]) != values[at]) face--;
        if (face < 0) fault(MISFIT);
        ENTRIES(rolled)[at] = ENTRIES(faces)[face];
    }
}

static void shuffle_as_dictated(i32 *cards, i32 count) {
    const i32 *values = dictated_outcome(count);
    for (i32 at = 0; at < count; at++) {
        i32 from = at;
        while (from < count && plain(cards[from]) != values[at]) from++;
        if (from == count) fault(MISFIT);
        i32 card = cards[from];
        for (; from > at; from--) cards[from] = cards[from - 1];
        cards[at] = card;
    }
}

static void roll_evenly(List rolled, List faces) {
    i32 sides = LENGTH(faces), lap = even_roll.number / sides;
    List order = new_list(sides);
    for (i32 die = 0; die < LENGTH(rolled); die++) {
        /* The second die slips a place at each lap, so that it and the first show every pair. */
        bool is_paired = die < 2;
        Dice dice = {hashed(hashed(even_roll.series, die), is_paired ? lap / sides : lap)};
        copy_words(ENTRIES(order), ENTRIES(faces), sides);
        scramble(&dice, ENTRIES(order), sides);
        ENTRIES(rolled)[die] = ENTRIES(order)[(even_roll.number + (die == 1) * lap) % sides];
    }
    effort += 2 * (u64)sides * (u64)LENGTH(rolled);
    even_roll.is_due = false;
}

/* With `among`, the others can only guess what came up. */
EXPORT List roll(List faces, i32 count, List among) {
    surprise();
    count = greater(count, 0);
    check_length(count);
    spend(2 * count + (LENGTH(faces) >> 3));
    if (!LENGTH(faces)) fault(BROKEN);
    EACH(face, faces) needed(face);
    List rolled = new_list(count);
    if (is_watched() && watch_roll(rolled, faces, among)) {
        /* It has been steered. */
    } else if (is_dictated()) {
        roll_as_dictated(rolled, faces);
    } else if (RARELY(even_roll.is_due) && LENGTH(faces) <= MOST_EVEN_FACES) {
        roll_evenly(rolled, faces);
    } else {
        for (i32 at = 0; at < count; at++)
            ENTRIES(rolled)[at] = ENTRIES(faces)[below(CHANCE, LENGTH(faces))];
    }
    rolled = detached(rolled);
    note_outcome(rolled);
    if (among && !LENGTH(cards_in(rolled, 1))) {
        EACH(face, rolled)
            ENTRIES(rolled)[face_at] = ENTRIES(guessed(list_of_one(face), among, 0))[0];
    }
    if (is_watched()) watch_outcome(among && !LENGTH(cards_in(faces, 1)) ? rolled : EMPTY, 0);
    return rolled;
}

EXPORT void shuffle(i32 place, i32 address) {
    const Variable *zone = AT(Variable, place);
    surprise();
    i32 count = LENGTH(WORD(address));
    spend(2 * count + (count >> 3));
    List cards = copy_of(WORD(address));
    bool was_steered = is_watched() && watch_shuffle(cards);
    if (!was_steered && is_dictated()) {
        shuffle_as_dictated(ENTRIES(cards), count);
    } else if (!was_steered) {
        /* It takes one number, so that a card more or less leaves later chance as it was. */
        scramble(&(Dice){next_number(CHANCE)}, ENTRIES(cards), count);
    }
    note_outcome(cards);
    if (is_watched()) watch_outcome(cards, zone->is_group ? 0 : viewers_of(zone, address));
    if (zone->seen_by) {
        detach(cards);
        mix(cards, viewers_of(zone, address));
    }
    if (zone->is_group) sort_in_place(cards);
    if (zone->is_top_face_up && count) show_card(ENTRIES(cards)[0], NOTHING);
    WORD(address) = cards;
}
