/* Information-set Monte Carlo tree search.

   Each trial draws a world, follows the statistics as far as they go, and plays on by habit.
   Statistics belong to what the deciding seat can see, so no seat acts on another's secrets, and
   positions reached in several ways share them. Where nothing is hidden or left to chance, results
   are proved and passed up, which solves a small game outright.

   The searcher's own secrets are the same in all its worlds, so others who learn there come to act
   on them. For advice, which needs true chances, they learn only in every second trial, and that is
   dealt as one of them sees it. A bot that only chooses a move keeps all its trials. */
#include "search.h"

#define EXPLORATION 1.0
#define GUIDED_EXPLORATION 0.35
/* A move's first trials are played on badly, and may be unlucky too. Exploring that grew only as a
   logarithm would never come back to it, however long the search. */
#define TREE_LATE_EXPLORATION 0.2
/* How many of a move's own trials it takes to outweigh those in which it was played later. They say
   much only where the order of moves matters little. */
#define LATER_TRUST 300.0
#define SLIGHT_TRUST 2.0
/* There they also stand in for so many of its own, so that not every move need be tried. */
#define MOST_STAND_INS 60.0f
/* How much the estimate at the end of the best line counts, beside playouts and without them. */
#define JUDGED_SHARE 0.2
#define JUDGED_SHARE_ALONE 0.7
/* Playouts are cut short, or left out if there is an estimate, unless this many fit for each move.
 */
#define PLAYOUTS_A_MOVE 6
/* A small tree has no more to learn once its moves have had this many trials each, on average. */
#define ENOUGH_TRIALS 2000
#define DEEPEST 100
/* Of trials that are dealt as another seat sees it. Some such deals could never have got here. */
#define MOST_MISDEALS 4
/* A proved result fades with each move that it is away: win soon, lose late. */
#define PROOF_DISCOUNT 0.9999f

typedef struct {
    Node *node;
    Edge *edge;
    double odds;
    bool is_certain;
} PathEntry;

static struct {
    Node *root, **buckets;
    u32 bucket_count;
    Option **options;
    Moments usual[MOST_SEATS];
    double spread, judged_share;
    u64 playout_steps, judging_cost;
    PathEntry path[DEEPEST];
    i32 depth, edge_count;
    float values[MOST_SEATS];
    bool is_proved;
    bool is_keeping_secret;
    i32 misdeals;
} tree;

static bool is_for_others(void) { return !(this_trial.learners >> search.seat & 1); }

/* For the position in play, or NULL if there is no room for it. */
static Node *find_node(bool *is_new) {
    u64 key = key_for(S.you);
    /* Or the searcher would play better with its true secrets than with others, and that would
     * show. */
    if (is_for_others() && S.you == search.seat) key = hashed(key, 1);
    /* A menu may be drawn from cards that its player has not been shown. */
    i32 count = G.has_secrets ? list_imagined() : 0;
    for (i32 at = 0; at < count; at++) key += move_hash(imagined[at]);
    Node **bucket = &tree.buckets[key & (tree.bucket_count - 1)], *node = *bucket;
    effort += 40 + (u64)state_words();
    while (node && node->key != key) node = node->same_bucket;
    if (node || !has_room()) return node;
    if (!count) count = list_imagined();
    node = AT(Node, keep_bytes((i32)sizeof(Node) + count * (i32)sizeof(Edge)));
    *node = (Node){key, *bucket, .seat = S.you, .count = count, .is_sealed = S.answers};
    for (i32 at = 0; at < count; at++) {
        i32 place = below(&search.dice, at + 1);
        node->edges[at] = node->edges[place];
        node->edges[place] = (Edge){keep_move(imagined[at]), .known = known_move(imagined[at])};
    }
    effort += 10 * (u64)count;
    *is_new = true;
    tree.edge_count += count;
    return *bucket = node;
}

static const Edge *best_proved(const Node *node) {
    const Edge *best = NULL;
    for (const Edge *it = node->edges; it < node->edges + node->count; it++) {
        if (it->proof && (!best || it->proof[node->seat] > best->proof[node->seat])) best = it;
    }
    return best;
}

