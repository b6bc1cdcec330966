/* Plays one stretch of a past again, by guesses. */
#include "retelling.h"

#define MOST_MOVES_GUESSED 127
#define RETELLING_COST 200
/* What counts as wrong when play breaks off, and when the wrong seats are asked. */
#define BROKEN_OFF 1000000
#define WRONGLY_ASKED 4

Dice guessing;
static const Stretch *told_story;
static Stretch guesses, *told;
static i32 moves_taken[MOST_SEATS];
static Move on_offer[LIMIT_MOVES];

List guess_behind(const Stretch *story, i32 origin) {
    if (!origin) return 0;
    const Stretch *stretch = &story[origin_stretch(origin)];
    bool is_move = origin_event(origin) >= MOST_OUTCOMES;
    List all = is_move ? stretch->moves : stretch->outcomes;
    i32 number = origin_event(origin) % MOST_OUTCOMES;
    List guess = number < LENGTH(all) ? ENTRIES(all)[number] : EMPTY;
    i32 size = guess == EMPTY ? 0 : is_move ? move_head(guess)->count : outcome_size(guess);
    return origin_entry(origin) < size ? guess : 0;
}

List own_guess(Stretch *story, i32 at, i32 event) {
    List *all = event >= MOST_OUTCOMES ? &story[at].moves : &story[at].outcomes;
    List *guess = ENTRIES(*all = copy_of(*all)) + event % MOST_OUTCOMES;
    return *guess = copy_of(*guess);
}

static List earlier_outcome(bool is_roll) {
    bool has_one = watch.outcomes < LENGTH(guesses.outcomes);
    List guess = has_one ? ENTRIES(guesses.outcomes)[watch.outcomes] : EMPTY;
    return guess != EMPTY && (outcome_head(guess)->faces > 0) == is_roll ? guess : 0;
}

static void note_guessed(List values, GuessedOutcome head) {
    if (watch.outcomes >= MOST_OUTCOMES) return;
    List guess = new_list(WORDS_OF(GuessedOutcome) + LENGTH(values));
    *outcome_head(guess) = head;
    EACH(value, values) outcome_values(guess)[value_at] = plain(value);
    while (LENGTH(told->outcomes) < watch.outcomes) append(told->outcomes, EMPTY);
    append(told->outcomes, guess);
}

/* As nearly like the guess as these cards allow. */
static void shuffle_as_guessed(List cards) {
    List guess = earlier_outcome(false), left = copy_of(cards);
    i32 *rest = ENTRIES(left), *values = ENTRIES(copy_of(plain_deep(cards, 1)));
    i32 count = LENGTH(cards);
    spend(count * count >> 3);
    for (i32 at = 0; at < LENGTH(cards); at++) {
        i32 from = guess && at < outcome_size(guess) ? 0 : count;
        while (from < count && values[from] != outcome_values(guess)[at]) from++;
        ENTRIES(cards)[at] = from < count ? rest[from] : NOTHING;
        if (from < count) rest[from] = rest[--count], values[from] = values[count];
    }
    scramble(&guessing, rest, count);
    EACH(card, cards) ENTRIES(cards)[card_at] = card == NOTHING ? rest[--count] : card;
    note_guessed(cards, (GuessedOutcome){0, true});
}

static void roll_as_guessed(List rolled, List faces, bool is_private) {
    List guess = earlier_outcome(true);
    for (i32 at = 0; at < LENGTH(rolled); at++) {
        i32 face = below(&guessing, LENGTH(faces));
        i32 wanted = guess && at < outcome_size(guess) ? outcome_values(guess)[at] : NOTHING;
        if (wanted != NOTHING && wanted <= face_numbered(-1)) {
            face = (wanted - face_numbered(0)) % LENGTH(faces);
        } else {
            EACH(other, faces) face = plain(other) == wanted ? other_at : face;
        }
        ENTRIES(rolled)[at] = ENTRIES(faces)[face];
    }
    note_guessed(rolled, (GuessedOutcome){LENGTH(faces), is_private});
}

/* The place among `moves` of the one that `seat` makes after so many, or -1. */
static i32 move_number(List moves, i32 seat, i32 earlier) {
    EACH(guess, moves) {
        if (move_head(guess)->seat == seat && !earlier--) return guess_at;
    }
    return -1;
}

