/* The functions on lists that compiled rules do not write out as loops.

   A `depth` is that of the values compared: 0 for single values, and 1 for lists or texts. */
#include "kernel.h"

#define SHORT 16

static void pay_to_scan(List list) { spend(LENGTH(list) >> 4); }

EXPORT i32 equal(i32 one, i32 other, i32 depth) {
    if (one == other) return true;
    if (!depth) return plain(one) == plain(other);
    if (one == NOTHING || other == NOTHING || LENGTH(one) != LENGTH(other)) return false;
    pay_to_scan(one);
    EACH(entry, one) {
        i32 twin = ENTRIES(other)[entry_at];
        if (entry != twin && !equal(entry, twin, depth - 1)) return false;
    }
    return true;
}

INLINE bool is_same(i32 one, i32 other, i32 depth) {
    return one == other || ((depth || greater(one, other) >= HIDDEN) && equal(one, other, depth));
}

EXPORT i32 position(i32 entry, List list, i32 depth) {
    pay_to_scan(list);
    EACH(other, list) {
        if (is_same(entry, other, depth)) return other_at + 1;
    }
    return 0;
}

EXPORT i32 copies(i32 entry, List list, i32 depth) {
    i32 count = 0;
    pay_to_scan(list);
    EACH(other, list) count += is_same(entry, other, depth);
    return count;
}

EXPORT i32 plain_deep(i32 value, i32 depth) {
    if (!depth) return plain(value);
    if (value == NOTHING) return value;
    List list = new_list(LENGTH(value));
    EACH(entry, value)
        ENTRIES(list)[entry_at] = depth > 1 ? plain_deep(entry, depth - 1) : plain(entry);
    return list;
}

EXPORT List list_from(i32 address, i32 count) {
    List list = new_list(count);
    copy_words(ENTRIES(list), AT(i32, address), count);
    return list;
}

List slice(List list, i32 start, i32 stop) {
    if (stop - start == LENGTH(list)) return list;
    return start == stop ? EMPTY : list_from(list + 4 + 4 * start, stop - start);
}

EXPORT List first_few(i32 count, List list) {
    List taken = slice(list, 0, lesser(greater(count, 0), LENGTH(list)));
    pay_to_scan(taken);
    return taken;
}

EXPORT List concat(List left, List right) {
    i32 some = LENGTH(left), more = LENGTH(right);
    if (some + more > SHORT) check_length(some + more);
    if (!some || !more) return some ? left : right;
    List both = new_list(some + more);
    copy_words(ENTRIES(both), ENTRIES(left), some);
    copy_words(ENTRIES(both) + some, ENTRIES(right), more);
    return both;
}

EXPORT List without(List list, List unwanted, i32 depth) {
    i32 count = LENGTH(list), size = count + LENGTH(unwanted);
    if (size > SHORT) spend((size >> 1) + (count * LENGTH(unwanted) >> 8));
    if (!count || !LENGTH(unwanted)) return list;
    List rest = copy_of(list);
    i32 *entries = ENTRIES(rest);
    EACH(entry, unwanted) {
        i32 at = 0;
        while (at < count && !is_same(entry, entries[at], depth)) at++;
        if (at == count) continue;
        for (count--; at < count; at++) entries[at] = entries[at + 1];
    }
    LENGTH(rest) = count;
    return rest;
}

EXPORT List distinct(List list, i32 depth) {
    if (LENGTH(list) < 2) return list;
    List found = empty_with_room(LENGTH(list));
    u64 small[4] = {0};
    pay_to_scan(list);
    EACH(entry, list) {
        u32 value = depth ? 256 : (u32)plain(entry);
        if (value >= 256) {
            if (!position(entry, found, depth)) append(found, entry);
        } else if (!(small[value >> 6] >> (value & 63) & 1)) {
            small[value >> 6] |= (u64)1 << (value & 63);
            append(found, entry);
        }
    }
    return found;
}

EXPORT List reversed(List list) {
    List turned = new_list(LENGTH(list));
    pay_to_scan(list);
    EACH(entry, list) ENTRIES(turned)[entry_end - 1 - entry_at] = entry;
    return turned;
}

