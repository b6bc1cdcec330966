/* Who knows which card. `knowledge/masks.py` explains the model. */
#ifndef KNOWLEDGE_H
#define KNOWLEDGE_H

#include "kernel.h"

/* NOTHING, as a seat, is a spectator or everyone. */
INLINE Seats bit_of(i32 seat) { return seat == NOTHING ? TO_ALL : 1 << seat; }
INLINE bool is_known(i32 card, i32 seat) { return card_of(card)->known & (TO_ALL | bit_of(seat)); }
INLINE bool is_unknown(i32 value, i32 seat) { return is_card(value) && !is_known(value, seat); }
INLINE bool is_shown(i32 value, i32 seat) {
    return is_card(value) && is_known(value, seat) &&
           card_of(value)->shown & (TO_ALL | bit_of(seat));
}
INLINE const Guess *guess_of(i32 card) { return AT(Guess, card_of(card)->guess + 4); }

/* What a zone holds, or a secret value as a zone of one card. */
typedef struct {
    const i32 *cards;
    i32 count;
} Held;

INLINE Held held_at(const Variable *variable, i32 address) {
    if (!variable->is_zone) return (Held){AT(i32, address), 1};
    return (Held){ENTRIES(WORD(address)), LENGTH(WORD(address))};
}

#define EACH_SLOT(address, variable)                                                               \
    for (i32 address = (variable)->first; address < (variable)->end; address += 4)

/* cards.c */

/* Good until the next card is made. */
Card *changed_card(i32 card);
i32 new_card(i32 value, Seats known, List guess);
List new_guess(List among, bool repeats);
List cards_in(i32 value, i32 depth);
void surprise(void);
void show_card(i32 value, i32 seat);
void show(List cards, i32 seat);
void show_to_viewers(List cards, Seats viewers);
List concealed(List cards);
List guessed(List values, List among, Seats knowers);
void mix(List cards, Seats viewers);
void bury(i32 value);
i32 position_of(i32 card, const i32 *cards, i32 count);

/* visibility.c */

Seats viewers_of(const Variable *variable, i32 address);
/* The team of `seat`, or NOTHING if it has none or that cannot be worked out yet. */
i32 team_of(i32 seat);
bool is_same_team(i32 one, i32 other);
void look(i32 variable, i32 address);

/* names.c */

/* The addresses of the locals that the routines under way will read again. */
List needed_names(void);
bool holds_unknown(i32 seat);
void veil_names(i32 seat);

/* secrets.c */

i32 hidden(i32 private, i32 value, i32 depth, List kept);
List detached(List picked);
void detach(List cards);

#endif
