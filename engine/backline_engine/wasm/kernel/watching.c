/* Notes what each seat observes while a game is played again. */
#include "watching.h"

typedef struct {
    Seats who;
    i32 word;
    i32 site;
    i32 origin;
} Sight;

Watch watch;
static Sight cards_shown[MOST_SIGHTS], lines_said[MOST_SIGHTS];
static const i32 *last_looked_at;
static Move watched_moves[LIMIT_MOVES];

void watch_stretch(i32 stretch, List origins, const Steering *steering, i32 settled) {
    R.is_watched = true;
    watch.steering = steering;
    watch.settled = settled;
    watch.stretch = stretch;
    watch.origins = origins;
    watch.last_unclean = -1;
    watch.outcomes = watch.site = watch.shows = watch.lines = watch.looks = 0;
    last_looked_at = NULL;
}

void stop_watching(void) { R.is_watched = R.dictated = 0; }

i32 origin_of(i32 card) {
    bool has_one = is_card(card) && card - HIDDEN < LENGTH(watch.origins);
    return has_one ? ENTRIES(watch.origins)[card - HIDDEN] : 0;
}

/* Earlier stretches share the list. */
static i32 *own_origins(void) {
    List origins = zeros(card_count());
    copy_words(ENTRIES(origins), ENTRIES(watch.origins), LENGTH(watch.origins));
    return ENTRIES(watch.origins = origins);
}

void set_origin(i32 card, i32 origin) { own_origins()[card - HIDDEN] = origin; }

static void note_look(i32 origin) {
    if (watch.looks == MOST_SIGHTS) fault(BEYOND);
    if (origin) watch.looked_at[watch.looks++] = origin;
}

static void note_show(Sight sight) {
    if (watch.shows == MOST_SIGHTS) fault(BEYOND);
    cards_shown[watch.shows++] = sight;
    note_look(sight.origin);
}

void watch_look(const i32 *cards, i32 count) {
    if (cards == last_looked_at && count > 1) return;
    last_looked_at = cards;
    while (count--) {
        if (is_unknown(cards[count], NOTHING)) note_look(origin_of(cards[count]));
    }
}

void watch_show(i32 card, i32 seat) {
    Seats who = (seat == NOTHING ? EVERYONE : 1 << seat) & ~card_of(card)->known;
    note_show((Sight){who, plain(card), watch.site, origin_of(card)});
}

/* A line of the log, for one seat or with NOTHING for all. */
EXPORT void watch_line(List text, i32 seat) {
    u64 hash = 0;
    if (!is_watched()) return;
    if (watch.lines == MOST_SIGHTS) fault(BEYOND);
    EACH(code, text) hash = code >= 0 ? hashed(hash, code) : hash;
    lines_said[watch.lines++] = (Sight){seat == NOTHING ? EVERYONE : 1 << seat, (i32)hash, 0, 0};
}

/* Whether everyone knows which cards these are, if not in what order. */
static bool is_known_set(List cards) {
    i32 pool = 0, unknown = 0;
    EACH(card, cards) {
        if (!is_unknown(card, NOTHING)) continue;
        if (card_of(card)->guess || (unknown++ && card_of(card)->pool != pool)) return false;
        pool = card_of(card)->pool;
    }
    for (i32 card = HIDDEN; pool && card < HIDDEN + card_count(); card++)
        unknown -= card_of(card)->pool == pool && !is_known(card, NOTHING);
    return !unknown;
}

INLINE bool is_steered(void) { return watch.steering && watch.outcomes >= watch.settled; }

bool watch_shuffle(List cards) {
    if (!is_known_set(cards)) {
        watch.last_unclean = watch.outcomes;
        watch_look(ENTRIES(cards), LENGTH(cards));
    }
    if (is_steered()) watch.steering->shuffle(sort_in_place(cards));
    return is_steered();
}

bool watch_roll(List rolled, List faces, List among) {
    if ((among && among != faces) || LENGTH(cards_in(faces, 1)))
        watch.last_unclean = watch.outcomes;
    if (is_steered()) watch.steering->roll(rolled, faces, among);
    return is_steered();
}

void watch_outcome(List cards, Seats viewers) {
    bool has_origin = (is_steered() || !watch.steering) && watch.outcomes < MOST_OUTCOMES;
    i32 *origins = has_origin && LENGTH(cards) ? own_origins() : NULL;
    EACH(card, cards) {
        i32 origin = origins ? origin_at(watch.stretch, watch.outcomes, card_at) : 0;
        if (card_at == MOST_ENTRIES) fault(BEYOND);
        if (origin && is_card(card)) origins[card - HIDDEN] = origin;
        if (viewers) note_show((Sight){viewers, plain(card), 0, origin});
    }
    watch.outcomes++;
}

