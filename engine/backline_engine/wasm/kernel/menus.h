/* What the machine, look-ahead and sealed answers need of one another. */
#ifndef MENUS_H
#define MENUS_H

#include "machine.h"

/* machine.c */

/* Both go on from `pc` until play stops, and give one of the negative numbers. */
i32 run(i32 pc);
i32 probe(i32 pc);
void advance(i32 pc);
void bind(Move move);
/* Like `bind`, for a move that is really made. Gives where to go on. */
i32 take(Move move);
/* The values of a move, as they are written in a step or a sealed answer. */
List values_of(Move move);
Move move_from(const i32 *step);

/* selections.c */

/* The values that a line offers, before look-ahead. */
List options_of(const Line *line);

/* The ways to pick among a few cards, counted without being made. */
typedef struct {
    List cards;
    u32 amounts; /* A mask. */
    i32 count;
    List ways;
} Selections;

/* False if there are too many cards to count so. */
bool count_selections(const Line *line, Selections *found);
List selection_at(const Selections *selections, i32 number);

/* lookahead.c */

/* At the `choose` that play waits at. With no `moves`, this only finds the first. */
i32 completable_moves(Move *moves, Move *first);
/* At a menu that ends in `else:`, where that block begins if there is no other move, or -1. */
i32 automatic_target(void);

/* A position from which several moves are tried out. */
typedef struct {
    i32 saved;
    bool is_veiled;
} Trials;

bool is_risky(const Line *line);
bool is_completable(Trials *trials, Move move);
bool has_completable(Trials *trials, i32 line);

/* gathering.c */

/* At a Gather. False if nobody has anything to answer. */
bool ask_for_answers(void);
/* Turns the position into the private copy on which S.you is answering. */
void enter_answer(void);
/* True if it was the last that anyone had to give. */
bool seal(Move move);
i32 take_sealed_move(void);

#endif
