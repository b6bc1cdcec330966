/* Finds a strategy that gives little away, by counterfactual regret minimisation.

   Each round, every seat in turn works out how much better each move would have done, and plays
   in proportion to the sum of those regrets, which is never let fall below 0. It is the average of
   the rounds, with the later ones counting for more, that approaches an equilibrium. */
#include "solving.h"
#include "search.h"

#define LEAST_SOLVING_ROUNDS 40
#define MOST_SOLVING_ROUNDS 2000
/* Fewer than a search takes, as one must follow if the game is too large. */
#define SOLVING_STEPS_A_MICROSECOND 300
#define LEAST_SOLVING_STEPS 2000000
/* For one seat's visit to one fork. */
#define VISIT_COST 3

static i32 solved_seat;

#define EACH_SITUATION(situation)                                                                  \
    for (Situation *situation = AT(Situation, whole_tree.last_situation);                          \
         situation != AT(Situation, 0); situation = AT(Situation, situation->earlier))

/* `own` is how likely the seat's own moves make the fork, times this round's weight, and `others`
   how likely all else does. */
static double value_of_fork(i32 number, double own, double others) {
    const Fork *fork = &whole_tree.forks[number];
    if (fork->seat == NO_FORK) return AT(Payoff, fork->data)[solved_seat].utility;
    if (own == 0 && others == 0) return 0;
    bool is_own = fork->seat == solved_seat, is_chance = fork->seat == CHANCE_FORK;
    Alternative *moves = is_chance ? NULL : AT(Situation, fork->data)->alternatives;
    i32 at = 0;
    double value = 0;
    for (i32 next = number + 1; next < fork->end; next = whole_tree.forks[next].end, at++) {
        double odds = is_chance ? whole_tree.forks[next].likelihood : moves[at].odds;
        double there =
            value_of_fork(next, is_own ? own * odds : own, is_own ? others : others * odds);
        value += odds * there;
        if (is_own) moves[at].regret += others * there, moves[at].weight += own * odds;
    }
    while (is_own && at) moves[--at].regret -= others * value;
    return value;
}

static void match_regrets(Situation *situation) {
    double sum = 0;
    Alternative *first = situation->alternatives, *end = first + situation->count;
    for (Alternative *it = first; it < end; it++)
        sum += it->regret = it->regret > 0 ? it->regret : 0;
    for (Alternative *it = first; it < end; it++)
        it->odds = (float)(sum > 0 ? it->regret / sum : 1.0 / situation->count);
}

/* For each situation, a chance step with its key; then each move, with its odds out of WIN. */
static i32 write_strategy(i32 unused) {
    EACH_SITUATION(situation) {
        const Alternative *first = situation->alternatives, *end = first + situation->count;
        double sum = 0;
        i32 key[] = {(i32)(situation->key >> 36), (i32)(situation->key % KEY_PART)};
        note_step(CHANCE_STEP, key, 2);
        for (const Alternative *it = first; it < end; it++) sum += it->weight;
        for (const Alternative *it = first; it < end; it++) {
            i32 odds = (i32)((sum > 0 ? it->weight / sum : it->odds) * WIN + 0.5);
            note_move(it->move);
            note_step(CHANCE_STEP, &odds, 1);
        }
    }
    return unused;
}

static bool solve_whole_tree(i32 work) {
    i32 steps = greater(LEAST_SOLVING_STEPS, SOLVING_STEPS_A_MICROSECOND * work);
    u64 end = effort + (u64)steps;
    if (G.is_cooperative || !grow_whole_tree(steps / 2) || effort >= end) return false;
    u64 most = (end - effort) / (u64)(VISIT_COST * whole_tree.count * player_count());
    if (most < LEAST_SOLVING_ROUNDS) return false;
    /* What the tree cost may depend a little on secrets from before its root. */
    most &= 3ull << (62 - __builtin_clzll(most));
    EACH_SITUATION(situation) match_regrets(situation);
    for (u64 round = 1; round <= most && round <= MOST_SOLVING_ROUNDS; round++) {
        for (solved_seat = 0; solved_seat < player_count(); solved_seat++) {
            value_of_fork(0, (double)(round * round), 1);
            EACH_SITUATION(situation) {
                if (situation->seat == solved_seat) match_regrets(situation);
            }
        }
    }
    return true;
}

/* Writes the strategy as steps and gives where they end, or 0 if `work` is too little for it. */
EXPORT i32 solve_past(i32 work) {
    if (!solve_whole_tree(work)) return 0;
    R.noted = STEPS_AT;
    catching(write_strategy, 0);
    i32 written = R.fault ? 0 : R.noted;
    R.noted = 0;
    return written;
}

static u64 after_own_steps(u64 key, List steps) {
    for (i32 at = 0; at < LENGTH(steps); at += 2 + ENTRIES(steps)[at + 1])
        key = after_own_move(key, move_from(ENTRIES(steps) + at));
    return key;
}

static u64 key_of_past(void) {
    u64 key = (u64)past.seat;
    for (i32 at = 0; at < past.stretches; at++)
        key = hashed_account(after_own_steps(key, past.own_steps[at]), past.accounts[at]);
    return after_own_steps(key, past.sealed_steps);
}

/* The situation that `past` has led to, with its key cut down as `write_strategy` cuts it. */
EXPORT u64 situation_of_past(void) {
    u64 key = key_of_past();
    return (key >> 36) * KEY_PART + key % KEY_PART;
}

u64 solved_move(i32 work, Dice *dice) {
    u64 key = key_of_past(), chosen = 0;
    if (!solve_whole_tree(work)) return 0;
    EACH_SITUATION(situation) {
        double sum = 0;
        for (i32 at = 0; situation->key == key && at < situation->count; at++) {
            const Alternative *it = &situation->alternatives[at];
            if (fraction(dice) * (sum += it->weight) < it->weight) chosen = move_hash(it->move);
        }
    }
    return chosen;
}
