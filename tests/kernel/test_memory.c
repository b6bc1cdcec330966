/* Copies of positions, and faults. */

static void a_saved_position_is_not_changed_by_play(void) {
    i32 card = new_card(7, 0, 0);
    WORD(SLOTS_AT) = list_of_one(card);
    i32 saved = save();
    changed_card(card)->value = 8;
    WORD(SLOTS_AT) = concat(WORD(SLOTS_AT), list_of_one(new_card(9, 0, 0)));
    restore(saved);
    EXPECT_LIST(plain_deep(WORD(SLOTS_AT), 1), 7);
    EXPECT(card_count() == 1);
}

static void fill_slots(void) {
    AT(Slot, G.slots)[1].depth = 2;
    WORD(SLOTS_AT) = guessed(LIST(2), LIST(1, 2, 3), 0);
    WORD(SLOTS_AT + 4) = list_of_one(reversed(LIST(5, 6)));
    WORD(SLOTS_AT + 8) = NOTHING;
}

static void expect_slots(void) {
    EXPECT_LIST(card_of(ENTRIES(WORD(SLOTS_AT))[0])->guess, 0, 0, 0, 1, 2, 3);
    EXPECT(plain(ENTRIES(WORD(SLOTS_AT))[0]) == 2);
    EXPECT_LIST(ENTRIES(WORD(SLOTS_AT + 4))[0], 6, 5);
    EXPECT(WORD(SLOTS_AT + 8) == NOTHING);
}

static void a_kept_position_needs_nothing_of_the_scratch_space(void) {
    fill_slots();
    i32 kept = keep();
    memset(AT(char, SCRATCH_AT), 0x55, (size_t)(R.top - SCRATCH_AT));
    WORD(SLOTS_AT) = EMPTY;
    load(kept);
    expect_slots();
}

static void tidying_keeps_only_what_is_in_use(void) {
    fill_slots();
    zeros(500);
    size_t used = (size_t)(R.top - SCRATCH_AT);
    R.tidy_at = 0;
    tidy();
    memset(AT(char, SCRATCH_AT), 0x55, used);
    expect_slots();
    EXPECT(R.top - R.space < 500);
}

static void too_much_of_anything_is_a_fault(void) {
    EXPECT_FAULT(BEYOND, new_list(-1));
    EXPECT_FAULT(BEYOND, new_list(INT32_MAX));
    EXPECT_FAULT(BEYOND, keep_bytes(MEMORY_BYTES));
    EXPECT_FAULT(BEYOND, spend(LIMIT_STEPS + 1));
    R.noted = SCRATCH_AT - 8;
    EXPECT_FAULT(BEYOND, note_step(0, (i32[]){1}, 1));
}

#define MEMORY_TESTS                                                                               \
    a_saved_position_is_not_changed_by_play, a_kept_position_needs_nothing_of_the_scratch_space,   \
        tidying_keeps_only_what_is_in_use, too_much_of_anything_is_a_fault
