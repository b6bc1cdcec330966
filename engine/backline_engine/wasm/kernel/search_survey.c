/* Plays a few games at random before a search, to see what kind of game this is. */
#include "search.h"

#define MOST_SURVEYED 24
#define MOST_SWAPS 32
#define LONGEST_SWAP 6
/* So many random moves must go alike for two positions to be taken as the same. */
#define MOVES_COMPARED 8

Survey survey;

static struct {
    u64 deadline, cost;
    i32 moves, stints, finished, swaps, harmless_swaps;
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

static bool play_if_listed(Move move) {
    for (i32 at = is_over() ? 0 : list_imagined(); at--;) {
        if (move_hash(imagined[at]) == move_hash(move)) return play_imagined(move), true;
    }
    return false;
}

/* Positions are compared by how they play on, as their values may note the order for the screen. */
static u64 hash_of_sequel(Dice dice) {
    u64 hash = 0;
    for (i32 count = 0; count < MOVES_COMPARED && !is_over(); count++) {
        Move move = random_move(&dice);
        hash = hashed(hash ^ move_hash(move), S.you);
        play_imagined(move);
    }
    for (i32 seat = 0; seat < player_count(); seat++) hash = hashed(hash, score_of(seat));
    return hash;
}

/* Plays on until the seat has made the same choice again, and then with those two exchanged. */
static i32 survey_swap(i32 number) {
    draw_world((u64)number);
    Move moves[LONGEST_SWAP];
    i32 start = save(), choice = S.pc, count = 0;
    for (bool is_again = false; !is_again; count++) {
        if (is_over() || count == LONGEST_SWAP) return 0;
        is_again = count && S.you == search.seat && S.pc == choice;
        play_imagined(moves[count] = random_move(&search.dice));
    }
    Move first = moves[0], last = moves[count - 1];
    if (is_over() || move_hash(first) == move_hash(last)) return 0;
    u64 sequel = hash_of_sequel(search.dice);
    restore(start);
    moves[0] = last, moves[count - 1] = first;
    bool is_legal = true;
    for (i32 at = 0; at < count && is_legal; at++) is_legal = play_if_listed(moves[at]);
    surveyed.swaps++;
    surveyed.harmless_swaps += is_legal && hash_of_sequel(search.dice) == sequel;
    return 0;
}

static bool is_order_harmless(u64 steps) {
    u64 deadline = effort + steps;
    for (i32 swap = 0; swap < MOST_SWAPS && effort < deadline; swap++) survives(survey_swap, swap);
    return 3 * surveyed.harmless_swaps > 2 * surveyed.swaps;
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
    survey.is_orderless = survey.is_duel && is_order_harmless(steps);
}