static void prove_edge(Node *node, Edge *edge, const float *values) {
    float *proof = AT(float, keep_bytes(4 * player_count()));
    for (i32 seat = 0; seat < player_count(); seat++)
        proof[seat] = 0.5f + (values[seat] - 0.5f) * PROOF_DISCOUNT;
    edge->proof = proof;
    edge->judged = proof[node->seat];
    bool is_whole = true;
    for (i32 at = 0; at < node->count; at++) is_whole &= node->edges[at].proof != NULL;
    if (is_whole || is_win(proof[node->seat])) node->proof = best_proved(node)->proof;
}

/* Has the estimate judge each move of the position in play. */
static void judge_edges(Node *node) {
    i32 saved = save();
    u64 began = effort;
    float values[MOST_SEATS];
    for (Edge *it = node->edges; it < node->edges + node->count && !node->proof; it++) {
        if (it->proof) continue;
        i32 top = R.top;
        play_imagined(it->move);
        judge_position(search.watched, values);
        it->judged = values[node->seat];
        if (is_over() && !is_surprised()) prove_edge(node, it, values);
        restore(saved);
        R.top = top;
    }
    node->is_judged = true;
    tree.judging_cost = (effort - began) / (u64)node->count;
}

static const Edge *best_judged(const Node *node) {
    const Edge *best = node->edges;
    for (const Edge *it = best; it < node->edges + node->count; it++)
        best = it->judged > best->judged ? it : best;
    return best;
}

/* Only in a duel, where one side's gain is the other's loss. */
static float judged_for(i32 seat, const Node *node) {
    float value = best_judged(node)->judged;
    return search.sides[seat] == search.sides[node->seat] ? value : 1 - value;
}

/* Moves for which there was no room share one record, which says nothing of any of them. */
INLINE bool is_guided(const Edge *edge) { return survey.is_orderless && edge->known->hash; }

INLINE float promise_of(const Node *node, const Edge *edge, float usual) {
    if (edge->proof) return edge->proof[node->seat];
    float tries = (float)edge->visits, later = (float)edge->later_visits + 1;
    float trust = (float)(is_guided(edge) ? LATER_TRUST : SLIGHT_TRUST);
    float anywhere = ((float)edge->known->total + usual) / (float)(edge->known->plays + 1);
    float weight = trust / (later + trust);
    float mean = (edge->total + weight * (edge->later_total + anywhere)) / (tries + weight * later);
    if (!node->is_judged) return mean;
    if (!tree.playout_steps && !edge->visits) return edge->judged;
    return mean + (float)tree.judged_share * (edge->judged - mean);
}

static Edge *select_edge(Node *node) {
    Edge *best = node->edges;
    if (node == tree.root && (!node->is_judged || search.advised)) {
        for (Edge *it = best; it < node->edges + node->count; it++) {
            bool is_neglected = search.advised && it->visits < node->visits / (8 * node->count);
            if ((!it->visits || is_neglected) && !it->proof) return it;
        }
    }
    double doubt = log_of(node->visits + 2) +
                   (survey.is_duel ? 0 : TREE_LATE_EXPLORATION * root_of(node->visits));
    float reach = (float)(tree.spread * root_of(doubt)), best_bound = -1;
    float usual = (float)tree.usual[node->seat].mean;
    for (Edge *it = best; it < node->edges + node->count; it++) {
        float bound = promise_of(node, it, usual);
        float width = (float)(is_guided(it) ? GUIDED_EXPLORATION : EXPLORATION);
        float tries = (float)it->visits + 0.5f, later = (float)it->later_visits;
        if (is_guided(it)) tries += MOST_STAND_INS * later / (later + (float)LATER_TRUST);
        if (!it->proof) bound += width * reach / __builtin_sqrtf(tries);
        /* Advice needs a figure for the other moves too. */
        if (it->proof && search.advised && node == tree.root) bound = -0.5f;
        if (bound > best_bound) best = it, best_bound = bound;
    }
    effort += 4 * (u64)node->count;
    return best;
}

