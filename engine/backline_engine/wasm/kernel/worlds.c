/* Turns stories that fit a past into positions, for a sample or for a search. */
#include "retelling.h"
#include "search.h"
#include "solving.h"

/* So many new deals must fit in a row before it is taken that any will. */
#define DEALS_TO_TRUST 24

/* Of a search's work, in microseconds. */
#define WORK_A_WORLD 200
#define SHARE_OF_WORK 6
#define LEAST_WORLDS 4
#define MOST_WORLDS 256
#define LEAST_STEPS_TO_INFER 1500000

static List worlds_found;
static i32 worlds_wanted;
/* The most work with which this game could not be solved. Its bots may differ in their work. */
static i32 too_little_to_solve;

static i32 guess_within(Function work, u64 seed, i32 steps) {
    guessing.state = seed;
    guessing_ends = effort + (u64)steps;
    recover();
    i32 result = catching(work, 0);
    recover();
    stop_watching();
    return result;
}

static i32 play_to_world(i32 unused) {
    if (!find_story() || !vary_story(true)) return unused;
    restore(best_story[past.stretches - 1].after);
    return true;
}

/* Puts a world that agrees with `past` in play, or gives false. */
EXPORT i32 find_world(u64 seed, i32 steps) { return guess_within(play_to_world, seed, steps); }

static bool is_among(i32 origin, List origins) {
    EACH(other, origins) {
        if (other == origin) return true;
    }
    return false;
}

static bool is_bound_by_past(i32 card, bool is_any_deal_good) {
    i32 origin = origin_of(card);
    if (!origin || origin_event(origin) >= MOST_OUTCOMES) return true;
    for (i32 at = origin_stretch(origin); at < past.stretches; at++) {
        if (is_among(origin, is_any_deal_good ? best_story[at].seen : best_story[at].suspects))
            return true;
    }
    return false;
}

/* Takes the cards that the past bears on out of `sample`'s hands. False if there are none. */
static bool fix_cards(bool is_any_deal_good) {
    bool has_fixed = false;
    watch.origins = best_story[past.stretches - 1].origins;
    for (i32 card = HIDDEN; card < HIDDEN + card_count(); card++) {
        const Card *own = card_of(card);
        if (is_known(card, past.seat) || !(own->pool || own->guess)) continue;
        if (own->is_buried && !origin_of(card)) continue;
        if (!is_bound_by_past(card, is_any_deal_good)) continue;
        changed_card(card)->pool = changed_card(card)->guess = 0;
        has_fixed = true;
    }
    effort += (u64)(card_count() * past.stretches);
    return has_fixed;
}

/* False if the seat has nothing left to decide in this world. */
static bool begin_answer(void) {
    reopen(past.seat);
    for (i32 at = 0; at < LENGTH(past.sealed_steps); at += 2 + ENTRIES(past.sealed_steps)[at + 1]) {
        if (!S.answers || S.you != past.seat) return false;
        if (play_on(move_from(ENTRIES(past.sealed_steps) + at))) return false;
    }
    return is_deciding(past.seat) && S.you == past.seat;
}

static i32 add_worlds(i32 unused) {
    if (!find_story()) return unused;
    bool is_any_deal_good = does_any_deal_fit(DEALS_TO_TRUST);
    for (i32 tries = 0; tries < worlds_wanted && vary_story(!tries); tries++) {
        restore(best_story[past.stretches - 1].after);
        bool has_fixed = fix_cards(is_any_deal_good);
        if (begin_answer()) append(worlds_found, keep());
        /* With nothing fixed, `sample` makes all the other worlds from this one. */
        if (!has_fixed) return unused;
        if (effort > guessing_ends) break;
    }
    /* A search that took a few worlds for all that there are would be too sure of itself. */
    if (LENGTH(worlds_found) < LEAST_WORLDS) LENGTH(worlds_found) = 0;
    return unused;
}

EXPORT List worlds_to_search(u64 seed, i32 work) {
    worlds_wanted = lesser(MOST_WORLDS, 1 + work / WORK_A_WORLD);
    worlds_found = keep_bytes(4 + 4 * worlds_wanted);
    if (work < LEAST_WORK_TO_INFER) return worlds_found;
    i32 steps = STEPS_A_MICROSECOND * (work / SHARE_OF_WORK);
    guess_within(add_worlds, seed, greater(steps, LEAST_STEPS_TO_INFER));
    return worlds_found;
}

void infer_from(i32 start) {
    R.game_start = S.pc == HALTED ? start : 0;
    too_little_to_solve = G.has_secrets ? 0 : INT32_MAX;
}

/* Makes `past` the seat's. The moves that are sealed now are the last of the steps. */
static bool recall_noted(i32 seat, i32 noted) {
    i32 count = 0, end = STEPS_AT;
    List own = EMPTY;
    for (i32 step = STEPS_AT; step < noted; step = after_step(step)) count++;
    EACH(answer, S.answers ? S.answers : EMPTY) {
        for (i32 at = 1; at < LENGTH(answer); at += 2 + ENTRIES(answer)[at + 1]) count--;
        if (answer_at == seat) own = keep_list(slice(answer, 1, LENGTH(answer)), 1);
    }
    while (count--) end = after_step(end);
    i32 bytes = end - STEPS_AT, steps = keep_bytes(bytes + 8);
    copy_words(AT(i32, steps), AT(i32, STEPS_AT), bytes / 4);
    WORD(steps + bytes) = WORD(steps + bytes + 4) = CHANCE_STEP;
    i32 written = recall(R.game_start, steps, steps + bytes, seat);
    return written && open_past(R.game_start, written, own);
}

u64 draw_on_steps(i32 seat, i32 work, Dice *dice, i32 noted, List *worlds) {
    if (!noted || !R.game_start || !G.is_watchable || work < LEAST_WORK_TO_INFER) return 0;
    bool may_be_solved = work > too_little_to_solve;
    if (!G.leaves_evidence && !may_be_solved) return 0;
    i32 real = keep();
    u64 move = 0;
    if (recall_noted(seat, noted)) {
        if (may_be_solved) move = solved_move(work, dice);
        /* To try again at every move would slow a large game down. */
        if (may_be_solved && !move) too_little_to_solve = work;
        if (!move && G.leaves_evidence) *worlds = worlds_to_search(next_number(dice), work);
    }
    recover();
    load(real);
    return move;
}