static u64 hashed_list(u64 hash, i32 value, i32 depth) {
    if (!depth || value == NOTHING) return hashed(hash, plain(value));
    EACH(entry, value) hash = hashed_list(hash, entry, depth - 1);
    return hashed(hash, ~LENGTH(value));
}

/* As `view.py` shows it. */
static i32 secret_in_view(const Variable *variable, i32 address, i32 seat) {
    Held held = held_at(variable, address);
    bool is_open = viewers_of(variable, address) >> seat & 1;
    u64 hash = hashed(is_open, held.count);
    for (i32 at = 0; at < held.count && (is_open || S.has_shown || !at); at++) {
        i32 card = held.cards[at];
        if (!is_open && !is_shown(card, seat) && (at || !variable->is_top_face_up)) continue;
        hash = hashed(hashed(hash, variable->is_group ? 0 : at), plain(card));
        if (is_unknown(card, NOTHING)) note_look(origin_of(card));
    }
    return (i32)hash;
}

static i32 menu_in_view(i32 seat) {
    u64 sum = 0;
    i32 you = S.you;
    if (!is_deciding(seat)) return 0;
    S.you = seat;
    for (i32 at = list_moves(watched_moves); at--;) sum += move_hash(watched_moves[at]);
    S.you = you;
    return (i32)sum;
}

/* Nobody sees in what order cards come into a group. */
static List shows_to(i32 seat) {
    List found = empty_with_room(watch.shows);
    for (i32 number = 0; number < watch.shows; number++) {
        if (!(cards_shown[number].who >> seat & 1)) continue;
        i32 *order = ENTRIES(found), at = LENGTH(found), site = cards_shown[number].site;
        append(found, number);
        for (i32 before = at - 1; site < 0 && before >= 0; before--) {
            if (cards_shown[order[before]].site != site) continue;
            if (cards_shown[order[before]].word <= cards_shown[number].word) break;
            order[at] = order[before];
            order[at = before] = number;
        }
    }
    return found;
}

List account_for(i32 seat, List *origins) {
    List shows = shows_to(seat);
    i32 view = (G.first_local - SLOTS_AT) / 4 + 2, lines = 0;
    List account = empty_with_room(WORDS_OF(Account) + 2 * LENGTH(shows) + watch.lines + view);
    Seats asked = 0;
    for (i32 other = 0; other < player_count(); other++) asked |= is_deciding(other) << other;
    LENGTH(account) = WORDS_OF(Account);
    EACH(number, shows) {
        append(account, cards_shown[number].site);
        append(account, cards_shown[number].word);
        ENTRIES(shows)[number_at] = cards_shown[number].origin;
    }
    for (const Sight *line = lines_said; line < lines_said + watch.lines; line++) {
        if (line->who >> seat & 1) append(account, line->word), lines++;
    }
    *AT(Account, account + 4) = (Account){asked, LENGTH(shows), lines};
    append(account, (i32)hashed(hashed(0, S.turn), S.turn_seat));
    for (i32 address = SLOTS_AT; address < G.first_secret; address += 4) {
        i32 depth = slot_at(address)->depth;
        append(account, depth ? (i32)hashed_list(0, WORD(address), depth) : WORD(address));
    }
    refuel();
    EACH(place, G.secrets) {
        EACH_SLOT(address, AT(Variable, place))
            append(account, secret_in_view(AT(Variable, place), address, seat));
    }
    count_effort();
    append(account, menu_in_view(seat));
    effort += 2 * (u64)LENGTH(account);
    if (origins) *origins = shows;
    return account;
}

u64 hashed_account(u64 hash, List account) {
    EACH(word, account) hash = hashed(hash + 1, word);
    return hash;
}

static i32 first_outcome_in(i32 first, i32 value, i32 depth) {
    if (depth && value != NOTHING) {
        EACH(entry, value) first = first < 0 ? first : first_outcome_in(first, entry, depth - 1);
    } else if (is_unknown(value, NOTHING)) {
        i32 origin = origin_of(value);
        return origin_stretch(origin) == watch.stretch ? lesser(first, origin_event(origin)) : -1;
    }
    return first;
}

i32 first_secret_outcome(void) {
    i32 first = watch.outcomes;
    for (i32 address = G.first_secret; address < G.first_local && first >= 0; address += 4)
        first = first_outcome_in(first, WORD(address), slot_at(address)->depth);
    EACH(address, needed_names())
        first = first_outcome_in(first, WORD(address), slot_at(address)->depth);
    for (const Frame *frame = AT(Frame, G.frames); frame <= AT(Frame, S.frame); frame++) {
        const i32 *saved = ENTRIES(frame->saved);
        for (i32 at = 1; frame->saved && at < LENGTH(frame->saved); at++)
            first = first_outcome_in(first, saved[at], slot_at(saved[0] + 4 * (at - 1))->depth);
    }
    return first > watch.last_unclean ? first : -1;
}
