/* Trained estimates. `estimates/features.py` says what is read from a position. */
#ifndef ESTIMATE_H
#define ESTIMATE_H

#include "machine.h"

/* Between which two stages a game is, and how far toward the second. */
typedef struct {
    i32 earlier;
    float part;
} Stage;

/* The game's, if it has one that suits this table. Otherwise NULL. */
const Trained *trained_for_table(void);
Stage stage_by(const Trained *trained);
INLINE float at_stage(const float *values, Stage stage) {
    return values[stage.earlier] + stage.part * (values[stage.earlier + 1] - values[stage.earlier]);
}
float trained_value(const Trained *trained, Stage stage, i32 seat);
/* Adds to `pairs`, for each amount that is not 0, its cell plus `mark` and then the amount. */
void record_readings(List terms, i32 seat, i32 mark, List pairs, i32 room);

#endif