static bool is_due_for_judging(const Node *node) {
    if (!survey.is_duel || !has_estimate() || node->is_judged) return false;
    u64 spent = (u64)node->visits * survey.playout_cost;
    return !tree.playout_steps || spent >= 4 * tree.judging_cost * (u64)node->count;
}

static void take_proof(const float *proof) {
    for (i32 seat = 0; seat < player_count(); seat++) tree.values[seat] = proof[seat];
    tree.is_proved = true;
}

/* Leaves the path that it took, and what that came to. */
static i32 descend_tree(i32 unused) {
    u64 world = (u64)this_trial.number >> tree.is_keeping_secret;
    is_for_others() ? draw_world_for_other(world) : draw_world(world);
    bool is_new = false;
    Node *node = G.has_secrets ? find_node(&is_new) : tree.root;
    while (node && tree.depth < DEEPEST) {
        bool is_leaf = is_due_for_judging(node);
        if (is_leaf) judge_edges(node);
        if (node->proof && node != tree.root) return take_proof(node->proof), unused;
        if (is_leaf && !tree.playout_steps && node != tree.root) {
            for (i32 seat = 0; seat < player_count(); seat++)
                tree.values[seat] = judged_for(seat, node);
            return unused;
        }
        PathEntry *entry = &tree.path[tree.depth++];
        *entry = (PathEntry){.node = node};
        Edge *edge = entry->edge =
            node->is_sealed ? draw_answer(node, &entry->odds) : select_edge(node);
        if (edge->proof) return take_proof(edge->proof), unused;
        play_in_trial(edge->known, edge->move);
        entry->is_certain = !G.has_secrets && !node->is_sealed && !is_surprised();
        if ((tree.is_proved = is_over())) break;
        bool is_gathering = S.answers && !is_surprised();
        bool is_first = !edge->visits && (tree.playout_steps || !node->is_judged);
        if ((is_new || is_first) && !is_gathering) break;
        node = edge->next && entry->is_certain ? edge->next : find_node(&is_new);
        if (!is_surprised()) edge->next = node;
    }
    finish_trial(tree.playout_steps, tree.usual);
    judge_position(search.watched, tree.values);
    return unused;
}

static void credit_later_moves(Node *node, i32 depth, float value) {
    for (Edge *it = node->edges; it < node->edges + node->count; it++) {
        if (it->known->trial != this_trial.number || it->known->played_at < depth) continue;
        it->later_visits++;
        it->later_total += value;
    }
    effort += (u64)node->count;
}

static void back_up(void) {
    const float *proof = tree.is_proved ? tree.values : NULL;
    for (i32 depth = tree.depth - 1; depth >= 0; depth--) {
        PathEntry *entry = &tree.path[depth];
        Node *node = entry->node;
        Edge *edge = entry->edge;
        float value = tree.values[node->seat];
        /* The others need to know what the searcher would do with other secrets. */
        if (node->seat != search.seat && !(this_trial.learners >> node->seat & 1)) continue;
        if (node->is_sealed)
            regret_answer(node, edge, entry->odds, value);
        else
            credit_later_moves(node, depth, value);
        node->visits++;
        edge->visits++;
        edge->total += value;
        if (proof && entry->is_certain && !edge->proof && has_room()) prove_edge(node, edge, proof);
        proof = edge->proof ? node->proof : NULL;
        if (!edge->proof && edge->next && edge->next->is_judged)
            edge->judged = judged_for(node->seat, edge->next);
    }
}

static bool is_root_settled(void) {
    const Node *root = tree.root;
    for (i32 at = 0; search.advised && at < root->count; at++) {
        if (!root->edges[at].proof) return false;
    }
    return root->proof;
}

