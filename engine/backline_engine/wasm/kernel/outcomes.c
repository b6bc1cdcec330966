/* Who is on whose side, and who won, as in `outcomes.py`. */
#include "knowledge.h"
#include "machine.h"

static i32 evaluated(i32 function, i32 seat) {
    i32 top = R.top, fuel = R.fuel;
    refuel();
    i32 value = FUNCTION(function)(seat);
    count_effort();
    R.top = top;
    R.fuel = fuel;
    return value;
}

i32 score_of(i32 seat) { return evaluated(ENTRIES(G.ranking)[0], seat); }
i32 worth_of(i32 seat) { return G.worth ? evaluated(G.worth, seat) : score_of(seat); }

void find_sides(i32 *sides) {
    i32 teams[MOST_SEATS];
    refuel();
    for (i32 seat = 0; seat < player_count(); seat++) {
        sides[seat] = G.is_cooperative ? 0 : seat;
        if (G.is_cooperative || !G.team) continue;
        teams[seat] = team_of(seat);
        for (i32 other = seat - 1; other >= 0; other--) {
            if (is_same_team(teams[seat], teams[other])) sides[seat] = other;
        }
    }
    count_effort();
}

static Seats best_ranked(void) {
    Seats leaders = (1 << player_count()) - 1;
    EACH(key, G.ranking) {
        i32 best = NOTHING;
        Seats ahead = 0;
        for (i32 seat = 0; seat < player_count(); seat++) {
            i32 value = evaluated(key, seat);
            if (!(leaders >> seat & 1) || value < best) continue;
            ahead = (value > best ? 0 : ahead) | 1 << seat;
            best = value;
        }
        leaders = ahead;
    }
    return leaders;
}

void find_returns(i32 *returns) {
    Seats winners = best_ranked();
    i32 share = WIN;
    if (S.verdict) {
        Seats named = S.whose_verdict ? 0 : -1;
        EACH(seat, S.whose_verdict ? S.whose_verdict : EMPTY) named |= 1 << seat;
        winners = S.verdict == VICTORY ? named : ~named;
    } else if (winners & (winners - 1)) {
        i32 sides[MOST_SEATS];
        Seats level = 0;
        find_sides(sides);
        for (i32 seat = 0; seat < player_count(); seat++)
            level |= (winners >> seat & 1) << sides[seat];
        share /= __builtin_popcount((u32)level);
    }
    for (i32 seat = 0; seat < player_count(); seat++)
        returns[seat] = winners >> seat & 1 ? share : 0;
}
