/* The worlds that a search imagines. */
#include "knowledge.h"
#include "search.h"

void redraw(u64 seed) {
    sample(search.seat, seed);
    effort += 3 * (u64)card_count();
}

void draw_world(u64 number) {
    load(ENTRIES(search.worlds)[number % (u64)LENGTH(search.worlds)]);
    redraw(next_number(&(Dice){search.luck + number}));
    effort += 20 + (u64)state_words() / 16;
}

bool has_own_secret(void) {
    for (i32 card = HIDDEN; card < HIDDEN + card_count(); card++) {
        if (!card_of(card)->pool && !card_of(card)->guess) continue;
        for (i32 other = 0; is_known(card, search.seat) && other < player_count(); other++) {
            if (!is_known(card, other)) return true;
        }
    }
    return false;
}

void draw_world_for_other(u64 number) {
    i32 other = (search.seat + 1 + below(&search.dice, player_count() - 1)) % player_count();
    draw_world(number);
    sample(other, next_number(&search.dice));
    reopen(search.seat);
    effort += 3 * (u64)card_count();
}
