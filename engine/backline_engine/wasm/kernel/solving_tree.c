/* Writes out every way in which a game can go, from the root of `past`. */
#include "solving.h"

#define MOST_FORKS 200000
#define MOST_DEPTH 64
#define MOST_DRAWS_ENUMERATED 32
#define MOST_LINES_OF_PLAY 1e8
#define SITUATION_BUCKETS (1 << 14)
#define FORK_COST 150
#define SCORE_BESIDE_WINNING 0.01f

/* Counts through the outcomes of chance in one stretch. The last draw changes fastest. */
typedef struct {
    i32 count, set; /* Those from `set` on start at their first outcome. */
    struct {
        i32 taken, options, outcome;
        float likelihood;
    } draws[MOST_DRAWS_ENUMERATED];
} Enumeration;

/* How play has come to a fork. */
typedef struct {
    i32 stretch;
    List origins;
    bool has_had_secret;
    double ways; /* How many lines of play there would be, if all were like this one. */
    u64 observed[LIMIT_SEATS];
} Approach;

WholeTree whole_tree;
static Enumeration *enumeration;
static i32 *situation_buckets;
/* Only the cards of a shuffle that come to matter are dealt in every order. */
static i32 cards_that_matter[MOST_DEPTH][MOST_OUTCOMES];
static bool is_outgrown, ends_at_new_deal, has_new_deal, has_verdict;
static u64 growing_ends, zones_at_new_deal;
static Move whole_menu[LIMIT_MOVES];

/* Picks one of `count` values, of which equal ones are next to each other. */
static i32 enumerated_draw(const i32 *values, i32 count) {
    if (enumeration->count == MOST_DRAWS_ENUMERATED) fault(BEYOND);
    i32 number = enumeration->count++, options = 0, found = 0, copies = 0;
    i32 taken = number < enumeration->set ? enumeration->draws[number].taken : 0;
    for (i32 at = 0; at < count; at++) {
        options += !at || values[at] != values[at - 1];
        if (options == taken + 1 && !copies++) found = at;
    }
    enumeration->draws[number].taken = taken;
    enumeration->draws[number].options = options;
    enumeration->draws[number].outcome = watch.outcomes;
    enumeration->draws[number].likelihood = (float)copies / (float)count;
    return found;
}

static void shuffle_by_enumeration(List cards) {
    if (watch.outcomes >= MOST_OUTCOMES) fault(BEYOND);
    i32 depth = lesser(cards_that_matter[watch.stretch][watch.outcomes], LENGTH(cards));
    for (i32 at = 0, *entries = ENTRIES(cards); at < depth; at++) {
        i32 from = at + enumerated_draw(ENTRIES(plain_deep(cards, 1)) + at, LENGTH(cards) - at);
        i32 card = entries[from];
        for (; from > at; from--) entries[from] = entries[from - 1];
        entries[at] = card;
    }
}

static void roll_by_enumeration(List rolled, List faces, bool is_private) {
    (void)is_private;
    for (i32 at = 0; at < LENGTH(rolled); at++)
        ENTRIES(rolled)[at] = ENTRIES(faces)[enumerated_draw(ENTRIES(faces), LENGTH(faces))];
}

static const Steering by_enumeration = {shuffle_by_enumeration, roll_by_enumeration, NULL};

static bool next_outcomes(Enumeration *own) {
    for (own->set = own->count; own->set; own->set--) {
        if (++own->draws[own->set - 1].taken < own->draws[own->set - 1].options) return true;
    }
    return false;
}

/* Starts all over if a card has mattered that was always dealt the same. Those of this stretch's
   outcomes from `ignored` on belong to another deal. */
static void check_cards_that_matter(i32 ignored) {
    for (i32 at = 0; at < watch.looks; at++) {
        i32 origin = watch.looked_at[at], stretch = origin_stretch(origin);
        if (stretch == watch.stretch && origin_event(origin) >= ignored) continue;
        i32 *known = &cards_that_matter[stretch][origin_event(origin)];
        if (origin_entry(origin) >= *known) *known = origin_entry(origin) + 1, is_outgrown = true;
    }
    if (is_outgrown) fault(BEYOND);
}

