/* Looks past the end of the turn, with the work that planning it left over.

   The best few plans are each played on for some rounds in the same worlds, every seat taking the
   best of a few lines for its own side. What a plan gains after its turn is added to its value, so
   the luck of the turn itself, which planning has averaged, stays out. The weaker half of the plans
   is dropped at each stage.

   Advice puts a figure on each option, which a poor sequel would spoil. So there each has two
   plans. */
#include "search_plans.h"

#define MOST_PLANS 16
#define MOST_ROUNDS 6
#define FEWEST_ROLLOUTS 40
/* Rollouts are lengthened only while this many would fit. */
#define ENOUGH_ROLLOUTS 300
#define MOST_ROLLOUTS 6000
#define ROLLOUTS_A_PLAN 12
/* How many first moves an imagined player tries. */
#define GLANCE 4
#define LONGEST_LINE 10
/* How much each round counts beside all those after it. */
#define ROUND_WEIGHT 0.2
/* The most worlds' worth of weight that the planned values can have against the rollouts. */
#define MOST_DOUBT 60.0
/* A plan that leads by so many standard errors, over at least so many worlds, is taken at once. */
#define CLEAR_LEAD 3.0
#define WORLDS_TO_BE_CLEAR 12

typedef struct {
    Move moves[LONGEST_LINE];
    i32 length; /* As far as the first surprise. */
    bool is_sure;
    double value;
} Outlook;

typedef struct {
    Plan plan;
    double planned, gains, value;
    double behind, rank; /* When it was last valued. */
} Contender;

static struct {
    Contender plans[MOST_PLANS + 2]; /* With room for the two that were asked about. */
    i32 count, left, stages, rounds, worlds;
    u64 stage_end, limit;
    Dice dice;
    double noise, noise_count, prior, gain;
} rolling;

static double appeal_of(Move move) {
    const KnownMove *known = known_move(move);
    return (known->picks + 1.0) / (known->glances + 2) * (0.3 + fraction(&rolling.dice));
}

/* Plays `first`, and then at random to the end of the turn. */
static Outlook glance_at(Move first, Seats side) {
    Stint stint = stint_now();
    Outlook line = {.moves = {first}, .length = 1};
    play_imagined(first);
    line.is_sure = !is_surprised();
    for (i32 count = 1; count < LONGEST_LINE && goes_on(stint); count++) {
        Move move = random_move(&rolling.dice);
        if (line.is_sure) line.moves[line.length++] = move;
        play_imagined(move);
        line.is_sure &= !is_surprised();
    }
    line.value = value_for(stint.seat, side);
    return line;
}

/* Of the `count` moves just listed, finds those that have most often been picked, and gives how
   many. `firsts` needs room for one more. */
static i32 shortlist(i32 count, Move *firsts) {
    double appeals[GLANCE + 1];
    i32 found = 0;
    for (i32 at = 0; at < count; at++) {
        double appeal = appeal_of(imagined[at]);
        /* A line with one move is a different kind of thing to do, and must not get lost among
         * many. */
        bool is_alone = (!at || imagined[at - 1].line != imagined[at].line) &&
                        (at == count - 1 || imagined[at + 1].line != imagined[at].line);
        if (is_alone) appeal *= 2;
        i32 to = found;
        for (; to && appeals[to - 1] < appeal; to--)
            appeals[to] = appeals[to - 1], firsts[to] = firsts[to - 1];
        appeals[to] = appeal;
        firsts[to] = imagined[at];
        found = lesser(found + 1, GLANCE);
    }
    effort += 8 * (u64)count;
    return found;
}

