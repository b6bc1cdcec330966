/* Reads a position from one seat: to weigh it, or to record it for training. */
#include "estimate.h"

#define FORMULA_STEPS 20000 /* One that takes more, like one that breaks the rules, gives 0. */

typedef struct {
    const float *weights; /* From the earlier stage on. NULL while recording. */
    float earlier, later;
    List pairs;
    i32 room, mark, taken;
} Reader;

INLINE void take_amount(Reader *reader, bool is_recording, i32 cell, i32 amount) {
    if (!is_recording) {
        reader->earlier += (float)amount * reader->weights[STAGES * cell];
        reader->later += (float)amount * reader->weights[STAGES * cell + 1];
        reader->taken++;
        return;
    }
    if (LENGTH(reader->pairs) + 2 > reader->room) fault(BEYOND);
    append(reader->pairs, reader->mark + cell);
    append(reader->pairs, amount);
}

static i32 formula_reading(Term *term, i32 seat) {
    i32 top = R.top, fuel = R.fuel;
    R.fuel = FORMULA_STEPS;
    i32 value = catching(FUNCTION(term->source), seat), spent = FORMULA_STEPS - R.fuel;
    if (R.fault) spent += 100;
    effort += (u64)spent + 4;
    term->spent = (i32)((u32)term->spent + (u32)spent);
    R.fault = 0;
    R.top = top;
    R.fuel = fuel;
    return value;
}

/* A zone's entries, or a single value if there is one. */
INLINE const i32 *held_by_term(const Term *term, i32 address, i32 *count) {
    *count = term->is_zone ? LENGTH(WORD(address)) : plain(WORD(address)) != NOTHING;
    return term->is_zone ? ENTRIES(WORD(address)) : AT(i32, address);
}

INLINE void read_terms(Reader *reader, bool is_recording, List terms, i32 seat) {
    EACH(place, terms) {
        Term *term = AT(Term, place);
        i32 address = term->source + seat * term->seat_bytes, number = 0, count;
        const i32 *held;
        switch (term->how) {
        case READ_NUMBER:
            number = plain(WORD(address));
            break;
        case READ_SIZE:
            held_by_term(term, address, &number);
            break;
        case READ_FORMULA:
            number = formula_reading(term, seat);
            break;
        case READ_SEAT:
            number = seat;
            break;
        case READ_TURN:
            number = S.turn;
            break;
        case READ_WAIT:
            if (S.turn_seat >= 0) number = (seat - S.turn_seat + seat_count()) % seat_count();
            break;
        case READ_ITEMS:
            held = held_by_term(term, address, &count);
            for (i32 at = 0; at < count; at++)
                take_amount(reader, is_recording, term->cell + plain(held[at]), 1);
            break;
        case READ_COPIES:
            for (i32 slot = 0; slot < term->cells; slot++) {
                held = held_by_term(term, address + 4 * slot, &count);
                for (i32 at = 0; at < count; at++) {
                    if (plain(held[at]) == seat)
                        take_amount(reader, is_recording, term->cell + slot, 1);
                }
            }
            reader->taken += term->cells / 2;
            break;
        case READ_DECIDING:
            if (is_deciding(seat) && S.pc < LENGTH(term->source) &&
                ENTRIES(term->source)[S.pc] >= 0)
                take_amount(reader, is_recording, term->cell + ENTRIES(term->source)[S.pc], 1);
        }
        if (!number || number == NOTHING) continue;
        take_amount(reader, is_recording, term->cell, number);
        if (!is_recording && number > 0)
            take_amount(reader, false, term->cell + lesser(number, STEPS), 1);
    }
    effort += (u64)(2 * LENGTH(terms) + reader->taken / 2);
}

void record_readings(List terms, i32 seat, i32 mark, List pairs, i32 room) {
    read_terms(&(Reader){.pairs = pairs, .room = room, .mark = mark}, true, terms, seat);
}

float trained_value(const Trained *trained, Stage stage, i32 seat) {
    Reader reader = {.weights = AT(float, trained->weights) + stage.earlier};
    read_terms(&reader, false, trained->terms, seat);
    return reader.earlier + stage.part * (reader.later - reader.earlier);
}

const Trained *trained_for_table(void) {
    if (!G.trained) return NULL;
    const Trained *trained = AT(Trained, G.trained);
    const i32 *span = AT(i32, trained->spans) + 2 * player_count(),
              *sizes = ENTRIES(trained->sizes);
    for (i32 at = 0; at < LENGTH(trained->sizes); at += 2) {
        if (WORD(sizes[at]) != sizes[at + 1]) return NULL;
    }
    return span[0] == span[1] ? NULL : trained;
}

Stage stage_by(const Trained *trained) {
    const i32 *span = AT(i32, trained->spans) + 2 * player_count();
    i32 top = R.top;
    List pairs = empty_with_room(2 * MOST_SEATS);
    for (i32 seat = 0; seat < player_count(); seat++)
        record_readings(trained->clock, seat, 0, pairs, 2 * MOST_SEATS);
    float clock = 0;
    for (i32 at = 1; at < LENGTH(pairs); at += 2) clock += (float)ENTRIES(pairs)[at];
    R.top = top;
    float gone = (clock - (float)span[0]) / ((float)span[1] - (float)span[0]);
    gone = (STAGES - 1) * (gone < 0 ? 0 : gone > 1 ? 1 : gone);
    i32 earlier = lesser((i32)gone, STAGES - 2);
    return (Stage){earlier, gone - (float)earlier};
}
