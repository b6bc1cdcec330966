/* Gathers the sealed answers to an `as each of` block, as `closures/gathering.py` does.

   S.answers has a list for each player. It is empty for one who is not asked. Otherwise it says
   whether the answer is complete, and then holds its moves, each written as a step. */
#include "menus.h"

INLINE List answer_of(i32 seat) { return ENTRIES(S.answers)[seat]; }
INLINE const Gather *waiting_gather(void) { return AT(Gather, point_at(S.pc)->gather); }

bool is_deciding(i32 seat) {
    if (!S.answers) return S.pc >= 0 && seat == S.you;
    return LENGTH(answer_of(seat)) && !ENTRIES(answer_of(seat))[0];
}

bool has_answered(i32 seat) { return S.answers && LENGTH(answer_of(seat)) > 1; }

static void set_answer(i32 seat, List answer) {
    List answers = new_list(LENGTH(S.answers));
    EACH(other, S.answers) ENTRIES(answers)[other_at] = other_at == seat ? answer : other;
    S.answers = answers;
}

static bool pass_to_first_deciding(void) {
    for (i32 seat = 0; seat < LENGTH(S.answers); seat++) {
        if (is_deciding(seat)) return S.you = seat, true;
    }
    return false;
}

void reopen(i32 seat) {
    for (i32 other = 0; S.answers && other < LENGTH(S.answers); other++) {
        if (other != seat && LENGTH(answer_of(other))) set_answer(other, list_of_one(false));
    }
    if (S.answers && is_deciding(seat)) S.you = seat;
    if (S.answers && !is_deciding(S.you)) pass_to_first_deciding();
}

/* As far as the next choice, but no further than one could follow. */
static void run_answer(i32 pc) {
    R.mover = S.you;
    if (AT(i32, AT(Gather, R.gather)->leads_to_choice)[pc]) pc = run(pc);
    if (pc <= REFUSED) fault(BROKEN);
    if (pc != WAITING) S.pc = HALTED;
    R.mover = NOTHING;
}

/* Makes the private copy after `answer`: waiting at the seat's next choice, or else HALTED. */
static void replay(i32 seat, List answer) {
    const Gather *gather = waiting_gather();
    R.gather = point_at(S.pc)->gather;
    R.has_peeked = gather->forks_in_secret;
    S.you = seat;
    S.answers = 0;
    i32 start = LENGTH(answer) > 1 ? 0 : save();
    run_answer(gather->block);
    if (start && S.pc < 0) {
        restore(start);
        S.pc = gather->idle;
    }
    S.exposed = 0;
    for (i32 at = 1; at < LENGTH(answer); at += 2 + ENTRIES(answer)[at + 1]) {
        Move move = move_from(ENTRIES(answer) + at);
        if (S.pc != line_of(move.line)->choice) {
            S.pc = HALTED;
            break;
        }
        run_answer(take(move));
    }
    R.gather = 0;
}

bool ask_for_answers(void) {
    const Gather *gather = waiting_gather();
    EACH(player, WORD(gather->players_at)) needed(player);
    if (!gather->leads_to_choice) return false;
    List answers = new_list(player_count()), unanswered = list_of_one(false);
    i32 saved = save(), mover = R.mover, had_peeked = R.has_peeked;
    for (i32 seat = 0; seat < player_count(); seat++) ENTRIES(answers)[seat] = EMPTY;
    EACH(player, WORD(gather->players_at)) {
        i32 seat = needed(plain(player)), top = R.top;
        if (seat >= player_count()) continue;
        spend(4 + (state_words() >> 7));
        replay(seat, unanswered);
        /* Whether a player had a choice may be a secret, so that one is asked anyway. */
        if (S.pc != gather->idle || R.has_peeked) ENTRIES(answers)[seat] = unanswered;
        restore(saved);
        R.top = top;
    }
    R.mover = mover;
    R.has_peeked = had_peeked;
    S.answers = answers;
    if (pass_to_first_deciding()) return true;
    S.answers = 0;
    return false;
}

void enter_answer(void) {
    i32 idle = waiting_gather()->idle;
    replay(S.you, answer_of(S.you));
    if (S.pc < 0) S.pc = idle;
}

bool seal(Move move) {
    List values = values_of(move), before = answer_of(S.you);
    List answer = empty_with_room(LENGTH(before) + 2 + LENGTH(values));
    i32 moves = 1;
    for (i32 at = 1; at < LENGTH(before); at += 2 + ENTRIES(before)[at + 1]) moves++;
    if (moves > LIMIT_CALL_DEPTH) fault(BROKEN);
    EACH(word, before) append(answer, word);
    append(answer, move.line);
    append(answer, LENGTH(values));
    EACH(value, values) append(answer, value);
    ENTRIES(answer)[0] = true;
    if (AT(i32, waiting_gather()->leads_to_choice)[line_of(move.line)->target]) {
        i32 saved = save();
        replay(S.you, answer);
        ENTRIES(answer)[0] = S.pc < 0;
        restore(saved);
    }
    S.exposed = 0;
    set_answer(S.you, answer);
    return !is_deciding(S.you) && !pass_to_first_deciding();
}

i32 take_sealed_move(void) {
    List answer = answer_of(S.you);
    if (LENGTH(answer) < 2 || line_of(ENTRIES(answer)[1])->choice != S.pc) fault(BROKEN);
    Move move = move_from(ENTRIES(answer) + 1);
    set_answer(S.you,
               concat(list_of_one(true), slice(answer, 3 + ENTRIES(answer)[2], LENGTH(answer))));
    R.mover = S.you;
    return take(move);
}

EXPORT void end_answer(void) {
    if (!S.answers) return;
    set_answer(S.you, EMPTY);
    EACH(answer, S.answers) {
        if (LENGTH(answer)) return;
    }
    S.answers = 0;
}