/* Notes which cards a move has named. One that it has made, by a private choice, comes from it. */
static void took_as_guessed(Move move) {
    i32 number = move_number(told->moves, S.you, moves_taken[S.you]++);
    if (number < 0) return;
    List guess = ENTRIES(told->moves)[number];
    const Line *line = line_of(move.line);
    i32 count = move_head(guess)->count, *values = move_values(guess);
    for (i32 at = 0; at < count; at++) {
        i32 bound = WORD(ENTRIES(line->bindings)[line->amounts ? 0 : at]);
        i32 card = line->amounts ? ENTRIES(bound)[at] : bound;
        if (!is_card(card) || plain(card) != values[at]) continue;
        values[count + at] = origin_of(card);
        if (!origin_of(card) && card_of(card)->guess)
            set_origin(card, origin_at(watch.stretch, MOST_OUTCOMES + number, at));
    }
}

static const Steering by_guesses = {shuffle_as_guessed, roll_as_guessed, took_as_guessed};

static u64 hashed_values(const i32 *values, i32 count, bool has_order) {
    u64 sum = 0;
    for (i32 at = 0; at < count; at++) sum += hashed(hashed(1, has_order ? at : 0), values[at]);
    return sum;
}

/* Failing the very move, one that names the same on another line. -1 if there is none. */
static i32 place_on_offer(i32 line, const i32 *values, i32 size, i32 count) {
    bool has_order = !line_of(line)->amounts;
    u64 wanted = hashed_values(values, size, has_order);
    i32 similar = -1;
    for (i32 at = 0; at < count; at++) {
        const Line *own = line_of(on_offer[at].line);
        List list = on_offer[at].value;
        u64 hash = own->is_listed ? hashed_values(ENTRIES(list), LENGTH(list), has_order)
                                  : hashed_values(&list, LENGTH(own->bindings), has_order);
        if (hash == wanted && on_offer[at].line == line) return at;
        if (hash == wanted && size) similar = at;
    }
    return similar;
}

static i32 place_of_guess(List guess, i32 count) {
    GuessedMove head = *move_head(guess);
    if (head.line == BY_NUMBER) return head.count % count;
    i32 *values = move_values(copy_of(guess));
    for (i32 at = 0; at < head.count; at++) {
        i32 origin = values[head.count + at];
        List source = guess_behind(told_story, origin);
        if (!source) continue;
        bool is_move = origin_event(origin) >= MOST_OUTCOMES;
        values[at] = (is_move ? move_values(source) : outcome_values(source))[origin_entry(origin)];
    }
    return place_on_offer(head.line, values, head.count, count);
}

static Move guessed_move(i32 earlier, i32 count) {
    i32 number = move_number(guesses.moves, S.you, earlier);
    i32 at = number < 0 ? -1 : place_of_guess(ENTRIES(guesses.moves)[number], count);
    Move move = on_offer[at < 0 ? below(&guessing, count) : at];
    List values = values_of(move), guess = zeros(WORDS_OF(GuessedMove) + 2 * LENGTH(values));
    *move_head(guess) = (GuessedMove){S.you, count, move.line, LENGTH(values)};
    copy_words(move_values(guess), ENTRIES(values), LENGTH(values));
    if (LENGTH(told->moves) == MOST_MOVES_GUESSED) fault(BEYOND);
    append(told->moves, guess);
    return move;
}

/* False if the seat's own moves cannot be made. */
static bool play_guesses(List own_steps) {
    i32 made[MOST_SEATS] = {0}, read = 0;
    for (bool is_done = false; !is_done;) {
        if (S.pc < 0) return false;
        i32 count = list_moves(on_offer);
        if (S.you != past.seat) {
            is_done = play_on(guessed_move(made[S.you]++, count));
            continue;
        }
        const i32 *step = ENTRIES(own_steps) + read;
        if (read == LENGTH(own_steps)) return false;
        i32 at = place_on_offer(step[0], step + 2, step[1], count);
        if (at < 0) return false;
        read += 2 + step[1];
        is_done = play_on(on_offer[at]);
    }
    return read == LENGTH(own_steps);
}

