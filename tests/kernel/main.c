/* Runs the kernel natively, with this file standing in for compiled rules.

   Each test is run with a scratch space that is too small, and then with more and more until it
   passes. All beyond that space is poisoned, so a write past the end of a list is caught. */
#include <sanitizer/asan_interface.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "whole.c"

#define EXPECT(condition)                                                                          \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define LIST(...) made_list((i32[]){__VA_ARGS__}, sizeof((i32[]){__VA_ARGS__}) / 4)
#define EXPECT_LIST(list, ...)                                                                     \
    EXPECT(has_entries(list, (i32[]){__VA_ARGS__}, sizeof((i32[]){__VA_ARGS__}) / 4))
#define EXPECT_FAULT(why, work)                                                                    \
    do {                                                                                           \
        jmp_buf here, *outer = catcher;                                                            \
        catcher = &here;                                                                           \
        if (!setjmp(here)) (void)(work);                                                           \
        catcher = outer;                                                                           \
        if (R.fault == BEYOND && why != BEYOND) fault(BEYOND);                                     \
        EXPECT(R.fault == why);                                                                    \
        R.fault = 0;                                                                               \
    } while (0)

enum { RAISE = 1, CATCH, FIRST_RULE, SECOND_RULE, FUNCTIONS };
enum { SEATS = 3, SLOTS = 4 };

char *memory;
Function functions[FUNCTIONS];
static jmp_buf *catcher;

static i32 raise_fault(i32 why) {
    R.fault = why;
    longjmp(*catcher, 1);
}

static i32 catch_faults(Function work, i32 argument) {
    jmp_buf here, *outer = catcher;
    volatile i32 result = 0;
    catcher = &here;
    if (!setjmp(here)) result = work(argument);
    catcher = outer;
    return result;
}

static i32 kept_copy(const void *record, size_t bytes) {
    i32 address = keep_bytes((i32)bytes);
    memcpy(AT(char, address), record, bytes);
    return address;
}

static List made_list(const i32 *entries, size_t count) {
    List list = keep_bytes(4 + 4 * (i32)count);
    LENGTH(list) = (i32)count;
    memcpy(ENTRIES(list), entries, 4 * count);
    return list;
}

static bool has_entries(List list, const i32 *entries, size_t count) {
    return (size_t)LENGTH(list) == count && !memcmp(ENTRIES(list), entries, 4 * count);
}

/* Three seats, no cards, and four slots that hold empty lists. */
static void set_table(i32 room) {
    memset(AT(char, GAME_AT), 0, 4096);
    G.raise_fault = RAISE;
    G.catch_faults = CATCH;
    R = (Run){.fuel = LIMIT_STEPS,
              .fuel_limit = LIMIT_STEPS,
              .mover = NOTHING,
              .kept_top = KEPT_AT,
              .kept_limit = MEMORY_BYTES};
    use_space(SCRATCH_AT, SCRATCH_AT);
    R.limit = SCRATCH_AT + room;
    S.frame = G.frames = SLOTS_AT + 4 * SLOTS;
    S.cards = G.secrets = EMPTY;
    S.seat_names = LIST(EMPTY, EMPTY, EMPTY);
    G.slots = keep_bytes(SLOTS * sizeof(Slot));
    G.list_slots = LIST(SLOTS_AT, SLOTS_AT + 4, SLOTS_AT + 8, SLOTS_AT + 12);
    EACH(address, G.list_slots) WORD(address) = EMPTY, AT(Slot, G.slots)[address_at].depth = 1;
}

static void (*running)(void);
static i32 run_test(i32 unused) { return running(), unused; }

static void run_in_least_room(void (*test)(void)) {
    running = test;
    for (i32 room = 8;; room += room < 4096 ? 8 : room / 64 * 8) {
        EXPECT(room < SCRATCH_BYTES / 2);
        set_table(room);
        ASAN_POISON_MEMORY_REGION(AT(char, SCRATCH_AT + room), 1 << 16);
        catching(run_test, 0);
        ASAN_UNPOISON_MEMORY_REGION(AT(char, SCRATCH_AT + room), 1 << 16);
        if (R.fault != BEYOND) break;
    }
    EXPECT(!R.fault);
}

#include "test_cards.c"
#include "test_lists.c"
#include "test_memory.c"

int main(void) {
    memory = calloc(MEMORY_BYTES, 1);
    ASAN_POISON_MEMORY_REGION(memory, GAME_AT);
    functions[RAISE] = raise_fault;
    functions[CATCH] = (Function)(void (*)(void))catch_faults;
    void (*tests[])(void) = {CARD_TESTS, LIST_TESTS, MEMORY_TESTS};
    for (size_t at = 0; at < sizeof tests / sizeof *tests; at++) run_in_least_room(tests[at]);
    printf("%zu tests passed\n", sizeof tests / sizeof *tests);
}
