/* Zones, knowledge and chance. The first slot is a secret deck, and the others are hands. */

#define DECK SLOTS_AT
#define HAND(seat) (SLOTS_AT + 4 + 4 * (seat))

static i32 deck_record, hand_record;

static i32 transferred(Transfer how, i32 from, i32 to, i32 what) {
    return transfer(kept_copy(&how, sizeof how), from, to, what);
}

static void shuffle_a_deck(void) {
    Variable zone = {.first = DECK,
                     .end = HAND(0),
                     .owner_bytes = 4,
                     .seen_by = SEEN_BY_NOBODY,
                     .is_zone = true,
                     .capacity = LIMIT_NUMBER};
    deck_record = kept_copy(&zone, sizeof zone);
    zone = (Variable){.first = HAND(0),
                      .end = HAND(SEATS),
                      .owner_bytes = 4,
                      .seen_by = SEEN_BY_OWNER,
                      .is_zone = true,
                      .is_group = true,
                      .capacity = 2};
    hand_record = kept_copy(&zone, sizeof zone);
    G.secrets = LIST(deck_record, hand_record);
    transferred((Transfer){.target = deck_record}, 0, DECK, LIST(1, 2, 3, 4, 5, 6));
    shuffle(deck_record, DECK);
}

static List dealt(i32 seat, i32 count) {
    Transfer how = {.how = TAKE_TOP, .source = deck_record, .target = hand_record};
    return transferred(how, DECK, HAND(seat), count);
}

static void a_dealt_card_is_known_to_its_owner_alone(void) {
    shuffle_a_deck();
    EXPECT(LENGTH(dealt(1, 2)) == 2 && LENGTH(WORD(DECK)) == 4);
    EACH(card, WORD(HAND(1)))
        EXPECT(is_known(card, 1) && !is_known(card, 0) && !is_known(card, NOTHING));
    EACH(card, WORD(DECK)) EXPECT(!is_known(card, 1));
}

static void a_full_hand_refuses_and_nothing_moves(void) {
    shuffle_a_deck();
    EXPECT(!dealt(0, 3));
    EXPECT(LENGTH(WORD(DECK)) == 6 && !LENGTH(WORD(HAND(0))));
}

static void taking_a_card_that_is_not_there_is_a_fault(void) {
    shuffle_a_deck();
    Transfer how = {.how = TAKE_THESE, .source = deck_record};
    EXPECT_FAULT(BROKEN, transferred(how, DECK, 4, LIST(1, 2, 3, 4, 5, 6, 6)));
    how.how = TAKE_ENTRY;
    EXPECT_FAULT(BROKEN, transferred(how, DECK, 4, 7));
    EXPECT_FAULT(BROKEN, transferred(how, DECK, 4, 0));
}

static void a_sample_keeps_the_own_hand_and_the_cards_of_the_game(void) {
    shuffle_a_deck();
    dealt(0, 2);
    dealt(1, 2);
    List own = plain_deep(WORD(HAND(0)), 1), other = plain_deep(WORD(HAND(1)), 1);
    bool has_changed = false;
    for (u64 seed = 0; seed < 8; seed++) {
        sample(0, seed);
        EXPECT(equal(WORD(HAND(0)), own, 1));
        has_changed |= !equal(WORD(HAND(1)), other, 1);
        List all = merged(LIST(WORD(DECK), WORD(HAND(0)), WORD(HAND(1))));
        EXPECT(same_entries(all, LIST(1, 2, 3, 4, 5, 6)));
    }
    EXPECT(has_changed);
}

static void look_ahead_stops_at_chance_and_at_a_secret(void) {
    shuffle_a_deck();
    R.is_looking_ahead = true;
    R.mover = 0;
    EXPECT_FAULT(UNFORESEEABLE, roll(LIST(1, 2), 1, 0));
    EXPECT_FAULT(UNFORESEEABLE, look(deck_record, DECK));
}

static void dictated_chance_must_fit(void) {
    R.dictated = LIST(CHANCE_STEP, 2, 6, 4, CHANCE_STEP, 1, 9) + 4;
    EXPECT_LIST(roll(LIST(4, 5, 6), 2, 0), 6, 4);
    EXPECT_FAULT(MISFIT, roll(LIST(4, 5, 6), 1, 0));
}

static void every_order_of_three_is_as_likely(void) {
    i32 counts[9] = {0};
    Dice dice = {1};
    for (i32 round = 0; round < 60000; round++) {
        i32 order[] = {0, 1, 2};
        scramble(&dice, order, 3);
        counts[3 * order[0] + order[1]]++;
    }
    /* A standard deviation is 91. */
    for (i32 at = 0; at < 9; at++) EXPECT(at % 4 ? abs(counts[at] - 10000) < 400 : !counts[at]);
}

#define CARD_TESTS                                                                                 \
    a_dealt_card_is_known_to_its_owner_alone, a_full_hand_refuses_and_nothing_moves,               \
        taking_a_card_that_is_not_there_is_a_fault,                                                \
        a_sample_keeps_the_own_hand_and_the_cards_of_the_game,                                     \
        look_ahead_stops_at_chance_and_at_a_secret, dictated_chance_must_fit,                      \
        every_order_of_three_is_as_likely
