/* Finds worlds that agree with all that a seat has observed.

   It is given only a Past, so it knows no more than the seat. It deals at random, plays the game
   again, and changes its guesses wherever the seat would have seen something else. Once all fits,
   it goes on making changes at random and keeps those that still fit. Each change is as likely as
   its reverse, so in the long run every deal that fits comes up as often as any other. */
#include "retelling.h"

#define LENIENT_ERRORS 3
#define LENIENT_PATIENCE 24
#define FIRST_PATIENCE 100
#define SETBACK_EVERY 40
#define MOST_LOOSE 4096

u64 guessing_ends;
Stretch best_story[MOST_STRETCHES];
static Stretch draft[MOST_STRETCHES];
/* How many stretches of the story fit, and how many have ever been guessed at. */
static i32 fitted, guessed_at;
/* At first only the cards shown must be right, so that they are in place when clues are met. */
static bool is_lenient;
static i32 loose[MOST_LOOSE], loose_count;

static bool fits(const Stretch *stretch) {
    return !stretch->misses && stretch->errors <= (is_lenient ? LENIENT_ERRORS : 0);
}

/* Plays the draft from `at` on, and gives the first stretch that does not fit. */
static i32 play_draft(i32 at, bool keeps_first) {
    for (i32 first = at; at < past.stretches; at++) {
        i32 enough = is_lenient && at < fitted ? misfit_of(&best_story[at]) : 0;
        retell(draft, at);
        if (misfit_of(&draft[at]) > enough && !(keeps_first && at == first))
            improve(draft, at, enough);
        if (!fits(&draft[at])) break;
    }
    return at;
}

static void begin_draft(void) {
    __builtin_memcpy(draft, best_story, sizeof(Stretch) * (size_t)past.stretches);
}

static void accept_draft(i32 reached) {
    __builtin_memcpy(best_story, draft, sizeof(Stretch) * (size_t)past.stretches);
    fitted = reached;
    guessed_at = greater(guessed_at, lesser(reached + 1, past.stretches));
}

/* Empties the scratch space, of which only the guesses are worth keeping. */
static void start_afresh(void) {
    for (Stretch *stretch = best_story; stretch < best_story + past.stretches; stretch++) {
        stretch->moves = keep_list(stretch->moves, 2);
        stretch->outcomes = keep_list(stretch->outcomes, 2);
        stretch->seen = keep_list(stretch->seen, 1);
    }
    load(past.root);
    begin_draft();
    accept_draft(play_draft(0, false));
}

static void make_room(void) {
    if (R.top - R.space > SCRATCH_BYTES / 4) start_afresh();
}

/* The entries of one outcome: with `are_unseen`, only those that the seat was not shown. */
static void add_loose(i32 origin, bool are_unseen) {
    i32 first = origin - origin_entry(origin), top = R.top;
    i32 size = lesser(outcome_size(guess_behind(best_story, origin)), MOST_ENTRIES);
    i32 *is_seen = ENTRIES(zeros(size));
    for (i32 at = origin_stretch(origin); are_unseen && at < guessed_at; at++) {
        EACH(seen, best_story[at].seen) {
            if ((u32)(seen - first) < (u32)size) is_seen[seen - first] = true;
        }
    }
    for (i32 at = 0; at < size && loose_count < MOST_LOOSE; at++) {
        if (!is_seen[at]) loose[loose_count++] = first + at;
    }
    effort += (u64)(size + guessed_at);
    R.top = top;
}

static void find_loose(i32 stretches, bool are_unseen) {
    loose_count = 0;
    for (i32 at = 0; at < stretches; at++) {
        EACH(guess, best_story[at].outcomes) {
            if (guess != EMPTY && outcome_size(guess) && outcome_head(guess)->is_private)
                add_loose(origin_at(at, guess_at, 0), are_unseen);
        }
    }
}

static i32 *own_values(i32 origin) {
    List guess = own_guess(draft, origin_stretch(origin), origin_event(origin));
    return origin_event(origin) >= MOST_OUTCOMES ? move_values(guess) : outcome_values(guess);
}

static bool is_shuffled(i32 origin) {
    return origin_event(origin) < MOST_OUTCOMES &&
           !outcome_head(guess_behind(best_story, origin))->faces;
}

/* Each change to the draft gives the stretch that it was made in, or -1 if there was none. */

static i32 choose_again(i32 at, i32 number) {
    GuessedMove *head = move_head(own_guess(draft, at, MOST_OUTCOMES + number));
    *head = (GuessedMove){head->seat, head->options, BY_NUMBER, below(&guessing, head->options)};
    return head->options > 1 ? at : -1;
}

static i32 choose_any_again(i32 at) {
    i32 count = LENGTH(best_story[at].moves);
    return count ? choose_again(at, below(&guessing, count)) : -1;
}

/* Makes a card `wanted`, or with NOTHING anything else. */
static i32 change_card(i32 origin, i32 wanted, bool are_unseen) {
    if (!guess_behind(best_story, origin)) return -1;
    if (origin_event(origin) >= MOST_OUTCOMES && wanted == NOTHING)
        return choose_again(origin_stretch(origin), origin_event(origin) - MOST_OUTCOMES);
    i32 *values = own_values(origin), *own = values + origin_entry(origin), *other = NULL, met = 0;
    if (!is_shuffled(origin)) return *own = wanted, origin_stretch(origin);
    loose_count = 0;
    add_loose(origin, are_unseen);
    for (i32 at = 0; at < loose_count; at++) {
        i32 *value = values + origin_entry(loose[at]);
        if ((wanted == NOTHING || *value == wanted) && !below(&guessing, ++met)) other = value;
    }
    if (!other && are_unseen) return change_card(origin, wanted, false);
    if (!other || *other == *own) return -1;
    wanted = *other, *other = *own, *own = wanted;
    return origin_stretch(origin);
}

