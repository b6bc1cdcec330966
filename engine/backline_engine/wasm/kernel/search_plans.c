/* Plans a turn as a whole, in games that have an estimate.

   This is an expectimax search, grown one line of play at a time so that it can stop at any moment.
   A line runs until the turn ends or another seat must decide, and is judged there. A decision is
   worth its best move; a move that meets chance or a secret is a gamble, worth the mean over
   sampled worlds. All moves are tried in the same worlds, so that luck cancels between them. */
#include "search_plans.h"

/* Standard errors taken off a sampled mean, or the luckiest of many gambles would look best. A
   thorough search rolls its dice evenly, so its means are nearer than their errors say. */
#define CAUTION 0.7
#define THOROUGH_CAUTION 0.3
/* A move's first lines are poor ones, however good it is. Exploring that grew only as a logarithm
   would never come back to it, however long the search. */
#define PLAN_LATE_EXPLORATION 1.0
/* A gamble is known well enough once its error is this share of the spread between lines. */
#define PRECISION 0.03
#define FEWEST_SAMPLES 8
#define LONGEST_PLAN 40
/* Of the work, if rollouts could use the rest. */
#define PLANNING_SHARE 0.3
/* If a greater share of decisions come after two gambles, the turn is one of pressing one's luck.
   Rollouts would play that badly, and planning needs all the work. */
#define MOST_TWICE_LUCKY 0.1

static struct {
    Decision **buckets;
    u32 bucket_count;
    Stint stint;
    Moments lines;
    Luck luck;
    i32 decisions, twice_lucky;
    double spread, root_value;
    u64 began, pause;
    enum { PLANNING, PLANNING_ALONE, ROLLING_OUT } phase;
    /* What `imagine_branch` is to do, and what came of it. */
    Decision *decision;
    Outcome *outcome;
    Branch *branch;
    double result;
} plan;

Decision *plan_root;

static void visit_decision(Decision *decision);

/* For the position in play, whose `count` moves have just been listed. */
static Decision *new_decision(i32 count, u64 luck) {
    Decision *made = AT(Decision, keep_bytes((i32)sizeof(Decision) + count * (i32)sizeof(Branch)));
    for (i32 at = 0; at < count; at++) {
        i32 place = below(&search.dice, at + 1);
        made->branches[at] = made->branches[place];
        made->branches[place] = (Branch){
            .move = keep_move(imagined[at]), .known = known_move(imagined[at]), .option = at};
    }
    made->count = count;
    made->luck = luck;
    made->position = keep();
    effort += 100 + 8 * (u64)count + (u64)state_words() / 2 + 3 * (u64)card_count();
    return made;
}

static void replay_to(const Decision *decision, u64 world) {
    if (!decision->parent) {
        draw_world(world);
        return;
    }
    replay_to(decision->parent, world);
    play_imagined(decision->reached_by->move);
}

static void enter_world(const Decision *decision, i32 number, u64 luck) {
    if (number && !decision->gambles && LENGTH(search.worlds) > 1) {
        replay_to(decision, (u64)number);
        if (goes_on(plan.stint) && S.pc == AT(State, decision->position)->pc) return;
    }
    load(decision->position);
    if (number) redraw(luck);
}

/* For the position in play. Lines that lead the seat to see the same share one, but only at the
   same depth, so that none can lead back to itself. */
static Decision *decision_after(Decision *parent, const Branch *branch, u64 luck) {
    i32 gambles = parent->gambles + branch->is_gamble;
    u64 key = hashed(key_for(search.seat), 2 * parent->depth + (gambles > 0));
    Decision **bucket = &plan.buckets[key & (plan.bucket_count - 1)], *found = *bucket;
    effort += (u64)state_words();
    while (found && found->key != key) found = found->same_bucket;
    if (found) return found;
    found = new_decision(list_imagined(), luck);
    found->key = key;
    found->parent = parent;
    found->reached_by = branch;
    found->depth = parent->depth + 1;
    found->gambles = gambles;
    plan.decisions++;
    plan.twice_lucky += gambles > 1;
    found->same_bucket = *bucket;
    return *bucket = found;
}