/* Each show is a site and a value. Those into a group may be paired in any order. */
static void compare_shows(List account, List right, List origins) {
    const i32 *got = account_shows(account), *due = account_shows(right);
    i32 count = account_head(account)->shows, wanted = account_head(right)->shows;
    i32 *is_paired = ENTRIES(zeros(count)), *is_met = ENTRIES(zeros(wanted));
    told->seen = empty_with_room(count);
    told->misses = greater(count, wanted);
    for (i32 at = 0; at < wanted; at++) {
        bool is_group = due[2 * at] < 0;
        for (i32 own = is_group ? 0 : at; own < count && (is_group || own == at); own++) {
            if (is_paired[own] || got[2 * own] != due[2 * at]) continue;
            if (got[2 * own + 1] != due[2 * at + 1]) continue;
            is_paired[own] = is_met[at] = true;
            append(told->seen, ENTRIES(origins)[own]);
            told->misses--;
            break;
        }
    }
    for (i32 own = 0; told->misses && own < count; own++) {
        bool is_group = got[2 * own] < 0;
        for (i32 at = is_group ? 0 : own; at < wanted && (is_group || at == own); at++) {
            if (is_paired[own] || is_met[at] || got[2 * own] != due[2 * at]) continue;
            if (!ENTRIES(origins)[own]) continue;
            told->culprit = ENTRIES(origins)[own];
            told->wanted = due[2 * at + 1];
            return;
        }
    }
}

static i32 count_errors(List account, List right) {
    Account own = *account_head(account), due = *account_head(right);
    const i32 *got = account_shows(account) + 2 * own.shows;
    const i32 *wanted = account_shows(right) + 2 * due.shows;
    i32 errors = 0;
    told->unsaid = due.lines;
    for (i32 line = 0; line < due.lines; line++) {
        i32 at = 0;
        while (at < own.lines && got[at] != wanted[line]) at++;
        errors += at == own.lines;
        if (told->unsaid == due.lines - line && line < own.lines)
            told->unsaid -= got[line] == wanted[line];
    }
    errors = greater(errors, told->unsaid || own.lines != due.lines) +
             WRONGLY_ASKED * (own.asked != due.asked);
    got += own.lines;
    for (wanted += due.lines; wanted < ENTRIES(right) + LENGTH(right);)
        errors += *got++ != *wanted++;
    return errors;
}

static i32 retold(i32 at) {
    told->moves = empty_with_room(MOST_MOVES_GUESSED);
    told->outcomes = empty_with_room(MOST_OUTCOMES);
    for (i32 seat = 0; seat < seat_count(); seat++) moves_taken[seat] = 0;
    watch_stretch(at, at ? told_story[at - 1].origins : EMPTY, &by_guesses, at ? 0 : past.settled);
    if (!at)
        play_first_stretch();
    else if (!play_guesses(past.own_steps[at]))
        return false;
    List origins, account = account_for(past.seat, &origins);
    compare_shows(account, past.accounts[at], origins);
    told->errors = count_errors(account, past.accounts[at]);
    if (at + 1 == past.stretches && !misfit_of(told))
        told->errors = key_for(past.seat) != past.last_key;
    told->suspects = new_list(watch.looks);
    copy_words(ENTRIES(told->suspects), watch.looked_at, watch.looks);
    told->origins = watch.origins;
    told->account = account;
    told->after = save();
    return true;
}

void retell(Stretch *story, i32 at) {
    u64 before = effort;
    told_story = story;
    guesses = story[at];
    *(told = &story[at]) = UNTOLD;
    restore(at ? story[at - 1].after : past.root);
    if (!catching(retold, at)) {
        if (R.fault) count_effort();
        *told = UNTOLD;
        told->moves = guesses.moves;
        told->outcomes = guesses.outcomes;
        told->errors = BROKEN_OFF;
    }
    recover();
    stop_watching();
    /* What the first stretch costs may depend on secrets from before it, so it is rounded. */
    if (!at) effort = before + (1u << (32 - __builtin_clz((u32)(effort - before) | 1023)));
    effort += RETELLING_COST;
}
