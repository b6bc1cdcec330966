/* The values that a line of a menu offers, and above all the ways to pick several cards at once. */
#include "menus.h"

#define MOST_COUNTED 24

typedef struct {
    const Line *line;
    List cards;
    List picked;
    List found;
} Picking;

static List sorted_cards(const Line *line) {
    List cards = sort_in_place(plain_deep(FUNCTION(line->options)(0), 1));
    if (LENGTH(cards)) needed(ENTRIES(cards)[0]);
    return cards;
}

static i32 run_from(List cards, i32 start) {
    i32 end = start + 1;
    while (end < LENGTH(cards) && ENTRIES(cards)[end] == ENTRIES(cards)[start]) end++;
    return end - start;
}

static void add_selection(Picking *picking) {
    List selection = copy_of(picking->picked);
    spend(2 + LENGTH(selection));
    if (picking->line->allows && !FUNCTION(picking->line->allows)(selection)) return;
    if (LENGTH(picking->found) == LIMIT_MOVES) fault(BROKEN);
    append(picking->found, selection);
}

/* In the order of `closures/menus.py`. */
static void pick(Picking *picking, i32 start, i32 wanted) {
    if (!wanted) add_selection(picking);
    List cards = picking->cards, picked = picking->picked;
    for (i32 run, before = LENGTH(picked); wanted && LENGTH(cards) - start >= wanted;
         start += run) {
        run = run_from(cards, start);
        for (i32 count = lesser(run, wanted); count; count--) {
            copy_words(ENTRIES(picked) + before, ENTRIES(cards) + start, count);
            LENGTH(picked) = before + count;
            spend(1);
            pick(picking, start + run, wanted - count);
        }
    }
}

List options_of(const Line *line) {
    if (!line->amounts) return FUNCTION(line->options)(0);
    List cards = sorted_cards(line), amounts = FUNCTION(line->amounts)(0);
    Picking picking = {line, cards, new_list(LENGTH(cards)), empty_with_room(LIMIT_MOVES)};
    i32 *is_allowed = ENTRIES(zeros(LENGTH(cards) + 1));
    spend((LENGTH(cards) + LENGTH(amounts)) >> 2);
    EACH(amount, amounts) {
        if (needed(amount) >= 0 && amount <= LENGTH(cards)) is_allowed[amount] = true;
    }
    for (i32 amount = LENGTH(cards); amount >= 0; amount--) {
        LENGTH(picking.picked) = 0;
        if (is_allowed[amount]) pick(&picking, 0, amount);
    }
    return picking.found;
}

/* At each start of a run of like cards, `ways` has a row: for each number picked so far, how many
   selections can still be made. */
bool count_selections(const Line *line, Selections *found) {
    List cards = found->cards = sorted_cards(line);
    i32 count = LENGTH(cards), width = count + 1;
    if (count > MOST_COUNTED) return false;
    found->amounts = 0;
    EACH(amount, FUNCTION(line->amounts)(0)) {
        if (needed(amount) >= 0 && amount <= count) found->amounts |= 1u << amount;
    }
    i32 *ways = ENTRIES(found->ways = new_list(width * width));
    for (i32 picked = 0; picked <= count; picked++)
        ways[count * width + picked] = found->amounts >> picked & 1;
    for (i32 end = count, start = count - 1; start >= 0; start--) {
        if (start && ENTRIES(cards)[start - 1] == ENTRIES(cards)[start]) continue;
        for (i32 picked = 0; picked <= start; picked++) {
            i32 sum = 0;
            for (i32 more = 0; more <= end - start; more++)
                sum += ways[end * width + picked + more];
            ways[start * width + picked] = sum;
        }
        end = start;
    }
    found->count = ways[0];
    spend(2 * count);
    return true;
}

List selection_at(const Selections *selections, i32 number) {
    List cards = selections->cards, picked = empty_with_room(LENGTH(cards));
    for (i32 start = 0, end; start < LENGTH(cards); start = end) {
        end = start + run_from(cards, start);
        const i32 *ways = ENTRIES(selections->ways) + end * (LENGTH(cards) + 1);
        while (number >= ways[LENGTH(picked)]) {
            number -= ways[LENGTH(picked)];
            append(picked, ENTRIES(cards)[start]);
        }
    }
    return picked;
}

/* For a line that binds several names. `found` grows by doubling, as others are made meanwhile. */
EXPORT List with_option(List found, List values) {
    i32 count = LENGTH(found);
    if (count == LIMIT_MOVES) fault(BROKEN);
    if (!count || (count >= 32 && !(count & (count - 1)))) {
        List more = new_list(greater(32, 2 * count));
        copy_words(AT(i32, more), AT(i32, found), 1 + count);
        found = more;
    }
    append(found, values);
    return found;
}

/* The different values that the options give to one of their names. */
EXPORT List column_of(List options, i32 binding) {
    List values = new_list(LENGTH(options));
    EACH(option, options) ENTRIES(values)[option_at] = ENTRIES(option)[binding];
    return distinct(values, 0);
}
