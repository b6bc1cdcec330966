/* Judges a game that is not over, by its `worth` or else its score. */
#include "search.h"

static double root_worths[MOST_SEATS];
static double worth_scale;

bool has_estimate(void) { return G.worth; }

void prepare_estimate(float spread) {
    double size = 0;
    for (i32 seat = 0; seat < player_count(); seat++) {
        root_worths[seat] = worth_of(seat);
        size += __builtin_fabs(root_worths[seat]) / player_count();
    }
    /* Too wide a scale only makes a bot indifferent to risk. */
    worth_scale = spread > 0 ? 1.2 * spread : G.worth ? 100 + size : 4 + size / 4;
}

/* Like an exponential, but with long tails, so that a point counts however large the lead. */
static double weight_of_lead(double lead) {
    double x = __builtin_fabs(lead) / worth_scale, weight = x + root_of(1 + x * x);
    return lead < 0 ? 1 / (weight * weight) : weight * weight;
}

void estimate(Seats watched, float *chances) {
    i32 players = player_count(), sides[MOST_SEATS], sizes[MOST_SEATS] = {0}, side_count = 0;
    double worths[MOST_SEATS] = {0}, mean = 0, total = 0;
    find_sides(sides);
    for (i32 seat = 0; seat < players; seat++) {
        worths[sides[seat]] += watched >> seat & 1 ? worth_of(seat) : root_worths[seat];
        side_count += !sizes[sides[seat]]++;
    }
    for (i32 side = 0; side < players; side++) {
        if (sizes[side]) mean += (worths[side] /= sizes[side]) / side_count;
    }
    if (side_count == 1) {
        /* With no rivals, the table is measured against where it stood. */
        mean = 0, total = 1;
        for (i32 seat = 0; seat < players; seat++) mean += root_worths[seat] / players;
    }
    for (i32 side = 0; side < players; side++) {
        if (sizes[side]) total += worths[side] = weight_of_lead(worths[side] - mean);
    }
    for (i32 seat = 0; seat < players; seat++) chances[seat] = (float)(worths[sides[seat]] / total);
    effort += 8 * (u64)players;
}