static i32 new_fork(i32 seat, i32 data) {
    effort += FORK_COST;
    if (whole_tree.count == MOST_FORKS || effort > growing_ends) fault(BEYOND);
    whole_tree.forks[whole_tree.count] = (Fork){seat, whole_tree.count + 1, data, 1};
    return whole_tree.count++;
}

static i32 situation_for(u64 key, i32 count) {
    u64 menu = 0;
    for (i32 at = 0; at < count; at++) menu = hashed(menu ^ move_hash(whole_menu[at]), at);
    i32 *bucket = &situation_buckets[key % SITUATION_BUCKETS], found = *bucket;
    while (found && AT(Situation, found)->key != key) found = AT(Situation, found)->same_bucket;
    if (found && AT(Situation, found)->menu != menu) fault(BEYOND);
    if (found) return found;
    found = keep_bytes((i32)sizeof(Situation) + count * (i32)sizeof(Alternative));
    *AT(Situation, found) =
        (Situation){key, menu, S.you, count, whole_tree.last_situation, *bucket};
    for (i32 at = 0; at < count; at++)
        AT(Situation, found)->alternatives[at].move = keep_move(whole_menu[at]);
    return *bucket = whole_tree.last_situation = found;
}

/* Scores alone can stand for a new deal only if no hand or pile is carried over to it. */
static void check_new_deal(void) {
    u64 zones = 1;
    EACH(address, G.list_slots) {
        if (address >= G.first_secret || slot_at(address)->depth > 1) continue;
        EACH(card, WORD(address)) zones += hashed(hashed(1, address), card);
    }
    if (has_new_deal && zones != zones_at_new_deal) fault(BEYOND);
    zones_at_new_deal = zones;
    has_new_deal = true;
}

static i32 payoffs_here(void) {
    i32 payoffs = keep_bytes(player_count() * (i32)sizeof(Payoff));
    i32 returns[MOST_SEATS] = {0}, sides[MOST_SEATS];
    if (is_over()) find_returns(returns);
    has_verdict |= is_over() && S.verdict;
    find_sides(sides);
    for (i32 seat = 0; seat < player_count(); seat++) {
        Payoff *own = AT(Payoff, payoffs) + seat;
        own->share = (float)returns[seat] / WIN;
        for (i32 other = 0; other < player_count(); other++)
            own->score += sides[other] == sides[seat] ? (float)score_of(other) : 0;
    }
    return payoffs;
}

static void grow_stretch(Approach approach, const Move *move);

static void grow_decision(Approach approach) {
    watch_stretch(approach.stretch, approach.origins, &by_enumeration, 0);
    i32 count = list_moves(whole_menu), seat = S.you, saved = save();
    check_cards_that_matter(MOST_OUTCOMES);
    i32 fork = new_fork(seat, situation_for(approach.observed[seat], count));
    const Situation *situation = AT(Situation, whole_tree.forks[fork].data);
    approach.ways *= count;
    for (i32 at = 0, top = R.top; at < count; at++, R.top = top) {
        const Move *move = &situation->alternatives[at].move;
        approach.observed[seat] = after_own_move(situation->key, *move);
        restore(saved);
        grow_stretch(approach, move);
    }
    whole_tree.forks[fork].end = whole_tree.count;
}

/* After a stretch has been played: gives the payoffs if it ends at a leaf, and otherwise 0. */
static i32 after_stretch(Approach *approach) {
    i32 first = first_secret_outcome(), payoffs = 0;
    bool is_new_deal = ends_at_new_deal && approach->has_had_secret && !is_over() && first >= 0 &&
                       first < watch.outcomes;
    if (is_new_deal) check_new_deal();
    while (is_new_deal && enumeration->count &&
           enumeration->draws[enumeration->count - 1].outcome >= first)
        enumeration->count--;
    if (is_new_deal || is_over()) payoffs = payoffs_here();
    for (i32 seat = 0; !payoffs && seat < player_count(); seat++)
        approach->observed[seat] =
            hashed_account(approach->observed[seat], account_for(seat, NULL));
    check_cards_that_matter(is_new_deal ? first : MOST_OUTCOMES);
    approach->has_had_secret |= first < watch.outcomes;
    approach->origins = watch.origins;
    approach->stretch++;
    return payoffs;
}

