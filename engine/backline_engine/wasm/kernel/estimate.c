/* Judges a game that is not over, by its trained estimate, its `worth` or else its score. */
#include "estimate.h"
#include "search.h"

/* More than `easy` has, which is to stay within a newcomer's reach. */
#define WORK_TO_PREFER_TRAINING 100

static double root_worths[MOST_SEATS];
static double worth_scale;
static const Trained *trained_in_use;

bool has_estimate(void) { return G.worth || trained_for_table(); }

void prepare_estimate(float spread, i32 work) {
    trained_in_use = G.worth && work < WORK_TO_PREFER_TRAINING ? NULL : trained_for_table();
    if (trained_in_use) return;
    double size = 0;
    for (i32 seat = 0; seat < player_count(); seat++) {
        root_worths[seat] = worth_of(seat);
        size += __builtin_fabs(root_worths[seat]) / player_count();
    }
    /* Too wide a scale only makes a bot indifferent to risk. */
    worth_scale = spread > 0 ? 1.2 * spread : G.worth ? 100 + size : 4 + size / 4;
}

/* Like an exponential, but with long tails, so that a point counts however large the lead. */
static double weight_of_lead(double lead, double scale) {
    double x = __builtin_fabs(lead) / scale, weight = x + root_of(1 + x * x);
    return lead < 0 ? 1 / (weight * weight) : weight * weight;
}

void estimate(Seats watched, float *chances) {
    i32 players = player_count(), sides[MOST_SEATS], sizes[MOST_SEATS] = {0}, side_count = 0;
    double worths[MOST_SEATS] = {0}, mean = 0, total = 0;
    const Trained *trained = trained_in_use;
    Stage stage = trained ? stage_by(trained) : (Stage){0};
    double scale = trained ? 2 / at_stage(AT(float, trained->sharpness), stage) : worth_scale;
    find_sides(sides);
    for (i32 seat = 0; seat < players; seat++) {
        /* Trained values mean something only beside each other, so all seats are watched. */
        worths[sides[seat]] += trained               ? trained_value(trained, stage, seat)
                               : watched >> seat & 1 ? (double)worth_of(seat)
                                                     : root_worths[seat];
        side_count += !sizes[sides[seat]]++;
    }
    for (i32 side = 0; side < players; side++) {
        if (sizes[side]) mean += (worths[side] /= sizes[side]) / side_count;
    }
    if (side_count == 1) {
        /* With no rivals, the table is measured against where it stood. */
        mean = 0, total = 1;
        for (i32 seat = 0; seat < players; seat++) mean += root_worths[seat] / players;
        if (trained) mean = at_stage(AT(float, trained->par), stage);
    }
    for (i32 side = 0; side < players; side++) {
        if (sizes[side]) total += worths[side] = weight_of_lead(worths[side] - mean, scale);
    }
    for (i32 seat = 0; seat < players; seat++) chances[seat] = (float)(worths[sides[seat]] / total);
    effort += 8 * (u64)players;
}
