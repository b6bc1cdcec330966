/* Builds texts, for rules that compare or keep them, and for the log that bots infer from.

   A text is a list of code points. Each span ends in a negative number, which holds its colour and
   its seat, so that two texts are equal as lists just when their spans are. */
#include "kernel.h"

#define PLAIN_END (-1)

static i32 characters(List text) {
    i32 count = 0;
    EACH(code, text) count += code >= 0;
    return count;
}

static void check_text_length(i32 length) {
    if (length > LIMIT_FILLED_TEXT_LENGTH) fault(BROKEN);
    spend(1 + (length >> 3));
}

static void append_all(List to, List text) {
    EACH(code, text) append(to, code);
}

static List only_characters(List text) {
    List found = empty_with_room(LENGTH(text));
    spend(LENGTH(text) >> 4);
    EACH(code, text) {
        if (code >= 0) append(found, code);
    }
    return found;
}

EXPORT List concatenated(List texts) {
    i32 total = 0;
    EACH(text, texts) total += LENGTH(text);
    List whole = empty_with_room(total);
    EACH(text, texts) append_all(whole, text);
    check_text_length(characters(whole));
    return whole;
}

EXPORT List repeated_text(List text, i32 times) {
    times = lesser(times, LIMIT_FILLED_TEXT_LENGTH + 1);
    if (times <= 0) return EMPTY;
    check_text_length(characters(text) * times);
    List whole = empty_with_room(LENGTH(text) * times);
    while (times--) append_all(whole, text);
    return whole;
}

EXPORT List joined(List texts, List separator) {
    List between = only_characters(separator);
    i32 length = 0, total = 0;
    spend(LENGTH(texts) >> 1);
    EACH(text, texts) {
        length += characters(text) + LENGTH(between);
        total += LENGTH(text) + LENGTH(between) + 1;
        if (length > LIMIT_FILLED_TEXT_LENGTH) break;
    }
    check_text_length(length);
    List whole = empty_with_room(total);
    EACH(text, texts) {
        if (LENGTH(whole) && LENGTH(text)) {
            append_all(whole, between);
            append(whole, PLAIN_END);
        }
        append_all(whole, text);
    }
    return whole;
}

EXPORT i32 same_text(List one, List other) {
    return equal(only_characters(one), only_characters(other), 1);
}

EXPORT List painted(List text, i32 color) {
    if (!color) return text;
    List copy = new_list(LENGTH(text));
    spend(LENGTH(text) > 16 ? LENGTH(text) : 0);
    EACH(code, text) {
        i32 seat = (PLAIN_END - code) / COLOR_CODES;
        ENTRIES(copy)[code_at] = code >= 0 ? code : PLAIN_END - seat * COLOR_CODES - color;
    }
    return copy;
}

EXPORT i32 color_named(List name) {
    EACH(known, G.color_names) {
        if (same_text(name, known)) return known_at;
    }
    fault(BROKEN);
}

EXPORT List number_text(i32 number) {
    i32 digits[10], count = 0;
    List text = empty_with_room(12);
    if (number < 0) append(text, '-'), number = -number;
    do digits[count++] = '0' + number % 10;
    while (number /= 10);
    while (count) append(text, digits[--count]);
    append(text, PLAIN_END);
    return text;
}