/* `best` is what remains of the line that the seat has been following, if anything does. */
static void improve_outlook(Outlook *best, Seats side) {
    Move firsts[GLANCE + 1];
    i32 count = list_imagined();
    if (count == 1) {
        if (!best->length) *best = (Outlook){.moves = {imagined[0]}, .length = 1};
        return;
    }
    i32 most = shortlist(count, firsts);
    u64 followed = best->length ? move_hash(best->moves[0]) : 0, luck = next_number(&rolling.dice);
    i32 real = save(), saved = real;
    for (i32 at = 0; at < most; at++) {
        if (move_hash(firsts[at]) == followed) continue;
        known_move(firsts[at])->glances++;
        /* Or the seat would know its dice before it rolled them. */
        CHANCE->state = luck;
        Outlook line = glance_at(firsts[at], side);
        restore(saved);
        if (!line.is_sure && saved == real && G.has_secrets) {
            /* Nor may it go by the cards that it would turn up. */
            sample(S.you, luck);
            effort += 3 * (u64)card_count();
            saved = save();
            line = glance_at(firsts[at], side);
            restore(saved);
        }
        if (!best->length || line.value > best->value) *best = line;
    }
    if (saved != real) restore(real);
    KnownMove *picked = known_move(best->moves[0]);
    picked->picks++;
    picked->glances += move_hash(best->moves[0]) == followed;
}

static void play_stint(void) {
    tidy();
    /* To weigh a sealed answer by its result would be to read the others' answers. */
    if (S.answers) {
        play_imagined(random_move(&rolling.dice));
        return;
    }
    Stint stint = stint_now();
    Seats side = side_of(S.you);
    Outlook line = {0};
    while (goes_on(stint) && effort < rolling.limit) {
        if (!line.length) tidy();
        improve_outlook(&line, side);
        play_imagined(line.moves[0]);
        line.length = is_surprised() ? 0 : line.length - 1;
        for (i32 at = 0; at < line.length; at++) line.moves[at] = line.moves[at + 1];
    }
}

/* Until the seat has had another go. Each player's luck is the same whatever came before. An
   estimate may flatter whoever moved last, so this gives the mean from before and after that go. */
static double play_round(u64 luck) {
    i32 goes[MOST_SEATS] = {0};
    double before = -1;
    while (!is_over() && !goes[search.seat] && effort < rolling.limit) {
        if (S.you == search.seat) before = value_for(search.seat, search.watched);
        rolling.dice.state = hashed(hashed(luck, S.you), goes[S.you]++);
        CHANCE->state = next_number(&rolling.dice);
        play_stint();
    }
    while (S.answers && !is_over() && !is_surprised() && effort < rolling.limit) play_stint();
    double after = value_for(search.seat, search.watched);
    return before < 0 || is_over() ? after : after + (before - after) / 2;
}

static i32 roll_out(i32 place) {
    u64 luck = hashed(search.luck, rolling.worlds);
    rolling.limit = effort + search.budget / FEWEST_ROLLOUTS * 2;
    rolling.dice.state = luck;
    draw_world((u64)rolling.worlds);
    Stint stint = stint_now();
    follow_plan(rolling.plans[place].plan);
    if (goes_on(stint)) play_stint();
    double start = value_for(search.seat, search.watched), mean = 0, weight = 1;
    for (i32 round = 1; weight > 0; round++) {
        double value = play_round(hashed(luck, round));
        bool is_last = round == rolling.rounds || is_over() || effort >= rolling.limit;
        double share = is_last ? weight : weight * ROUND_WEIGHT;
        mean += share * value;
        weight -= share;
    }
    rolling.gain = mean - start;
    return 0;
}

static void sort_contenders(void) {
    for (i32 at = 1; at < rolling.left; at++) {
        Contender moved = rolling.plans[at];
        i32 to = at;
        for (; to && rolling.plans[to - 1].value < moved.value; to--)
            rolling.plans[to] = rolling.plans[to - 1];
        rolling.plans[to] = moved;
    }
}

/* Keeps the best `count`, and any that was asked about. */
static void keep_contenders(i32 count) {
    sort_contenders();
    for (i32 at = count; at < rolling.left; at++) {
        Contender other = rolling.plans[at];
        if (other.plan.option != search.named) continue;
        rolling.plans[at] = rolling.plans[count];
        rolling.plans[count++] = other;
    }
    rolling.left = lesser(rolling.left, count);
}

static void add_contender(Plan added, double value) {
    rolling.plans[rolling.left++] = (Contender){added, value, .value = value};
    keep_contenders(MOST_PLANS - 1);
}

static void begin_stage(void) { rolling.stage_end = effort + steps_left() / (u64)rolling.stages; }