/* Plays `move`, or else the first stretch, with each outcome of chance. */
static void grow_stretch(Approach before, const Move *move) {
    Enumeration own = {0};
    i32 saved = save(), top = R.top, chance = -1;
    if (before.stretch == MOST_DEPTH || before.ways > MOST_LINES_OF_PLAY) fault(BEYOND);
    do {
        Approach approach = before;
        R.top = top;
        restore(saved);
        (enumeration = &own)->count = 0;
        watch_stretch(before.stretch, before.origins, &by_enumeration, move ? 0 : past.settled);
        if (!move) play_first_stretch();
        i32 payoffs = !move || play_on(*move) ? after_stretch(&approach) : 0;
        if (own.count && chance < 0) chance = new_fork(CHANCE_FORK, 0);
        float likelihood = 1;
        for (i32 at = 0; at < own.count; at++) {
            likelihood *= own.draws[at].likelihood;
            approach.ways *= own.draws[at].options;
        }
        i32 fork = whole_tree.count;
        if (payoffs)
            new_fork(NO_FORK, payoffs);
        else
            grow_decision(approach);
        whole_tree.forks[fork].likelihood = likelihood;
    } while (next_outcomes(&own));
    if (chance >= 0) whole_tree.forks[chance].end = whole_tree.count;
}

static i32 grow_from_root(i32 unused) {
    Approach approach = {.origins = EMPTY, .ways = 1};
    for (i32 seat = 0; seat < player_count(); seat++) approach.observed[seat] = (u64)seat;
    whole_tree = (WholeTree){AT(Fork, keep_bytes(0)), 0, 0};
    if (MOST_FORKS * (i32)sizeof(Fork) > R.kept_limit - R.kept_top) fault(BEYOND);
    R.kept_top += MOST_FORKS * (i32)sizeof(Fork);
    situation_buckets = AT(i32, keep_bytes(4 * SITUATION_BUCKETS));
    is_outgrown = has_new_deal = has_verdict = false;
    load(past.root);
    grow_stretch(approach, NULL);
    return !unused;
}

#define EACH_LEAF(payoffs)                                                                         \
    for (Fork *leaf = whole_tree.forks; leaf < whole_tree.forks + whole_tree.count; leaf++)        \
        for (Payoff *payoffs = leaf->seat == NO_FORK ? AT(Payoff, leaf->data) : NULL; payoffs;     \
             payoffs = NULL)

/* Scores are stakes if one seat's gain is always the others' loss. Then it matters by how much a
   hand is won, and otherwise mostly who wins the game. */
static bool set_utilities(void) {
    const Payoff *first = NULL;
    bool is_balanced = true;
    float spread = 0;
    EACH_LEAF(payoffs) {
        float change = 0;
        if (!first) first = payoffs;
        for (i32 seat = 0; seat < player_count(); seat++) {
            float gain = payoffs[seat].score - first[seat].score;
            change += gain;
            if (__builtin_fabsf(gain) > spread) spread = __builtin_fabsf(gain);
        }
        is_balanced &= change == 0;
    }
    bool has_stakes = is_balanced && spread > 0 && (has_new_deal || !has_verdict);
    float weight = spread == 0 ? 0 : (has_stakes ? 1 : SCORE_BESIDE_WINNING) / spread;
    EACH_LEAF(payoffs) {
        float mean = 0;
        for (i32 seat = 0; seat < player_count(); seat++)
            mean += payoffs[seat].score / (float)player_count();
        for (Payoff *own = payoffs; own < payoffs + player_count(); own++)
            own->utility =
                weight * (own->score - mean) + (has_stakes && !has_verdict ? 0 : own->share);
    }
    return has_stakes || !has_new_deal;
}

bool grow_whole_tree(i32 steps) {
    i32 kept = R.kept_top;
    bool is_grown = false;
    /* This deal alone if it is played for stakes, and otherwise the whole game. */
    for (i32 pass = 0; pass < 2 && !is_grown; pass++) {
        ends_at_new_deal = !pass;
        if (pass && !has_new_deal) break;
        growing_ends = effort + (u64)steps;
        __builtin_memset(cards_that_matter, 0, sizeof cards_that_matter);
        do {
            R.kept_top = kept;
            is_grown = catching(grow_from_root, 0);
            recover();
            stop_watching();
        } while (is_outgrown && effort < growing_ends);
        is_grown = is_grown && set_utilities();
    }
    return is_grown;
}
