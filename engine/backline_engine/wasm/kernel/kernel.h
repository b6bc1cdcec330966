/* What all of the kernel shares: the memory, faults, fuel and lists.

   The kernel does for compiled rules what `closures/` and `knowledge/` do for the reference, and
   must give the same results. It knows no game. */
#ifndef KERNEL_H
#define KERNEL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef int32_t i32;
typedef uint32_t u32;
typedef uint64_t u64;
typedef i32 List;  /* An address. A list never changes once it is made. */
typedef i32 Seats; /* A mask. */
typedef i32 (*Function)(i32);

#include "abi.h"

/* Addresses are offsets into one memory, so that the same code runs natively under a sanitiser. */
#ifdef __wasm__
#define AT(type, address) ((type *)(uintptr_t)(address))
#define FUNCTION(index) ((Function)(uintptr_t)(index))
#else
extern char *memory;
extern Function functions[];
#define AT(type, address) ((type *)(void *)(memory + (address)))
#define FUNCTION(index) (functions[index])
#endif

/* For what compiled rules or Python call. */
#define EXPORT __attribute__((visibility("default")))
#define INLINE static inline __attribute__((always_inline, unused))
#define RARELY(condition) __builtin_expect(!!(condition), 0)

#define G (*AT(Game, GAME_AT))
#define R (*AT(Run, RUN_AT))
#define S (*AT(State, STATE_AT))
#define WORD(address) (*AT(i32, address))
#define LENGTH(list) WORD(list)
#define ENTRIES(list) AT(i32, (list) + 4)
#define WORDS_OF(type) ((i32)sizeof(type) / 4)
#define EACH(name, list)                                                                           \
    for (i32 name, name##_list = (list), name##_at = 0, name##_end = LENGTH(name##_list);          \
         name##_at < name##_end && (name = ENTRIES(name##_list)[name##_at], true); name##_at++)

INLINE i32 lesser(i32 a, i32 b) { return a < b ? a : b; }
INLINE i32 greater(i32 a, i32 b) { return a > b ? a : b; }
INLINE const Slot *slot_at(i32 address) { return AT(Slot, G.slots) + (address - SLOTS_AT) / 4; }
INLINE const Point *point_at(i32 pc) { return AT(Point, G.points) + pc; }
INLINE const Line *line_of(i32 number) { return AT(Line, G.lines) + number; }
INLINE i32 player_count(void) { return LENGTH(WORD(G.players_at)); }
INLINE i32 seat_count(void) { return LENGTH(S.seat_names); }

/* faults.c */

/* Leaves for the nearest `catching`. */
_Noreturn void fault(i32 why);
/* What `work` gives, with R.fault at 0; or else 0, with R.fault saying what cut it short. */
i32 catching(Function work, i32 argument);

INLINE void spend(i32 steps) {
    if (RARELY((R.fuel -= steps) < 0)) fault(BEYOND);
}

INLINE void check_length(i32 length) {
    if (length > 8) {
        if (length > LIMIT_LIST_LENGTH) fault(BROKEN);
        spend(length >> 3);
    }
}

/* memory.c */

/* Its entries are yet to be set. Its length may then be lowered. */
INLINE List new_list(i32 length) {
    List list = R.top;
    if (RARELY((u32)length >= (u32)(R.limit - list) / 4)) fault(BEYOND);
    R.top = list + 4 + 4 * length;
    LENGTH(list) = length;
    return list;
}

INLINE void append(List list, i32 entry) { ENTRIES(list)[LENGTH(list)++] = entry; }

INLINE List empty_with_room(i32 room) {
    List list = new_list(room);
    LENGTH(list) = 0;
    return list;
}

INLINE List list_of_one(i32 entry) {
    List list = new_list(1);
    ENTRIES(list)[0] = entry;
    return list;
}

INLINE void copy_words(i32 *to, const i32 *from, i32 count) {
    /* A bulk copy leaves the sandbox's own code, which takes longer than a short loop. */
    if (count > 24) {
        __builtin_memmove(to, from, 4 * (size_t)count);
        return;
    }
    for (i32 at = 0; at < count; at++) to[at] = from[at];
}

/* A new list, which may be changed until it is shared. */
INLINE List copy_of(List list) {
    List copy = new_list(LENGTH(list));
    copy_words(ENTRIES(copy), ENTRIES(list), LENGTH(list));
    return copy;
}

INLINE i32 state_words(void) { return (S.frame + (i32)sizeof(Frame) - STATE_AT) / 4; }

List zeros(i32 length);
List save_locals(i32 first, i32 count);
/* A copy of the position in the scratch space, good until the next `load` or `tidy`. */
i32 save(void);
void restore(i32 saved);
/* A copy that lasts until R.kept_top is lowered. */
i32 keep(void);
List keep_list(List list, i32 depth);
/* Zeroed, and aligned for any type. */
i32 keep_bytes(i32 bytes);
/* Makes a kept position the one in play, and empties the scratch space. */
void load(i32 kept);
/* Like `load`, and then lowers R.kept_top to what it was shortly before that position was kept. */
void give_back(i32 kept, i32 kept_top);
/* Between moves of a long game, frees the lists that the position has done with. */
void tidy(void);

/* cards.c */

#define EVERYONE (-1)

INLINE bool is_card(i32 value) { return value >= HIDDEN && value != VEIL; }
INLINE const Card *card_of(i32 card) { return AT(Card, S.cards + 4) + (card - HIDDEN); }
INLINE i32 card_count(void) { return LENGTH(S.cards) / WORDS_OF(Card); }

/* What a value stands for, whether or not it is a card of a secret zone. */
INLINE i32 plain(i32 value) {
    if (value < HIDDEN) return value;
    if (RARELY(value == VEIL)) fault(UNFORESEEABLE);
    return card_of(value)->value;
}

INLINE i32 needed(i32 value) {
    if (RARELY(value == NOTHING)) fault(BROKEN);
    return value;
}

/* lists.c */

List concat(List left, List right);
List slice(List list, i32 start, i32 stop);
List distinct(List list, i32 depth);
i32 plain_deep(i32 value, i32 depth);
i32 equal(i32 one, i32 other, i32 depth);
/* Counted from 1, or 0 if it is not there. */
i32 position(i32 entry, List list, i32 depth);
/* Only for a list that has just been made. Equal entries keep their order. */
List sort_in_place(List list);

INLINE u64 hashed(u64 hash, i32 word) {
    hash = (hash ^ (u32)word) * 0x9E3779B97F4A7C15u;
    return hash ^ (hash >> 29);
}

/* chance.c */

typedef struct {
    u64 state;
} Dice;

/* SplitMix64. */
INLINE u64 next_number(Dice *dice) {
    u64 mixed = dice->state += 0x9E3779B97F4A7C15u;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9u;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBu;
    return mixed ^ (mixed >> 31);
}

INLINE i32 below(Dice *dice, i32 count) {
    return (i32)((next_number(dice) >> 32) * (u32)count >> 32);
}

/* Where the position's own rolls and shuffles come from. */
#define CHANCE AT(Dice, STATE_AT + offsetof(State, chance_low))

/* One of a series of samples of the same roll. Within a series, each die shows every face before it
   shows any again, so a mean over them is much nearer the truth than over so many free rolls. */
typedef struct {
    u64 series;
    i32 number;
    bool is_due; /* The next roll takes it. */
} EvenRoll;

extern EvenRoll even_roll;

void scramble(Dice *dice, i32 *entries, i32 count);
void note_step(i32 what, const i32 *values, i32 count);

#endif
