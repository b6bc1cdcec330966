/* Sealed answers, by regret matching: an answer is drawn the more often, the more it would have
   gained so far. The mean of those odds comes near a mix that the others cannot exploit. */
#include "search.h"

/* How often an answer is tried whatever its regret. */
#define EXPLORING_ODDS 0.15
/* An answer with less than this share of the likeliest one's odds is left over from early trials.
 */
#define LEAST_ODDS 0.12

static double total_regret(const Node *node) {
    double total = 0;
    for (i32 at = 0; at < node->count; at++)
        total += node->edges[at].regret > 0 ? node->edges[at].regret : 0;
    return total;
}

static double odds_by_regret(const Node *node, const Edge *edge, double total) {
    return total <= 0 ? 1.0 / node->count : edge->regret > 0 ? edge->regret / total : 0;
}

Edge *draw_answer(Node *node, double *odds) {
    Edge *edge = node->edges;
    *odds = 1;
    if (node->visits < node->count) return edge + node->visits;
    double total = total_regret(node), left = fraction(&search.dice);
    for (;; edge++) {
        *odds =
            EXPLORING_ODDS / node->count + (1 - EXPLORING_ODDS) * odds_by_regret(node, edge, total);
        if ((left -= *odds) < 0 || edge == node->edges + node->count - 1) return edge;
    }
}

/* Only one answer was tried. Each of the others is taken to have done as it does on average. */
static double likely_value(const Edge *edge, const Edge *drawn, double odds, double value) {
    double mean = edge->visits ? edge->total / (float)edge->visits : value;
    return edge == drawn ? mean + (value - mean) / odds : mean;
}

void regret_answer(Node *node, Edge *drawn, double odds, double value) {
    if (node->visits < node->count) return;
    double total = total_regret(node), expected = 0;
    for (Edge *it = node->edges; it < node->edges + node->count; it++) {
        double share = odds_by_regret(node, it, total);
        expected += share * likely_value(it, drawn, odds, value);
        it->odds += (float)(share * node->visits);
    }
    for (Edge *it = node->edges; it < node->edges + node->count; it++)
        it->regret += (float)(likely_value(it, drawn, odds, value) - expected);
    effort += 6 * (u64)node->count;
}

void mix_options(const Node *root, Option *const *options) {
    double most = 0;
    for (i32 at = 0; at < root->count; at++)
        most = root->edges[at].odds > most ? root->edges[at].odds : most;
    for (i32 at = 0; most > 0 && at < root->count; at++) {
        options[at]->rank = root->edges[at].odds;
        options[at]->odds = options[at]->rank < LEAST_ODDS * most ? 0 : options[at]->rank;
    }
}
