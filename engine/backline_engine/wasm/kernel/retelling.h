/* Plays a past again with guesses at all that its seat did not see, and says how well they fit. */
#ifndef RETELLING_H
#define RETELLING_H

#include "watching.h"

/* A guess at a move is a List: these words, its values, and then the origin of each, if it is a
   card. A card goes by its origin, so the move stays the same one when the deal is changed. */
typedef struct {
    i32 seat;
    i32 options;
    i32 line; /* Or BY_NUMBER, and then `count` is its place among those on offer. */
    i32 count;
} GuessedMove;

#define BY_NUMBER (-1)

/* A guess at an outcome is a List: these words, and then its values. */
typedef struct {
    i32 faces; /* 0 for a shuffle. */
    i32 is_private;
} GuessedOutcome;

/* In place of a value that was rolled: whichever face has this place. */
INLINE i32 face_numbered(i32 number) { return NOTHING + 1 + (number & 0xFFFF); }

INLINE GuessedMove *move_head(List guess) { return AT(GuessedMove, guess + 4); }
INLINE GuessedOutcome *outcome_head(List guess) { return AT(GuessedOutcome, guess + 4); }
INLINE i32 *move_values(List guess) { return ENTRIES(guess) + WORDS_OF(GuessedMove); }
INLINE i32 *outcome_values(List guess) { return ENTRIES(guess) + WORDS_OF(GuessedOutcome); }
INLINE i32 outcome_size(List guess) { return LENGTH(guess) - WORDS_OF(GuessedOutcome); }

/* One stretch as it was last played. Its lists are shared, and so never changed. */
typedef struct {
    List moves, outcomes;
    i32 after; /* The position, saved. 0 if play could not go on. */
    List account;
    List origins;  /* Of its cards. */
    List seen;     /* The origins of the cards that the seat was rightly shown. */
    List suspects; /* Of all that mattered. */
    i32 misses;    /* How far the cards shown are from the right ones. */
    i32 errors;    /* How many other things are wrong. */
    i32 unsaid;    /* The lines of the log from the first wrong one on. */
    i32 culprit;   /* The origin of a card that should have been `wanted`. */
    i32 wanted;
} Stretch;

#define UNTOLD                                                                                     \
    ((Stretch){                                                                                    \
        .moves = EMPTY, .outcomes = EMPTY, .origins = EMPTY, .seen = EMPTY, .suspects = EMPTY})

/* What comes first counts most, since all that follows a mistake may be wrong because of it. */
INLINE i32 misfit_of(const Stretch *stretch) {
    return stretch->errors + (stretch->misses > 0) + 8 * stretch->unsaid;
}

extern Dice guessing;
/* The `effort` at which to give up. */
extern u64 guessing_ends;

/* retelling.c */

/* Plays `story[at]` again, from where the one before it ends. */
void retell(Stretch *story, i32 at);
/* The guess that a card came from, or 0. */
List guess_behind(const Stretch *story, i32 origin);
/* The same, made the story's own so that it may be changed. */
List own_guess(Stretch *story, i32 at, i32 event);

/* improving.c */

/* Tries each other move and roll of a stretch in turn, until it fits within `enough`. */
void improve(Stretch *story, i32 at, i32 enough);

/* inference.c */

extern Stretch best_story[MOST_STRETCHES];

/* Each gives whether `best_story` now fits the whole past. */
bool find_story(void);
/* Makes it owe little to what it was, and less still if that was the first one found. */
bool vary_story(bool is_first);
/* Whether so many whole new deals of the cards that the seat has not seen all fit. */
bool does_any_deal_fit(i32 tries);

/* worlds.c */

/* Kept positions that agree with `past`, if any, for a search of so much `work`. `sample` leaves
   alone whatever in them the past bears on, so it keeps them in agreement. */
List worlds_to_search(u64 seed, i32 work);
/* For a game that is played in the sandbox, with its steps noted up to `noted`. Gives the hash of a
   move if the game is solved, or else 0 and perhaps `worlds`. The position stays as it was. */
u64 draw_on_steps(i32 seat, i32 work, Dice *dice, i32 noted, List *worlds);

#endif
