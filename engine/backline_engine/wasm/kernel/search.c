/* Sets a search up, runs it, and says what it found. */
#include "search.h"
#include "retelling.h"

/* A decision among this many moves gets a level's work; a wider one more, a narrower less. */
#define USUAL_MOVES 6.0
#define MOST_BREADTH 1.25
/* With less work than this, a bot that has an estimate minds only its own side, and takes a survey
   only for advice or a sealed answer. */
#define WORK_TO_LOOK_AROUND 1000
#define THOROUGH_WORK 20000
/* A random playout says far less than an estimate, so a small search that has none gets more. */
#define BLIND_FACTOR 5
#define SURVEY_SHARE 25

Search search;
float chosen_chance;

static i32 search_work;
static bool is_search_done;

static Seats seats_to_watch(void) {
    if (search.is_thorough || !has_estimate()) return ALL_SEATS;
    Seats own = side_of(search.seat), strongest = 0;
    i32 best = NOTHING;
    for (i32 seat = 0; search_work >= WORK_TO_LOOK_AROUND && seat < player_count(); seat++) {
        i32 worth = own >> seat & 1 ? NOTHING : worth_of(seat);
        if (worth > best) best = worth, strongest = side_of(seat);
    }
    /* Secret partners differ from one world to the next. */
    return G.team && G.hides_who_knows ? ALL_SEATS : own | strongest;
}

static const Method *choose_method(void) {
    if (!has_estimate() || S.answers) return &tree_search;
    /* A tree sees the rival's best reply, but needs many trials to find its way through a long
     * turn. */
    double longest = search.is_thorough ? 3.5 : 1.3;
    return survey.is_duel && survey.moves_a_turn <= longest ? &tree_search : &planning;
}

static i32 set_search_up(i32 unused) {
    load(ENTRIES(search.worlds)[0]);
    i32 count = search.option_count = list_moves(imagined);
    search.options = AT(Option, keep_bytes(count * (i32)sizeof(Option)));
    for (i32 at = 0; at < count; at++) search.options[at].move = keep_move(imagined[at]);
    double breadth = root_of(count / USUAL_MOVES);
    i32 work = search_work;
    if (!has_estimate() && work < THOROUGH_WORK) work = lesser(BLIND_FACTOR * work, THOROUGH_WORK);
    search.budget =
        (u64)((breadth < MOST_BREADTH ? breadth : MOST_BREADTH) * work * STEPS_A_MICROSECOND);
    search.deadline = effort + search.budget;
    find_sides(search.sides);
    search.watched = seats_to_watch();
    bool is_worth_it = search.advised || work >= THOROUGH_WORK || !has_estimate() || S.answers ||
                       (work >= WORK_TO_LOOK_AROUND && !G.has_secrets);
    take_survey(is_worth_it ? search.budget / SURVEY_SHARE : 0);
    load(ENTRIES(search.worlds)[0]);
    prepare_estimate(survey.spread, search_work);
    forget_moves();
    search.method = choose_method();
    search.method->begin();
    return unused;
}

/* `worlds` is a list of kept positions, in each of which `seat` is to act. For `advised` and
   `named`, see Search: the options are in the order of `list_moves` in the first world. */
EXPORT void begin_search(List worlds, i32 seat, i32 work, u64 seed, i32 advised, i32 named) {
    search = (Search){
        .seat = seat, .worlds = worlds, .advised = advised, .named = named, .dice = {seed}};
    search.luck = next_number(&search.dice);
    search.is_thorough = work >= THOROUGH_WORK;
    search_work = work;
    is_search_done = false;
    R.fuel_limit = LIMIT_STEPS;
    recover();
    catching(set_search_up, 0);
}

static i32 search_for(i32 steps) {
    u64 pause = effort + (u64)steps;
    do is_search_done = !search.method->step();
    while (!is_search_done && effort < pause);
    return 0;
}

