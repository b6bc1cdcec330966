/* Sorts lists. Equal entries keep their order, as in Python. */
#include "kernel.h"

#define RUN 16

typedef bool (*Before)(i32 one, i32 other, const void *context);

INLINE void sort(i32 *entries, i32 count, Before is_before, const void *context) {
    for (i32 at = 1; at < count; at++) {
        i32 entry = entries[at], to = at, start = at - at % RUN;
        for (; to > start && is_before(entry, entries[to - 1], context); to--)
            entries[to] = entries[to - 1];
        entries[to] = entry;
    }
    if (count <= RUN) return;
    i32 *spare = ENTRIES(new_list(count));
    for (i32 run = RUN; run < count; run *= 2) {
        for (i32 start = 0; start + run < count; start += 2 * run) {
            i32 left = 0, right = start + run, end = lesser(right + run, count), to = start;
            if (!is_before(entries[right], entries[right - 1], context)) continue;
            copy_words(spare, entries + start, run);
            while (left < run) {
                bool is_right = right < end && is_before(entries[right], spare[left], context);
                entries[to++] = is_right ? entries[right++] : spare[left++];
            }
        }
    }
}

INLINE bool is_less(i32 one, i32 other, const void *context) {
    (void)context;
    return plain(one) < plain(other);
}

List sort_in_place(List list) {
    sort(ENTRIES(list), LENGTH(list), is_less, NULL);
    return list;
}

EXPORT i32 same_entries(List left, List right) {
    spend(LENGTH(right) >> 4);
    if (LENGTH(left) != LENGTH(right)) return false;
    List one = sort_in_place(plain_deep(left, 1)), other = sort_in_place(plain_deep(right, 1));
    if (LENGTH(one) > 1 && lesser(ENTRIES(one)[0], ENTRIES(other)[0]) == NOTHING) fault(BROKEN);
    return equal(one, other, 1);
}

INLINE bool is_row_before(i32 one, i32 other, const void *keys) {
    for (i32 key = 0; key < *(const i32 *)keys; key++) {
        if (AT(i32, one)[key] != AT(i32, other)[key])
            return AT(i32, one)[key] < AT(i32, other)[key];
    }
    return false;
}

/* `rows` holds each entry's keys, and then the entry. */
EXPORT List ordered(List rows, i32 keys) {
    i32 count = LENGTH(rows) / (keys + 1);
    List list = new_list(count);
    for (i32 at = 0; at < count; at++) ENTRIES(list)[at] = rows + 4 + 4 * (keys + 1) * at;
    sort(ENTRIES(list), count, is_row_before, &keys);
    EACH(row, list) ENTRIES(list)[row_at] = AT(i32, row)[keys];
    return list;
}