static List rotated(List list, i32 start) {
    i32 count = LENGTH(list);
    if (!start) return list;
    List result = new_list(count);
    copy_words(ENTRIES(result), ENTRIES(list) + start, count - start);
    copy_words(ENTRIES(result) + count - start, ENTRIES(list), start);
    return result;
}

EXPORT List starting_with(i32 entry, List list, i32 depth) {
    return rotated(list, greater(position(entry, list, depth) - 1, 0));
}

EXPORT List turned(List list, i32 times) {
    i32 count = LENGTH(list);
    check_length(count);
    return count ? rotated(list, (-times % count + count) % count) : list;
}

/* An entry that is not there is followed by the next above it. */
EXPORT i32 next_after(i32 entry, List list, i32 depth) {
    i32 found = position(entry, list, depth), best = NOTHING;
    if (found) return ENTRIES(list)[found % LENGTH(list)];
    if (depth && LENGTH(list)) fault(BEYOND);
    u64 least = UINT64_MAX;
    EACH(other, list) {
        /* Those below it wrap round to the far end. */
        u32 distance = (u32)needed(plain(other)) - (u32)needed(plain(entry));
        if (distance < least) least = distance, best = other;
    }
    return best;
}

EXPORT List repeated(List list, i32 times) {
    i32 count = LENGTH(list);
    if (times <= 0 || !count) return EMPTY;
    check_length(lesser(times, LIMIT_LIST_LENGTH + 1) * count);
    List result = new_list(times * count);
    for (i32 at = 0; at < times; at++)
        copy_words(ENTRIES(result) + at * count, ENTRIES(list), count);
    return result;
}

EXPORT List merged(List lists) {
    i32 total = 0;
    pay_to_scan(lists);
    EACH(list, lists) total += LENGTH(list);
    check_length(total);
    List result = empty_with_room(total);
    EACH(list, lists) {
        EACH(entry, list) append(result, entry);
    }
    return result;
}

EXPORT List in_rows(List list, i32 width, i32 count) {
    List rows = new_list(count);
    for (i32 row = 0; row < count; row++)
        ENTRIES(rows)[row] = slice(list, row * width, (row + 1) * width);
    return rows;
}

static i32 count_nested(List list, i32 depth, bool by_spans) {
    i32 entries = LENGTH(list);
    spend(1 + (entries >> 4));
    EACH(inner, depth > 1 || by_spans ? list : EMPTY) {
        entries += depth > 1 ? count_nested(inner, depth - 1, by_spans) : -(inner >= 0);
        if (depth > 1 && entries > LIMIT_NESTED_ENTRIES) break;
    }
    return entries;
}

/* The entries of a text are its spans, which take longer to count than its words. */
EXPORT List check_nesting(List lists, i32 depth, i32 holds_texts) {
    if (lists != NOTHING && count_nested(lists, depth, false) > LIMIT_NESTED_ENTRIES &&
        count_nested(lists, depth, holds_texts) > LIMIT_NESTED_ENTRIES)
        fault(BROKEN);
    return lists;
}

static bool find_partner(List suits, i32 others, i32 seeker, i32 *paired, i32 *tried, i32 round) {
    for (i32 other = 0; other < others; other++) {
        if (!ENTRIES(suits)[seeker * others + other] || tried[other] == round) continue;
        tried[other] = round;
        if (!paired[other] ||
            find_partner(suits, others, paired[other] - 1, paired, tried, round)) {
            paired[other] = seeker + 1;
            return true;
        }
    }
    return false;
}

/* `test` finds the two entries at the start of `captured`. */
EXPORT i32 most_pairs(List left, List right, i32 test, List captured) {
    i32 some = LENGTH(left), others = LENGTH(right), pairs = 0;
    if ((u64)some * (u64)others * (u64)(1 + (some >> 3)) > (u64)R.fuel) fault(BEYOND);
    spend(some * others * (1 + (some >> 3)));
    List suits = empty_with_room(some * others);
    EACH(one, left) {
        EACH(other, right) {
            ENTRIES(captured)[0] = one;
            ENTRIES(captured)[1] = other;
            append(suits, FUNCTION(test)(captured));
        }
    }
    i32 *paired = ENTRIES(zeros(others)), *tried = ENTRIES(zeros(others));
    for (i32 seeker = 0; seeker < some; seeker++)
        pairs += find_partner(suits, others, seeker, paired, tried, seeker + 1);
    return pairs;
}
