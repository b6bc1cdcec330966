/* The worlds that a search imagines. */
#include "knowledge.h"
#include "search.h"

#define WORLDS_COMPARED 32

void redraw(u64 seed) {
    sample(search.seat, seed);
    effort += 3 * (u64)card_count();
}

void draw_world(u64 number) {
    load(ENTRIES(search.worlds)[number % (u64)LENGTH(search.worlds)]);
    redraw(next_number(&(Dice){search.luck + number}));
    effort += 20 + (u64)state_words() / 16;
}

static float world_values[WORLDS_COMPARED];

/* A menu may be drawn from cards that its player has not been shown. Then it gives no value. */
static i32 value_world(i32 number) {
    draw_world((u64)number);
    if (list_imagined() != search.option_count) return 0;
    for (i32 at = 0; at < search.option_count; at++) {
        if (move_hash(imagined[at]) != move_hash(search.options[at].move)) return 0;
    }
    world_values[number] = (float)value_for(search.seat, search.watched);
    return 0;
}

void draw_typical_world(void) {
    double best_value = value_for(search.seat, search.watched);
    Moments all = {0};
    for (i32 at = 0; at < WORLDS_COMPARED; at++) {
        world_values[at] = -1;
        if (survives(value_world, at) && world_values[at] >= 0) add_to(&all, world_values[at]);
    }
    load(ENTRIES(search.worlds)[0]);
    for (i32 at = 0; at < WORLDS_COMPARED; at++) {
        double value = world_values[at];
        if (value < 0 || __builtin_fabs(value - all.mean) >= __builtin_fabs(best_value - all.mean))
            continue;
        best_value = value;
        draw_world((u64)at);
    }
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
