/* Lists, texts and selections. Most of the examples are those of docs/language.md. */

static void lists_give_what_the_manual_says(void) {
    EXPECT_LIST(concat(LIST(1, 2), repeated(LIST(2), 2)), 1, 2, 2, 2);
    EXPECT_LIST(without(LIST(1, 2, 2), LIST(2), 0), 1, 2);
    EXPECT_LIST(first_few(2, LIST(4, 5, 6)), 4, 5);
    EXPECT_LIST(distinct(LIST(4, 4, -5, 300, -5, 300), 0), 4, -5, 300);
    EXPECT_LIST(reversed(LIST(4, 5)), 5, 4);
    EXPECT_LIST(turned(LIST(4, 5, 6), 1), 6, 4, 5);
    EXPECT_LIST(merged(LIST(LIST(4), EMPTY, LIST(5, 6))), 4, 5, 6);
    EXPECT_LIST(starting_with(5, LIST(4, 5, 6), 0), 5, 6, 4);
    EXPECT(copies(4, LIST(4, 4, 5), 0) == 2);
    EXPECT(position(LIST(5), LIST(LIST(4), LIST(5)), 1) == 2);
    EXPECT(next_after(6, LIST(4, 5, 6), 0) == 4);
}

static void the_largest_numbers_do_not_overflow(void) {
    EXPECT_LIST(turned(LIST(4, 5, 6), -LIMIT_NUMBER), 5, 6, 4);
    EXPECT(next_after(LIMIT_NUMBER, LIST(7, -LIMIT_NUMBER), 0) == -LIMIT_NUMBER);
    EXPECT(!LENGTH(first_few(-LIMIT_NUMBER, LIST(1))));
    EXPECT_FAULT(BROKEN, repeated(LIST(1, 2, 3), LIMIT_NUMBER));
    EXPECT_FAULT(BROKEN, repeated_text(LIST('a', 'b', 'c', PLAIN_END), LIMIT_NUMBER));
    EXPECT_LIST(number_text(-LIMIT_NUMBER), '-', '1', '0', '0', '0', '0', '0', '0', '0', '0', '0',
                PLAIN_END);
}

static void a_list_may_reach_the_limit_but_not_pass_it(void) {
    List longest = repeated(LIST(1), LIMIT_LIST_LENGTH);
    EXPECT(LENGTH(longest) == LIMIT_LIST_LENGTH);
    EXPECT_FAULT(BROKEN, concat(longest, LIST(1)));
    EXPECT_FAULT(BROKEN, merged(LIST(longest, LIST(1))));
    EXPECT_FAULT(BROKEN, check_nesting(repeated(LIST(longest), 10), 2, false));
}

static void sorting_keeps_the_order_of_equal_keys(void) {
    Dice dice = {1};
    for (i32 count = 0; count < 70; count++) {
        R.top = SCRATCH_AT;
        List rows = empty_with_room(2 * count);
        for (i32 at = 0; at < count; at++) append(rows, below(&dice, 5) - 2), append(rows, at);
        List sorted = ordered(rows, 1);
        i32 next = 0;
        for (i32 key = -2; key <= 2; key++) {
            for (i32 at = 0; at < count; at++) {
                if (ENTRIES(rows)[2 * at] == key) EXPECT(ENTRIES(sorted)[next++] == at);
            }
        }
        EXPECT(LENGTH(sorted) == count);
    }
}

static void texts_are_joined_without_the_empty_ones(void) {
    List a = LIST('a', PLAIN_END), comma = LIST(',', PLAIN_END);
    EXPECT(same_text(joined(LIST(a, EMPTY, painted(a, 2)), comma), LIST('a', ',', 'a', PLAIN_END)));
    EXPECT(!equal(a, painted(a, 2), 1));
    EXPECT_LIST(concatenated(LIST(a, comma)), 'a', PLAIN_END, ',', PLAIN_END);
}

static i32 can_afford(i32 pair) { return ENTRIES(pair)[0] >= ENTRIES(pair)[1]; }

static void pairs_gives_up_a_partner_for_a_larger_matching(void) {
    functions[FIRST_RULE] = can_afford;
    EXPECT(most_pairs(LIST(3, 1, 0), LIST(1, 3, 9), FIRST_RULE, LIST(0, 0)) == 2);
}

static i32 six_cards(i32 unused) { return (void)unused, LIST(3, 1, 2, 1, 3, 3); }
static i32 some_amounts(i32 unused) { return (void)unused, LIST(-1, 0, 2, 3, 7); }

static void counted_selections_are_those_that_are_listed(void) {
    functions[FIRST_RULE] = six_cards;
    functions[SECOND_RULE] = some_amounts;
    Line line = {.options = FIRST_RULE, .amounts = SECOND_RULE};
    Selections counted;
    EXPECT(count_selections(&line, &counted));
    List all = options_of(&line), found = empty_with_room(counted.count);
    /* The terms of degree 0, 2 and 3 in (1 + x + xx)(1 + x)(1 + x + xx + xxx). */
    EXPECT(counted.count == 1 + 5 + 6 && LENGTH(all) == counted.count);
    for (i32 at = 0; at < counted.count; at++) append(found, selection_at(&counted, at));
    EACH(selection, all) EXPECT(copies(selection, found, 1) == 1);
}

#define LIST_TESTS                                                                                 \
    lists_give_what_the_manual_says, the_largest_numbers_do_not_overflow,                          \
        a_list_may_reach_the_limit_but_not_pass_it, sorting_keeps_the_order_of_equal_keys,         \
        texts_are_joined_without_the_empty_ones, pairs_gives_up_a_partner_for_a_larger_matching,   \
        counted_selections_are_those_that_are_listed