bool begin_rollouts(u64 line_cost) {
    __builtin_memset(&rolling, 0, sizeof rolling);
    for (i32 at = 0; at < search.option_count; at++) {
        const Option *option = &search.options[at];
        double value;
        if (!option->is_tried) continue;
        add_contender((Plan){at, false}, option->value);
        if (search.advised && find_runner_up(at, &value)) add_contender((Plan){at, true}, value);
    }
    /* One short rollout shows the cost, unless it is plain that too few would fit. */
    if (steps_left() < FEWEST_ROLLOUTS * (u64)player_count() * 2 * line_cost) return false;
    u64 began = effort;
    rolling.rounds = 1;
    if (!survives(roll_out, 0)) return false;
    i32 fitting = (i32)(steps_left() / (effort - began));
    if (fitting < FEWEST_ROLLOUTS) return false;
    rolling.rounds = greater(1, lesser(MOST_ROUNDS, fitting / ENOUGH_ROLLOUTS));
    keep_contenders(
        greater(greater(2, search.advised), fitting / rolling.rounds / ROLLOUTS_A_PLAN));
    rolling.count = rolling.left;
    Moments planned = {0};
    for (i32 at = 0; at < lesser(rolling.count, 4); at++)
        add_to(&planned, rolling.plans[at].planned);
    rolling.prior = variance_of(&planned);
    for (rolling.stages = 1; 1 << rolling.stages < rolling.count;) rolling.stages++;
    begin_stage();
    return true;
}

/* The fewer and the noisier the rollouts, the less their differences are believed. */
static void value_contenders(void) {
    if (!rolling.worlds) return;
    double noise = rolling.noise_count > 0 ? rolling.noise / rolling.noise_count : 0, common = 0;
    double doubt = noise < MOST_DOUBT * rolling.prior ? noise / rolling.prior : MOST_DOUBT;
    for (i32 at = 0; at < rolling.left; at++) common += rolling.plans[at].gains / rolling.left;
    for (Contender *it = rolling.plans; it < rolling.plans + rolling.left; it++)
        it->value =
            it->planned + common / rolling.worlds + (it->gains - common) / (rolling.worlds + doubt);
    sort_contenders();
    /* A plan that has been dropped stays as far behind the best as it then was. */
    for (Contender *it = rolling.plans; it < rolling.plans + rolling.left; it++) {
        it->behind = rolling.plans[0].value - it->value;
        it->rank = 2 * (rolling.count - rolling.left) - it->behind;
    }
}

static bool has_clear_leader(void) {
    if (search.advised || rolling.worlds < WORLDS_TO_BE_CLEAR || rolling.left < 2) return false;
    value_contenders();
    double error = root_of(2 * rolling.noise / rolling.noise_count / rolling.worlds);
    return rolling.plans[1].behind >= CLEAR_LEAD * error;
}

bool step_rollouts(void) {
    Moments gains = {0};
    for (Contender *it = rolling.plans; it < rolling.plans + rolling.left; it++) {
        double gain = survives(roll_out, (i32)(it - rolling.plans)) ? rolling.gain : 0;
        it->gains += gain;
        add_to(&gains, gain);
    }
    rolling.noise += gains.squares;
    rolling.noise_count += gains.count - 1;
    if (++rolling.worlds * rolling.left > MOST_ROLLOUTS || has_clear_leader()) return false;
    if (effort < rolling.stage_end) return true;
    if (!--rolling.stages) return false;
    value_contenders();
    keep_contenders(greater(search.advised, (rolling.left + 1) / 2));
    begin_stage();
    return true;
}

void conclude_rollouts(void) {
    if (!rolling.worlds) return;
    value_contenders();
    double best_planned = 0;
    for (i32 at = 0; at < rolling.count; at++) {
        if (rolling.plans[at].planned > best_planned) best_planned = rolling.plans[at].planned;
    }
    for (Option *it = search.options; it < search.options + search.option_count; it++) {
        /* Below every plan that was played on. */
        it->rank = it->value - best_planned - 2;
        it->value += rolling.plans[0].value - best_planned;
    }
    for (const Contender *it = rolling.plans; it < rolling.plans + rolling.count; it++) {
        Option *option = &search.options[it->plan.option];
        if (it->rank <= option->rank) continue;
        option->rank = it->rank;
        option->value = rolling.plans[0].value - it->behind;
        option->is_runner_up = it->plan.is_runner_up;
    }
}