/* Plays the branch in one more world, which leads either to an outcome or to a result. */
static i32 imagine_branch(i32 unused) {
    Decision *decision = plan.decision;
    Branch *branch = plan.branch;
    u64 luck = hashed(decision->luck, branch->samples);
    enter_world(decision, branch->samples, luck);
    even_roll = (EvenRoll){decision->luck, branch->samples, search.is_thorough};
    play_imagined(branch->move);
    even_roll.is_due = false;
    branch->is_gamble |= is_surprised();
    bool is_last = !goes_on(plan.stint) || decision->depth >= LONGEST_PLAN;
    branch->known->is_unsafe |= branch->is_gamble && !is_last;
    branch->known->is_safe = !branch->known->is_unsafe;
    if (is_last) return plan.result = value_for(search.seat, search.watched), unused;
    Decision *next = decision_after(decision, branch, branch->is_gamble ? luck : decision->luck);
    Outcome *outcome = branch->outcomes;
    while (outcome && outcome->decision != next) outcome = outcome->other;
    if (!outcome) {
        outcome = AT(Outcome, keep_bytes(sizeof(Outcome)));
        *outcome = (Outcome){next, branch->outcomes, 0};
        branch->outcomes = outcome;
        branch->outcome_count++;
    }
    plan.outcome = outcome;
    return unused;
}

static double sample_branch(Decision *decision, Branch *branch) {
    plan.decision = decision;
    plan.branch = branch;
    plan.outcome = NULL;
    /* A fault is neither sought nor shunned: a bot that steered round faults would hide them. */
    if (!survives(imagine_branch, 0)) plan.result = plan.root_value;
    even_roll.is_due = false;
    Outcome *outcome = plan.outcome;
    if (!outcome) {
        add_to(&plan.lines, plan.result);
        plan.spread = root_of(variance_of(&plan.lines));
        branch->ended += plan.result;
        return plan.result;
    }
    if (!outcome->decision->is_settled) visit_decision(outcome->decision);
    outcome->weight++;
    return outcome->decision->value;
}

static double usual_luck(void) {
    return plan.luck.samples > 0 ? plan.luck.squares / plan.luck.samples : 0;
}

static void appraise_branch(Branch *branch) {
    branch->total = branch->ended;
    branch->is_settled = true;
    for (const Outcome *it = branch->outcomes; it; it = it->other) {
        branch->total += it->weight * it->decision->value;
        branch->is_settled &= it->decision->is_settled;
    }
    effort += 4 * (u64)branch->outcome_count;
    branch->value = branch->total / branch->samples;
    if (!branch->is_gamble) return;
    /* A few samples say little of their own spread, so other gambles' is counted in. */
    double usual = usual_luck();
    const Luck *like = &branch->known->luck;
    if (search.is_thorough) usual = (like->squares + usual) / (like->samples + 1);
    double error = root_of(branch->squares + usual) / branch->samples;
    branch->value -= (search.is_thorough ? THOROUGH_CAUTION : CAUTION) * error;
    branch->is_settled &= branch->samples >= FEWEST_SAMPLES && error <= PRECISION * plan.spread;
}

static Decision *most_neglected(const Branch *branch) {
    Decision *best = NULL;
    double most = 0;
    for (const Outcome *it = branch->outcomes; it; it = it->other) {
        double neglect = (double)it->weight / it->decision->visits;
        if (!it->decision->is_settled && neglect > most) best = it->decision, most = neglect;
    }
    return best;
}

static void add_luck(Luck *luck, double square) {
    luck->squares += square;
    luck->samples++;
}

static void try_branch(Decision *decision, Branch *branch) {
    /* A gamble tried n times gets about n to the power 3/4 outcomes. Other tries refine one. */
    double widest = root_of(++branch->visits);
    widest *= root_of(widest);
    Decision *open =
        !branch->is_gamble || branch->outcome_count > widest ? most_neglected(branch) : NULL;
    if (open) {
        visit_decision(open);
    } else {
        double result = sample_branch(decision, branch);
        if (branch->samples) {
            double off = result - branch->total / branch->samples;
            off *= off * branch->samples / (branch->samples + 1);
            branch->squares += off;
            add_luck(&plan.luck, off);
            add_luck(&branch->known->luck, off);
        }
        branch->samples++;
    }
    appraise_branch(branch);
}

/* After one gamble a new line heads for the end of the turn, so that it tests just one. Otherwise
   each line of a menu gets a try before any gets two, and moves that did well elsewhere go first.
 */
static Branch *next_untried(Decision *decision) {
    Branch *first = &decision->branches[decision->tried], *best = first;
    bool plays_safe = decision->gambles && !decision->tried;
    double best_promise = -9;
    u64 tried_lines = 0;
    for (Branch *it = decision->branches; it < first; it++)
        tried_lines |= 1ull << (it->move.line & 63);
    for (Branch *it = first; it < decision->branches + decision->count; it++) {
        double promise =
            it->known->rating - 1e-9 * (double)(tried_lines >> (it->move.line & 63) & 1);
        if (plays_safe) promise += 2 * (it->known->is_safe - it->known->is_unsafe);
        if (!decision->parent && it->option == search.named) promise = 9;
        if (promise > best_promise) best = it, best_promise = promise;
    }
    Branch chosen = *best;
    *best = *first;
    *first = chosen;
    decision->tried++;
    return first;
}

