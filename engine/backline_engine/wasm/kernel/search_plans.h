/* The tree of one turn, which planning grows and rollouts follow. */
#ifndef SEARCH_PLANS_H
#define SEARCH_PLANS_H

#include "search.h"

/* A decision that a move has led to, and how often. */
typedef struct Outcome {
    struct Decision *decision;
    struct Outcome *other;
    i32 weight;
} Outcome;

typedef struct {
    Move move;
    KnownMove *known;
    Outcome *outcomes;
    i32 option, visits, samples, outcome_count;
    bool is_gamble, is_settled;
    double ended; /* The sum over the samples that ended the turn. */
    double total, squares, value;
} Branch;

typedef struct Decision {
    struct Decision *same_bucket, *parent;
    const Branch *reached_by;
    u64 key, luck;
    i32 position, depth, gambles, visits, count, tried;
    bool is_settled;
    double value;
    Branch branches[]; /* Those that have been tried come first. */
} Decision;

/* search_plans.c */

extern Decision *plan_root;

/* search_sequels.c */

/* An option, and then the best moves as far as the first gamble. */
typedef struct {
    i32 option;
    bool is_runner_up; /* It takes the second best move at the decision after the option. */
} Plan;

/* Of those that have been tried. NULL if there is only `except`. */
const Branch *best_branch(const Decision *decision, const Branch *except);
/* False if the option has no runner-up. */
bool find_runner_up(i32 option, double *value);
/* Plays it for as long as it fits the world in play. */
void follow_plan(Plan followed);
void note_plan(i32 option);

/* search_rollouts.c */

/* The options have their values at the end of the turn, and each line of that search took about
   `line_cost` steps. False if too few rollouts would fit. */
bool begin_rollouts(u64 line_cost);
bool step_rollouts(void);
void conclude_rollouts(void);

#endif