/* Shuffles and rolls again the loose entries from `first` on. */
static i32 change_loose(i32 first) {
    for (i32 start = first, end = first; start < loose_count; start = end) {
        i32 *values = own_values(loose[start]);
        bool is_pile = is_shuffled(loose[start]);
        for (; end < loose_count && loose[end] >> 12 == loose[start] >> 12; end++) {
            i32 *own = values + origin_entry(loose[end]), value = *own;
            i32 *other = values + origin_entry(loose[start + below(&guessing, end - start + 1)]);
            *own = is_pile ? *other : NOTHING;
            if (is_pile) *other = value;
        }
    }
    return first < loose_count ? origin_stretch(loose[first]) : -1;
}

static i32 change_any_card(i32 stretches) {
    bool are_unseen = below(&guessing, 8);
    find_loose(stretches, are_unseen);
    if (!loose_count) return -1;
    return change_card(loose[below(&guessing, loose_count)], NOTHING, are_unseen);
}

static i32 change_suspect(List suspects) {
    i32 suspect = 0, met = 0;
    find_loose(fitted + 1, true);
    EACH(origin, suspects) {
        bool is_loose = origin_event(origin) >= MOST_OUTCOMES;
        for (i32 at = 0; at < loose_count && !is_loose; at++) is_loose = loose[at] == origin;
        if (is_loose && !below(&guessing, ++met)) suspect = origin;
    }
    effort += (u64)(LENGTH(suspects) * loose_count >> 3);
    return change_card(suspect, NOTHING, true);
}

/* One try at the first stretch that does not fit. True if that is nearer to fitting. */
static bool repair(i32 failures) {
    const Stretch *wrong = &best_story[fitted];
    i32 way = failures ? below(&guessing, 16) : 0, top = R.top, at = -1;
    bool is_aimed = wrong->culprit && way < 10, is_move = false;
    begin_draft();
    if (is_aimed)
        at = change_card(wrong->culprit, way < 5 ? wrong->wanted : NOTHING, way != 4);
    else if (way < 12 && way)
        at = change_suspect(wrong->suspects);
    if (at < 0 && way) {
        is_move = below(&guessing, 2);
        at = is_move ? choose_any_again(below(&guessing, fitted + 1)) : change_any_card(fitted + 1);
    }
    if (at < 0) at = fitted, is_move = false;
    i32 reached = play_draft(at, is_move);
    bool is_level = reached == fitted, is_better = reached > fitted;
    if (is_level) {
        const Stretch *now = &draft[fitted];
        i32 loss = misfit_of(now) - misfit_of(wrong);
        if (now->after && wrong->misses && now->misses != wrong->misses && is_aimed)
            loss = now->misses - wrong->misses;
        is_better = loss < 0;
        is_level = loss <= 0 || (now->after && !below(&guessing, 16));
    }
    /* Some earlier guess may fit its own stretch, and yet be wrong. */
    bool gives_way = failures % SETBACK_EVERY == SETBACK_EVERY - 1;
    if (is_better || is_level || gives_way)
        accept_draft(reached);
    else
        R.top = top;
    return is_better;
}

/* Gives up after so many tries in a row that have got no further than before. */
static void repair_all(i32 patience) {
    start_afresh();
    for (i32 failures = 0, wasted = 0, furthest = -1; fitted < past.stretches; wasted++) {
        if (effort > guessing_ends || wasted > patience) return;
        bool is_better = repair(failures);
        failures = is_better ? 0 : failures + 1;
        if (is_better && fitted >= furthest) wasted -= fitted > furthest ? wasted : wasted > 0;
        furthest = greater(furthest, fitted);
        make_room();
    }
}

static bool keeps_fitting(i32 at, bool is_move) {
    i32 top = R.top;
    bool is_kept = at >= 0 && play_draft(at, is_move) == past.stretches;
    if (is_kept)
        accept_draft(past.stretches);
    else
        R.top = top;
    begin_draft();
    return is_kept;
}

bool does_any_deal_fit(i32 tries) {
    begin_draft();
    for (find_loose(past.stretches, true); loose_count && tries--;) {
        if (!keeps_fitting(change_loose(0), false)) return false;
    }
    return true;
}

bool vary_story(bool is_first) {
    /* Where a whole new deal fits, as it does without evidence, no better one can be had. */
    bool is_dealt = does_any_deal_fit(1);
    i32 rounds = (8 + (lesser(loose_count, 64) + past.stretches) / 2) * (is_first ? 12 : 1) / 4;
    for (i32 round = 0; round < rounds && effort < guessing_ends; round++) {
        make_room();
        if (fitted < past.stretches) return false;
        keeps_fitting(choose_any_again(below(&guessing, past.stretches)), true);
        if (is_dealt) continue;
        if (round % 8 < 7) {
            keeps_fitting(change_any_card(past.stretches), false);
        } else if (round & 8) {
            is_dealt = does_any_deal_fit(1);
        } else {
            find_loose(past.stretches, true);
            keeps_fitting(change_loose(below(&guessing, loose_count)), false);
        }
    }
    return true;
}

bool find_story(void) {
    /* A search that has gone astray is quicker begun again than put right. */
    for (i32 patience = FIRST_PATIENCE; effort <= guessing_ends; patience += patience / 2) {
        for (i32 at = 0; at < past.stretches; at++) best_story[at] = UNTOLD;
        fitted = guessed_at = 0;
        is_lenient = true;
        repair_all(LENIENT_PATIENCE);
        is_lenient = false;
        repair_all(patience);
        if (fitted == past.stretches) return true;
    }
    return false;
}