static Branch *most_hopeful(Decision *decision) {
    double doubt = log_of(decision->visits);
    if (search.is_thorough) doubt += PLAN_LATE_EXPLORATION * root_of(decision->visits);
    double reach = plan.spread * root_of(doubt), best_hope = 0;
    Branch *best = NULL;
    for (Branch *it = decision->branches; it < decision->branches + decision->count; it++) {
        double hope = it->value + reach / root_of(it->visits);
        if (!it->is_settled && (!best || hope > best_hope)) best = it, best_hope = hope;
    }
    return best;
}

static void rate_branch(const Branch *branch, double mean) {
    KnownMove *known = branch->known;
    double edge = branch->value - mean;
    known->rating = known->is_rated ? (known->rating + edge) / 2 : edge;
    known->is_rated = true;
}

/* Adds one line of play from `decision` on. */
static void visit_decision(Decision *decision) {
    decision->visits++;
    Branch *branch =
        decision->tried < decision->count ? next_untried(decision) : most_hopeful(decision);
    try_branch(decision, branch);
    double mean = 0;
    decision->value = best_branch(decision, NULL)->value;
    decision->is_settled = decision->tried == decision->count;
    for (i32 at = 0; at < decision->tried; at++) {
        mean += decision->branches[at].value / decision->tried;
        decision->is_settled &= decision->branches[at].is_settled;
    }
    if (decision->tried == 2) rate_branch(&decision->branches[branch == decision->branches], mean);
    if (decision->tried > 1) rate_branch(branch, mean);
    effort += 20 + 4 * (u64)decision->count;
}

static void begin_plans(void) {
    __builtin_memset(&plan, 0, sizeof plan);
    /* A sure move is tried in only this world, and must compare fairly with a gamble's mean. */
    if (search.is_thorough && G.has_secrets) draw_typical_world();
    plan.stint = stint_now();
    plan.bucket_count = table_size(2048, 1 << 16);
    plan.buckets = AT(Decision *, keep_bytes((i32)(plan.bucket_count * sizeof(Decision *))));
    plan.began = effort;
    plan.pause = effort + (u64)(PLANNING_SHARE * (double)steps_left());
    plan.root_value = value_for(search.seat, search.is_thorough ? search.watched : 0);
    for (i32 at = 0; at < search.option_count; at++) imagined[at] = search.options[at].move;
    plan_root = new_decision(search.option_count, search.luck);
}

static void conclude_plans(void) {
    if (plan.phase == ROLLING_OUT) {
        conclude_rollouts();
        return;
    }
    /* A branch may have been settled meanwhile, through a decision that it shares with another. */
    bool is_settled = plan_root->tried == plan_root->count;
    for (Branch *it = plan_root->branches; it < plan_root->branches + plan_root->tried; it++) {
        Option *option = &search.options[it->option];
        appraise_branch(it);
        is_settled &= it->is_settled;
        option->is_tried = true;
        option->rank = option->value = it->value;
    }
    plan_root->is_settled |= is_settled;
}

static bool step_plans(void) {
    if (plan.phase == ROLLING_OUT) return step_rollouts();
    Decision *root = plan_root;
    /* However little the work, a bot has a look at some of its moves. Where all is in view it looks
       at each, as to pass over a win there would seem absurd. */
    bool tries_all = search.advised || !G.has_secrets;
    i32 fewest = tries_all ? root->count : lesser(root->count, 4 + root->count / 8);
    bool is_stuck = root->is_settled || !has_room();
    if (plan.phase == PLANNING &&
        (is_stuck || (effort >= plan.pause && root->tried == root->count))) {
        conclude_plans();
        bool is_lucky = search.is_thorough && plan.twice_lucky > MOST_TWICE_LUCKY * plan.decisions;
        plan.phase =
            !is_lucky && begin_rollouts((effort - plan.began) / (u64)greater(1, root->visits))
                ? ROLLING_OUT
                : PLANNING_ALONE;
        return true;
    }
    if (is_stuck || (is_spent() && root->tried >= fewest)) return false;
    visit_decision(root);
    return true;
}

const Method planning = {begin_plans, step_plans, conclude_plans, note_plan};
