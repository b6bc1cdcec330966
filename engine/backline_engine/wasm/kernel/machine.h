/* All that a search or a playout may do with a game. Any of it may fault: see `catching`.

   There is one position in play. `save` and `restore`, or `keep` and `load`, stand in for clones.
 */
#ifndef MACHINE_H
#define MACHINE_H

#include "kernel.h"

/* With `is_listed` on its line, the value is a list in the scratch space: see `keep_move`. */
typedef struct {
    i32 line;
    i32 value;
} Move;

/* The steps that the rules have taken in all. It is the same on every run. */
extern u64 effort;

INLINE void refuel(void) { R.fuel = R.fuel_limit; }
INLINE void count_effort(void) { effort += (u64)(R.fuel_limit - R.fuel); }
INLINE bool is_over(void) { return S.pc == OVER; }

/* machine.c */

/* Takes a table that is not yet set up to its first decision. */
void begin(void);
/* For S.you. `moves` has room for LIMIT_MOVES. There is always one. */
i32 list_moves(Move *moves);
/* While several decide at once, this seals the move, and the last one sets the game going. */
void play(Move move);
/* Finds any of the moves on offer with equal chance, trying out no more of them than it must. */
Move random_move(Dice *dice);
Move keep_move(Move move);
/* Writes it as a step, at R.noted. */
void note_move(Move move);
/* As good as never 0. */
u64 move_hash(Move move);
/* After a fault, puts the registers back. The position is ruined. */
void recover(void);

/* gathering.c */

bool is_deciding(i32 seat);
/* Whether `seat` has sealed any move so far. */
bool has_answered(i32 seat);
/* Makes `seat` the one to act, with nobody else having answered yet. */
void reopen(i32 seat);

/* outcomes.c */

i32 score_of(i32 seat);
/* The game's own estimate, or else the score. */
i32 worth_of(i32 seat);
/* For each player, the first of those that win or lose with it. */
void find_sides(i32 *sides);
/* Once it is over, each player's share of WIN. */
void find_returns(i32 *returns);

/* worlds.c */

/* Lets `choose_move` draw on the steps noted from `start`, which is in play, and kept. */
void infer_from(i32 start);

/* sampling.c */

/* Deals afresh what `seat` does not know, and gives the position new chance. */
void sample(i32 seat, u64 seed);
/* Equal for two positions only if `seat` sees the same in both. */
u64 key_for(i32 seat);
/* Of everything, secrets and spent names included. */
u64 whole_key(void);

#endif
