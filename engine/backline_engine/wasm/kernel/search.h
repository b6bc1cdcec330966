/* How bots choose a move, and what the parts of a search share. docs/bots.md describes it.

   A search counts steps, never time, so a seed gives the same move anywhere. */
#ifndef SEARCH_H
#define SEARCH_H

#include "machine.h"

#define ALL_SEATS (-1)

/* search.c */

/* For the position in play, from a sample of it. `work` is in microseconds, roughly, and with none
   the move is a random one. The position, the kept space and the registers are left as they were,
   but G.reached is not, and the scratch space holds only the position and the move. */
Move choose_move(i32 seat, i32 work, u64 seed);
/* The seat's chance to win by that search, or -1 if there was nothing to search. */
extern float chosen_chance;

/* estimate.c */

/* Whether there is more to go by than the score. */
bool has_estimate(void);
/* At the root of a search. `spread` is how far a side's lead in worth can be expected to move
   before the end, or 0 if that is not known. */
void prepare_estimate(float spread, i32 work);
/* Each player's chance to win, where no result says so. Those who are not `watched` may be taken
   to stand as they did at the root. */
void estimate(Seats watched, float *chances);

/* One of the moves that the search chooses among. */
typedef struct {
    Move move;
    bool is_tried;
    bool is_runner_up; /* As for the Plan that did best. */
    double value;
    double rank; /* The highest is the best. */
    double odds; /* If any has some, the move is drawn by these. */
} Option;

/* A way to search. `step` does a little more, and is false once no more would help. `conclude`
   fills in the options, and `note_rest` notes the moves that would follow one in the same turn. */
typedef struct {
    void (*begin)(void);
    bool (*step)(void);
    void (*conclude)(void);
    void (*note_rest)(i32 option);
} Method;

typedef struct {
    i32 seat;
    List worlds; /* Kept positions that the seat cannot tell apart. */
    i32 advised; /* How many options need a sound value. 0 if only the best is wanted. */
    i32 named;   /* One more that does, or -1. */
    Dice dice;
    u64 luck; /* Seeds the numbered worlds. */
    u64 budget;
    u64 deadline;     /* In `effort`. */
    bool is_thorough; /* Whether it has the work of a hard bot, or near it. */
    Seats watched;
    i32 sides[MOST_SEATS];
    Option *options;
    i32 option_count;
    const Method *method;
} Search;

extern Search search;
extern const Method planning, tree_search;

/* search_survey.c */

/* What a few random games from the root have shown. All 0 if there was no time for any. */
typedef struct {
    bool is_duel;      /* Two sides, nothing hidden, and no chance. */
    bool is_orderless; /* A duel in which a seat's moves can mostly be made in either order. */
    float moves_a_turn;
    u64 playout_cost; /* 0 if none came to an end. */
    float spread;
} Survey;

extern Survey survey;
void take_survey(u64 steps);

/* search_worlds.c */

/* Puts the root in play, the same for the same number. */
void draw_world(u64 number);
/* Puts in play the root, in a world that the estimate rates about as it does all on average. */
void draw_typical_world(void);
/* Renews the chance of the position in play and what the seat has not seen. */
void redraw(u64 seed);
/* Whether the seat knows something, in the position in play, that a sample for another redraws. */
bool has_own_secret(void);
/* As `draw_world`, and then redraws all that one of the other seats has not seen. */
void draw_world_for_other(u64 number);

/* search_steps.c */

/* How much the samples of some gambles have differed from their own gamble's mean. */
typedef struct {
    double squares, samples;
} Luck;

/* What has been learned of one seat's move, wherever it was on offer. If the game `is_orderless`, a
 * move that has been made before in the trial counts as another: the third piece on a stack is not
 * the first. */
typedef struct KnownMove {
    u64 hash;
    Move move;
    /* For planning. */
    double rating;
    bool is_rated, is_safe, is_unsafe;
    Luck luck;
    /* For rollouts. */
    i32 glances, picks;
    /* For the tree. */
    i32 trial, played_at, plays;
    double total;
    struct KnownMove *reply;
} KnownMove;

