/* The worlds that a search imagines. */
#include "search.h"

void redraw(u64 seed) {
    if (search.may_redeal) {
        sample(search.seat, seed);
        effort += 3 * (u64)card_count();
    } else {
        CHANCE->state = next_number(&(Dice){seed});
    }
}

void draw_world(u64 number) {
    load(ENTRIES(search.worlds)[number % (u64)LENGTH(search.worlds)]);
    redraw(next_number(&(Dice){search.luck + number}));
    effort += 20 + (u64)state_words() / 16;
}