/* False once there is no more to do. A fault, here or in `begin_search`, spoils the search. */
EXPORT i32 continue_search(i32 steps) {
    catching(search_for, steps);
    return !is_search_done && !R.fault;
}

static i32 best_option(void) {
    const Option *options = search.options;
    i32 best = 0;
    double odds = 0;
    for (i32 at = 0; at < search.option_count; at++) {
        if (options[at].is_tried &&
            (!options[best].is_tried || options[at].rank > options[best].rank))
            best = at;
    }
    for (i32 at = 0; !search.advised && at < search.option_count; at++) {
        odds += options[at].odds;
        if (fraction(&search.dice) * odds < options[at].odds) best = at;
    }
    return best;
}

/* A move that ranks lower for having had few trials is not shown with a better chance. */
static void note_option(i32 at, i32 *chance) {
    Option *option = &search.options[at];
    *chance = lesser(*chance, (i32)(chance_of(option->value) * WIN));
    note_step(CHANCE_STEP, chance, 1);
    note_move(option->move);
    if (search.advised) search.method->note_rest(at);
    option->is_tried = false;
}

/* Writes steps, and gives where they end. For each move, best first, there is its chance to win as
   a share of WIN, then the move, and for advice the rest of its turn. */
EXPORT i32 report_search(void) {
    search.method->conclude();
    R.noted = STEPS_AT;
    i32 chance = WIN;
    note_option(best_option(), &chance);
    for (i32 count = 1; count < search.advised && search.options[best_option()].is_tried; count++)
        note_option(best_option(), &chance);
    if (search.named >= 0 && search.options[search.named].is_tried)
        note_option(search.named, &chance);
    i32 end = R.noted;
    R.noted = 0;
    return end;
}

/* Gives a hash of the move, or 0 if the search came to nothing. */
static u64 search_sample(i32 seat, i32 work, Dice *dice, i32 noted) {
    List worlds = EMPTY;
    u64 solved = draw_on_steps(seat, work, dice, noted, &worlds);
    if (solved) return solved;
    if (!LENGTH(worlds)) {
        sample(seat, next_number(dice));
        /* With the unseen cards of this sample, its answer so far may be whole already. */
        if (!is_deciding(seat)) return 0;
        i32 world = keep();
        worlds = keep_list(list_of_one(world), 1);
    }
    begin_search(worlds, seat, work, next_number(dice), 0, -1);
    while (!R.fault && continue_search(INT32_MAX)) continue;
    if (R.fault) return 0;
    search.method->conclude();
    const Option *best = &search.options[best_option()];
    chosen_chance = (float)chance_of(best->value);
    return move_hash(best->move);
}

Move choose_move(i32 seat, i32 work, u64 seed) {
    Dice dice = {seed};
    const Run before = R;
    i32 saved = save();
    bool is_spoiled = false;
    chosen_chance = -1;
    R.noted = R.dictated = R.is_traced = 0;
    reopen(seat);
    i32 count = list_moves(imagined);
    Move move = imagined[below(&dice, count)];
    restore(saved);
    if (work && count > 1) {
        Move *moves = AT(Move, keep_bytes(count * (i32)sizeof(Move)));
        for (i32 at = 0; at < count; at++) moves[at] = keep_move(imagined[at]);
        move = keep_move(move);
        i32 real = keep();
        u64 chosen = search_sample(seat, work, &dice, before.noted);
        is_spoiled = R.fault;
        recover();
        /* A menu drawn from cards that its player has not been shown differs in each sample. */
        for (i32 at = 0; at < count; at++) move = move_hash(moves[at]) == chosen ? moves[at] : move;
        give_back(real, before.kept_top);
        if (line_of(move.line)->is_listed) move.value = copy_of(move.value);
    }
    R.noted = before.noted;
    R.dictated = before.dictated;
    R.is_traced = before.is_traced;
    R.fuel_limit = before.fuel_limit;
    if (is_spoiled) fault(BEYOND);
    return move;
}
