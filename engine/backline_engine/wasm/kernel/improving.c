/* Makes one stretch of a story fit better, by changing only its own moves and rolls. */
#include "retelling.h"

#define MOST_ALTERNATIVES 64

typedef struct {
    Stretch *story;
    i32 at;
    i32 enough;
    Stretch best;
    List account; /* Of what was tried last. */
} Improving;

/* Plays what has been put in the story, and keeps it if it is no worse. True if that will do. */
static bool try_instead(Improving *own) {
    Stretch *stretch = &own->story[own->at];
    retell(own->story, own->at);
    own->account = stretch->account;
    if (misfit_of(stretch) <= misfit_of(&own->best)) own->best = *stretch;
    *stretch = own->best;
    return misfit_of(stretch) <= own->enough || effort > guessing_ends;
}

static void put_move(Improving *own, i32 number, i32 option) {
    GuessedMove *head = move_head(own_guess(own->story, own->at, MOST_OUTCOMES + number));
    *head = (GuessedMove){head->seat, head->options, BY_NUMBER, option};
}

/* Of several sealed moves, the right one may fit worse until the others are right too, as when it
   turns a vote. But a part of the view that differs for every option shows which it was. */
static bool try_other_moves(Improving *own, i32 number) {
    i32 options = move_head(ENTRIES(own->best.moves)[number])->options;
    i32 first = below(&guessing, options), tries = lesser(options, MOST_ALTERNATIVES);
    i32 size = LENGTH(own->best.moves) > 1 ? view_size(past.accounts[own->at]) : 0;
    i32 *changes = ENTRIES(zeros(size)), *right_with = ENTRIES(zeros(size)), shown = 0;
    const i32 *right = account_view(past.accounts[own->at]), *before = NULL;
    for (i32 next = 0; options > 1 && next < tries && number < LENGTH(own->best.moves); next++) {
        put_move(own, number, first + next);
        if (try_instead(own)) return true;
        const i32 *view = own->account ? account_view(own->account) : NULL;
        for (i32 part = 0; view && part < size; part++) {
            changes[part] += before && view[part] != before[part];
            if (view[part] == right[part]) right_with[part] = 1 + next;
        }
        before = view;
    }
    for (i32 part = 0; part < size; part++) {
        if (changes[part] < greater(1, tries - 1 - (tries > 5)) || !right_with[part]) continue;
        shown = !shown || shown == right_with[part] ? right_with[part] : -1;
    }
    if (shown <= 0 || number >= LENGTH(own->best.moves)) return false;
    put_move(own, number, first + shown - 1);
    own->best.errors = INT32_MAX / 2;
    return try_instead(own);
}

static bool try_other_rolls(Improving *own, i32 number) {
    List guess = ENTRIES(own->best.outcomes)[number];
    i32 faces = guess == EMPTY ? 0 : outcome_head(guess)->faces;
    i32 first = below(&guessing, faces), tries = lesser(faces, MOST_ALTERNATIVES);
    for (i32 next = 0; faces > 1 && next < tries * outcome_size(guess); next++) {
        if (!guess_behind(own->story, origin_at(own->at, number, next / tries))) break;
        i32 *values = outcome_values(own_guess(own->story, own->at, number));
        values[next / tries] = face_numbered((first + next) % faces);
        if (try_instead(own)) return true;
    }
    return false;
}

void improve(Stretch *story, i32 at, i32 enough) {
    Improving own = {story, at, enough, story[at], 0};
    for (i32 number = 0; number < LENGTH(own.best.moves); number++) {
        if (try_other_moves(&own, number)) return;
    }
    /* A card that is known to be wrong is put right directly. */
    for (i32 number = 0; number < LENGTH(own.best.outcomes); number++) {
        bool is_to_blame = own.best.culprit >> 12 == origin_at(at, number, 0) >> 12;
        if (!is_to_blame && try_other_rolls(&own, number)) return;
    }
}
