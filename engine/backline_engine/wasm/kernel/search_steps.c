/* What every search does with the positions that it imagines, and what that costs. */
#include "search.h"

#define MOST_FAULTS 64
#define COUNTED_MOVES 256
/* How much the score counts beside winning, so that a lost game is still played well. */
#define MARGIN 0.05

Move imagined[LIMIT_MOVES];
static bool is_judging;

static struct {
    KnownMove **places, *spare;
    u32 size, count;
} known_moves;

/* How often each move has been made in this trial, by anyone. A clash only loses a count. */
static struct Repeats {
    u64 hash;
    i32 trial, count;
} repeats[COUNTED_MOVES];

static i32 times_made(u64 hash) {
    const struct Repeats *it = &repeats[hash % COUNTED_MOVES];
    return it->hash == hash && it->trial == this_trial.number ? it->count : 0;
}

void count_in_trial(Move move) {
    u64 hash = move_hash(move);
    repeats[hash % COUNTED_MOVES] = (struct Repeats){hash, this_trial.number, times_made(hash) + 1};
}

u64 known_hash(Move move) {
    u64 hash = move_hash(move);
    return hashed(hash, S.you + MOST_SEATS * times_made(hash));
}

void forget_moves(void) {
    __builtin_memset(repeats, 0, sizeof repeats);
    u32 size = table_size(1024, 1 << 15);
    known_moves.places = AT(KnownMove *, keep_bytes((i32)(size * sizeof(KnownMove *))));
    known_moves.spare = AT(KnownMove, keep_bytes(sizeof(KnownMove)));
    known_moves.spare->move.line = -1;
    known_moves.size = size;
    known_moves.count = 0;
}

KnownMove *known_move(Move move) {
    u64 hash = known_hash(move);
    u32 at = (u32)hash & (known_moves.size - 1);
    effort += 4;
    for (; known_moves.places[at]; at = (at + 1) & (known_moves.size - 1)) {
        if (known_moves.places[at]->hash == hash) return known_moves.places[at];
    }
    if (known_moves.count > known_moves.size / 4 * 3) return known_moves.spare;
    KnownMove *known = AT(KnownMove, keep_bytes(sizeof(KnownMove)));
    known->hash = hash;
    known->move = keep_move(move);
    known_moves.count++;
    return known_moves.places[at] = known;
}

/* The rules' own steps leave out the copying of positions and the care of secrets. */
static u64 overhead(void) {
    return (G.has_secrets ? 110 : 25) + (u64)card_count() / 2 + (u64)state_words() / 8;
}

i32 list_imagined(void) {
    effort += overhead();
    return list_moves(imagined);
}

void play_imagined(Move move) {
    effort += overhead();
    play(move);
}

bool survives(Function work, i32 argument) {
    is_judging = false;
    catching(work, argument);
    if (!R.fault) return true;
    /* A faulty `worth` would go unnoticed, as nothing but a search reads it. */
    if (is_judging && R.fault == BROKEN) fault(BROKEN);
    is_judging = false;
    count_effort();
    effort += search.budget / MOST_FAULTS;
    recover();
    return false;
}

/* From 0 to 1, by how far the seat's side is ahead of the best of the others. */
static double margin_of(i32 seat, const i32 *scores, const i32 *sides) {
    double own = 0, size = 0, members = 0;
    i32 best = NOTHING;
    for (i32 other = 0; other < player_count(); other++) {
        size += __builtin_fabs((double)scores[other]);
        if (sides[other] == sides[seat])
            own += scores[other], members++;
        else
            best = greater(best, scores[other]);
    }
    double lead = own / members - (best == NOTHING ? 0 : best);
    return 0.5 + 0.5 * lead / (__builtin_fabs(lead) + 4 + size / player_count() / 4);
}

void judge_position(Seats watched, float *values) {
    i32 players = player_count(), sides[MOST_SEATS], returns[MOST_SEATS], scores[MOST_SEATS];
    bool is_decided = is_over() && S.verdict;
    if (is_over()) {
        find_sides(sides);
        /* A game with no rivals and no verdict ends with only a score. */
        for (i32 seat = 0; seat < players; seat++) is_decided |= sides[seat] != 0;
    }
    if (!is_decided) {
        is_judging = true;
        estimate(watched, values);
        is_judging = false;
        for (i32 seat = 0; seat < players; seat++)
            values[seat] = (float)(MARGIN + (1 - 2 * MARGIN) * values[seat]);
        return;
    }
    find_returns(returns);
    for (i32 seat = 0; seat < players; seat++) scores[seat] = score_of(seat);
    for (i32 seat = 0; seat < players; seat++) {
        double share = (double)returns[seat] / WIN;
        values[seat] = (float)((1 - MARGIN) * share + MARGIN * margin_of(seat, scores, sides));
    }
    effort += 20 * (u64)players;
}

double value_for(i32 seat, Seats watched) {
    float values[MOST_SEATS];
    judge_position(watched, values);
    return values[seat];
}

double chance_of(double value) {
    double chance = (value - MARGIN) / (1 - 2 * MARGIN);
    return chance < 0 ? 0 : chance > 1 ? 1 : chance;
}

bool is_win(double value) { return value > 1 - MARGIN; }

Seats side_of(i32 seat) {
    i32 sides[MOST_SEATS];
    Seats side = 0;
    find_sides(sides);
    for (i32 other = 0; other < player_count(); other++)
        side |= (sides[other] == sides[seat]) << other;
    return side;
}
