/* What the seats observe of a game, and where its secret cards came from.

   Play is watched a stretch at a time. A stretch runs from one decision to the next: it is the
   set-up, or a move, or all the sealed answers to one block, with whatever follows by itself. */
#ifndef WATCHING_H
#define WATCHING_H

#include "knowledge.h"
#include "menus.h"

#define MOST_STRETCHES 1000
#define MOST_SIGHTS 4096

/* An origin says which entry of which outcome or move of which stretch a card is. 0 is none. */
#define MOST_OUTCOMES 128
#define MOST_ENTRIES 4096
INLINE i32 origin_at(i32 stretch, i32 event, i32 entry) {
    return (stretch + 1) << 20 | event << 12 | entry;
}
INLINE i32 origin_stretch(i32 origin) { return (origin >> 20) - 1; }
/* A stretch's outcomes count from 0, and its moves from MOST_OUTCOMES. */
INLINE i32 origin_event(i32 origin) { return origin >> 12 & 255; }
INLINE i32 origin_entry(i32 origin) { return origin & (MOST_ENTRIES - 1); }

/* Decides how chance falls, in place of the position's own dice. */
typedef struct {
    void (*shuffle)(List sorted_cards);
    void (*roll)(List rolled, List faces, bool is_private);
    void (*took)(Move move);
} Steering;

typedef struct {
    const Steering *steering;
    i32 settled; /* So many outcomes are dictated before any is steered. */
    i32 stretch;
    i32 outcomes;
    i32 last_unclean; /* The last outcome whose possible results were themselves a secret. */
    List origins;     /* For each card. */
    i32 site;         /* The zone that cards are on their way to, negative for a group. */
    i32 shows, lines, looks;
    i32 looked_at[MOST_SIGHTS]; /* The origins of the cards that have mattered in this stretch. */
} Watch;

extern Watch watch;

/* All that one seat observes in a stretch is a List: these words, then a site and a value for each
   card that it was shown, a hash for each line of the log, and a word for each part of its view. */
typedef struct {
    i32 asked;
    i32 shows;
    i32 lines;
} Account;

INLINE const Account *account_head(List account) { return AT(Account, account + 4); }
INLINE const i32 *account_shows(List account) { return ENTRIES(account) + WORDS_OF(Account); }

INLINE const i32 *account_view(List account) {
    return account_shows(account) + 2 * account_head(account)->shows + account_head(account)->lines;
}

INLINE i32 view_size(List account) {
    return (i32)(ENTRIES(account) + LENGTH(account) - account_view(account));
}

/* watching.c */

INLINE bool is_watched(void) { return RARELY(R.is_watched) && !R.gather && !R.is_looking_ahead; }
void watch_stretch(i32 stretch, List origins, const Steering *steering, i32 settled);
void stop_watching(void);
i32 origin_of(i32 card);
void set_origin(i32 card, i32 origin);
/* The engine calls these. Those that give a truth give whether they have decided the outcome. */
void watch_show(i32 card, i32 seat);
void watch_look(const i32 *cards, i32 count);
bool watch_shuffle(List cards);
bool watch_roll(List rolled, List faces, List among);
/* `viewers` see the order of the cards. */
void watch_outcome(List cards, Seats viewers);
/* `origins`, if given, gets that of each card shown. */
List account_for(i32 seat, List *origins);
u64 hashed_account(u64 hash, List account);
/* If all that is secret now comes from fresh chance in this stretch, the first such outcome; with
   nothing secret, `watch.outcomes`. Otherwise -1. */
i32 first_secret_outcome(void);

/* recalling.c */

/* What one seat has observed since the last point at which everything was public. */
typedef struct {
    i32 seat;
    i32 root;       /* The position before the first stretch, kept. */
    i32 root_steps; /* That stretch's moves, and then its `settled` outcomes. */
    i32 settled;
    i32 stretches;
    u64 last_key;
    List sealed_steps; /* Its answer so far, if several are deciding now. */
    List own_steps[MOST_STRETCHES];
    List accounts[MOST_STRETCHES];
} Past;

extern Past past;

INLINE i32 after_step(i32 step) { return step + 4 * (2 + WORD(step + 4)); }

/* True if the move ends its stretch. */
bool play_on(Move move);
/* From `start`, a kept table that is not yet set up, and what `recall` wrote. */
i32 open_past(i32 start, i32 written, List sealed_steps);
i32 recall(i32 start, i32 steps, i32 end, i32 seat);
/* From the root, as the watch steers it. */
void play_first_stretch(void);

#endif
