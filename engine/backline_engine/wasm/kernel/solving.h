/* Solves a small game with secrets, from the root of `past`, which everyone knows alike. */
#ifndef SOLVING_H
#define SOLVING_H

#include "watching.h"

#define CHANCE_FORK (-1)
#define NO_FORK (-2)

/* The forks of the tree lie in one array, each followed by all that are under it. */
typedef struct {
    i32 seat;         /* Or CHANCE_FORK, or NO_FORK at a leaf. */
    i32 end;          /* The first fork that is not under it. */
    i32 data;         /* Its Situation, or a leaf's Payoff for each player. */
    float likelihood; /* Under a fork of chance. */
} Fork;

typedef struct {
    float score, share;
    float utility;
} Payoff;

typedef struct {
    Move move;
    double regret, weight;
    float odds;
} Alternative;

/* The decisions that a seat cannot tell apart. */
typedef struct {
    u64 key;
    u64 menu;
    i32 seat;
    i32 count;
    i32 earlier; /* The Situation made before it. */
    i32 same_bucket;
    Alternative alternatives[];
} Situation;

typedef struct {
    Fork *forks;
    i32 count;
    i32 last_situation;
} WholeTree;

extern WholeTree whole_tree;

INLINE u64 after_own_move(u64 key, Move move) { return hashed(key ^ move_hash(move), 0); }

/* solving_tree.c */

/* False if it would take more than `steps`, or if what the leaves are worth is unclear. */
bool grow_whole_tree(i32 steps);

/* solving.c */

/* The hash of a move for the seat of `past`, or 0 if the game takes more than `work` to solve. */
u64 solved_move(i32 work, Dice *dice);

#endif