/* Where `list_imagined` puts the moves. */
extern Move imagined[LIMIT_MOVES];

void forget_moves(void);
/* For S.you. */
KnownMove *known_move(Move move);
/* The `hash` that `known_move` would look for. */
u64 known_hash(Move move);
void count_in_trial(Move move);
i32 list_imagined(void);
void play_imagined(Move move);
/* False if the rules broke, which ruins the position: a search must outlive what it imagines. */
bool survives(Function work, i32 argument);
/* For each player, from 0 to 1, whether or not the game is over. */
void judge_position(Seats watched, float *values);
double value_for(i32 seat, Seats watched);
double chance_of(double value);
bool is_win(double value);
Seats side_of(i32 seat);

INLINE bool is_spent(void) { return effort >= search.deadline; }
INLINE u64 steps_left(void) { return is_spent() ? 0 : search.deadline - effort; }
/* A process must stay small, so a tree stops growing well before the kept space is full. */
INLINE bool has_room(void) { return R.kept_limit - R.kept_top > 16 << 20; }
/* A power of two, with a place for every so many steps of the budget. */
INLINE u32 table_size(u64 steps, u32 most) {
    u32 size = 128;
    while (size < most && size * steps < search.budget) size *= 2;
    return size;
}

INLINE bool is_surprised(void) { return S.exposed == SURPRISED; }

/* A run of decisions by one seat, in one turn. */
typedef struct {
    i32 seat, turn;
} Stint;

INLINE Stint stint_now(void) { return (Stint){S.you, S.turn}; }
INLINE bool goes_on(Stint stint) {
    return !is_over() && !S.answers && S.you == stint.seat && S.turn == stint.turn;
}

INLINE double root_of(double x) { return x > 0 ? __builtin_sqrt(x) : 0; }
INLINE double fraction(Dice *dice) {
    return (double)(next_number(dice) >> 11) / (double)(1ull << 53);
}

/* Within 0.06, from 1 up. */
INLINE double log_of(i32 x) {
    i32 whole = 31 - __builtin_clz((u32)x);
    return 0.693 * (whole - 1 + (double)x / (1 << whole));
}

typedef struct {
    double count, mean, squares;
} Moments;

INLINE void add_to(Moments *moments, double x) {
    double off = x - moments->mean;
    moments->mean += off / ++moments->count;
    moments->squares += off * (x - moments->mean);
}

INLINE double variance_of(const Moments *moments) {
    return moments->count > 1 ? moments->squares / (moments->count - 1) : 0;
}

/* search_playouts.c */

#define LONGEST_TRIAL 512

/* The moves of one trial of the tree search, as far as they fit. */
typedef struct {
    i32 number, length;
    Seats learners; /* Those whose habits and usual results it counts towards. */
    struct {
        KnownMove *known;
        i32 seat;
    } moves[LONGEST_TRIAL];
} Trial;

extern Trial this_trial;
void play_in_trial(KnownMove *known, Move move);
/* Until the game is over or `steps` are taken. `usual` has each seat's results so far. */
void finish_trial(u64 steps, const Moments *usual);
void learn_from_trial(const float *values, const Moments *usual);

/* search_tree.c and search_mixing.c */

typedef struct {
    Move move;
    KnownMove *known;
    struct Node *next; /* Where it last led, unless that was by luck. */
    const float *proof;
    i32 visits, later_visits; /* The second counts trials in which it was played at any time. */
    float total, later_total;
    float judged; /* The estimate at the end of the best line. */
    float regret, odds;
} Edge;

typedef struct Node {
    u64 key;
    struct Node *same_bucket;
    const float *proof;
    i32 seat, visits, count;
    bool is_sealed, is_judged;
    Edge edges[];
} Node;

/* At a sealed answer. Also gives the chance that it had of being drawn. */
Edge *draw_answer(Node *node, double *odds);
void regret_answer(Node *node, Edge *drawn, double odds, double value);
/* `options` are in the order of the edges. */
void mix_options(const Node *root, Option *const *options);

#endif
