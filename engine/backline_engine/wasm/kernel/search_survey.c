/* Plays a few games at random before a search, to see what kind of game this is. */
#include "search.h"

#define MOST_SURVEYED 24

Survey survey;

static struct {
    u64 deadline, cost;
    i32 moves, stints, finished;
    bool has_chance;
    double squares, games;
} surveyed;

static double lead_in_worth(void) {
    Seats own = side_of(search.seat);
    double sums[2] = {0}, counts[2] = {0};
    for (i32 seat = 0; seat < player_count(); seat++) {
        sums[own >> seat & 1] += worth_of(seat);
        counts[own >> seat & 1]++;
    }
    return sums[1] / counts[1] - (counts[0] > 0 ? sums[0] / counts[0] : 0);
}

static i32 survey_game(i32 number) {
    draw_world((u64)number);
    double lead = lead_in_worth();
    u64 began = effort;
    while (!is_over() && effort < surveyed.deadline) {
        Stint stint = stint_now();
        surveyed.has_chance |= S.answers != 0;
        tidy();
        play_imagined(random_move(&search.dice));
        surveyed.has_chance |= is_surprised();
        surveyed.moves++;
        surveyed.stints += !goes_on(stint);
    }
    if (is_over()) surveyed.finished++, surveyed.cost += effort - began;
    if (is_over() || !surveyed.finished) {
        lead -= lead_in_worth();
        surveyed.squares += lead * lead;
        surveyed.games++;
    }
    return 0;
}

void take_survey(u64 steps) {
    __builtin_memset(&surveyed, 0, sizeof surveyed);
    surveyed.deadline = effort + steps;
    for (i32 game = 0; game < MOST_SURVEYED && effort < surveyed.deadline; game++)
        survives(survey_game, game);
    i32 side_count = 0;
    for (i32 seat = 0; seat < player_count(); seat++) side_count += search.sides[seat] == seat;
    survey = (Survey){
        .is_duel = surveyed.moves && side_count == 2 && !G.has_secrets && !surveyed.has_chance,
        .moves_a_turn = (float)surveyed.moves / (float)greater(1, surveyed.stints),
        .playout_cost = surveyed.finished ? surveyed.cost / (u64)surveyed.finished : 0,
        /* One or two games may come out level by luck. */
        .spread = surveyed.games < 4 ? 0 : (float)root_of(surveyed.squares / surveyed.games),
    };
}