static bool step_tree(void) {
    i32 own_trials = (this_trial.number + tree.is_keeping_secret) >> tree.is_keeping_secret;
    bool has_seen_all = tree.root->is_judged || own_trials >= tree.root->count;
    if (is_root_settled() || (is_spent() && has_seen_all)) return false;
    if (own_trials / ENOUGH_TRIALS > tree.edge_count) return false;
    this_trial.number++;
    this_trial.length = tree.depth = 0;
    this_trial.learners = ALL_SEATS;
    if (tree.is_keeping_secret)
        this_trial.learners = this_trial.number % 2 ? 1 << search.seat : ~(1 << search.seat);
    if (is_for_others() && tree.misdeals >= MOST_MISDEALS) return true;
    tree.is_proved = false;
    if (!survives(descend_tree, 0)) {
        tree.misdeals += is_for_others();
        tree.is_proved = false;
        for (i32 seat = 0; seat < player_count(); seat++)
            tree.values[seat] = (float)tree.usual[seat].mean;
    }
    back_up();
    learn_from_trial(tree.values, tree.usual);
    for (i32 seat = 0; seat < player_count(); seat++) {
        if (this_trial.learners >> seat & 1) add_to(&tree.usual[seat], tree.values[seat]);
    }
    /* How much results vary sets the scale for exploring. It is never quite nothing. */
    const Moments *own = &tree.usual[search.seat];
    tree.spread = root_of(variance_of(own) + (tree.playout_steps ? 0.03 : 1e-5) / own->count);
    effort += 60;
    return true;
}

static void begin_tree(void) {
    __builtin_memset(&tree, 0, sizeof tree);
    this_trial.number = 0;
    this_trial.learners = ALL_SEATS;
    tree.bucket_count = table_size(2048, 1 << 17);
    tree.buckets = AT(Node *, keep_bytes((i32)(tree.bucket_count * sizeof(Node *))));
    tree.playout_steps = search.budget / (PLAYOUTS_A_MOVE * (u64)search.option_count);
    bool do_playouts_fit = survey.playout_cost && survey.playout_cost <= tree.playout_steps;
    if (do_playouts_fit) tree.playout_steps = 8 * survey.playout_cost;
    if (!do_playouts_fit && has_estimate()) tree.playout_steps = 0;
    tree.judged_share = tree.playout_steps ? JUDGED_SHARE : JUDGED_SHARE_ALONE;
    for (i32 seat = 0; seat < player_count(); seat++) tree.usual[seat].mean = 0.5;
    tree.is_keeping_secret = search.advised && has_own_secret();
    bool is_new;
    if (!(tree.root = find_node(&is_new))) fault(BEYOND);
    tree.options = AT(Option *, keep_bytes(search.option_count * (i32)sizeof(Option *)));
    for (i32 at = 0; at < search.option_count; at++) {
        Option *option = search.options;
        while (move_hash(option->move) != move_hash(tree.root->edges[at].move)) option++;
        tree.options[at] = option;
    }
}

/* A move that has had few trials may have been lucky. */
static double rank_of(const Node *node, const Edge *edge) {
    double promise = promise_of(node, edge, (float)tree.usual[node->seat].mean);
    return edge->proof ? promise : promise - tree.spread / root_of(edge->visits + 0.1);
}

static void conclude_tree(void) {
    const Node *root = tree.root;
    for (i32 at = 0; at < root->count; at++) {
        const Edge *edge = &root->edges[at];
        Option *option = tree.options[at];
        option->is_tried = edge->visits || edge->proof || (root->is_judged && !root->proof);
        option->rank = rank_of(root, edge);
        /* Any hope is better than a proved loss. */
        if (edge->proof && chance_of(edge->proof[root->seat]) <= 0) option->rank -= 9;
        option->value = edge->proof    ? edge->proof[root->seat]
                        : edge->visits ? edge->total / (float)edge->visits
                                       : edge->judged;
    }
    if (root->is_sealed) mix_options(root, tree.options);
}

static void note_line(i32 option) {
    const Edge *edge = tree.root->edges;
    while (tree.options[edge - tree.root->edges] != &search.options[option]) edge++;
    for (i32 count = 0; count < DEEPEST && edge->next && edge->next->seat == search.seat; count++) {
        const Node *node = edge->next;
        edge = node->edges;
        for (const Edge *it = edge; it < node->edges + node->count; it++)
            edge = rank_of(node, it) > rank_of(node, edge) ? it : edge;
        note_move(edge->move);
    }
}

const Method tree_search = {begin_tree, step_tree, conclude_tree, note_line};
