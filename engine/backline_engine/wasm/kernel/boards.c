/* Finds ways over a grid or a map, as `runtime/geometry.py` does.

   `through` is the list of what a way may take, or else what its rule needs: the place that it
   leaves, the place or link that it comes to, and the names that the rule uses. */
#include "kernel.h"

#define SHUT (-1)

typedef struct {
    const Geometry *board;
    const Way *way;
    List through;
    const i32 *allowed;
    const i32 *compared;
    const i32 *inside; /* If set, places outside it are shut. */
} Walk;

#define EACH_EXIT(name, board, place)                                                              \
    for (const Exit *name = AT(Exit, ENTRIES((board)->exits)[place] + 4),                          \
                    *name##_end = name + exit_count(board, place);                                 \
         name < name##_end; name++)

INLINE i32 exit_count(const Geometry *board, i32 place) {
    return LENGTH(ENTRIES(board->exits)[place]) / WORDS_OF(Exit);
}

INLINE i32 place_count(const Geometry *board) { return LENGTH(board->columns); }
INLINE const Geometry *board_at(i32 address) { return AT(Geometry, WORD(address)); }

static Walk walk_of(i32 address, List through) {
    const Way *way = AT(Way, address);
    Walk walk = {board_at(way->board), way, through, NULL, NULL, NULL};
    if (way->compared) {
        walk.compared = AT(i32, way->compared);
    } else if (through && !way->rule) {
        i32 *allowed = ENTRIES(zeros(way->items));
        spend(LENGTH(through) >> 3);
        EACH(item, through) {
            if (item != NOTHING) allowed[item] = true;
        }
        walk.allowed = allowed;
    }
    return walk;
}

INLINE i32 price_of(const Walk *walk, i32 from, const Exit *exit) {
    const Way *way = walk->way;
    if (walk->inside && !walk->inside[exit->to]) return SHUT;
    if (!walk->through) return exit->length;
    if (way->link_kind && exit->link_kind != way->link_kind) return SHUT;
    i32 asked = way->link_kind ? exit->item : exit->to;
    if (walk->allowed) return walk->allowed[asked] ? exit->length : SHUT;
    spend(way->cost);
    if (walk->compared) {
        bool differs = walk->compared[asked] != ENTRIES(walk->through)[0];
        return differs == way->must_differ ? exit->length : SHUT;
    }
    ENTRIES(walk->through)[0] = from;
    ENTRIES(walk->through)[1] = asked;
    i32 answer = FUNCTION(way->rule)(walk->through);
    return way->is_price ? answer : answer ? exit->length : SHUT;
}

INLINE i32 cell_at(const Geometry *board, i32 column, i32 row) {
    if ((u32)column >= (u32)board->width || (u32)row >= (u32)board->height) return NOTHING;
    return ENTRIES(board->cells)[row * board->width + column];
}

INLINE i32 stepped(const Geometry *board, i32 place, List direction) {
    if (LENGTH(direction) != 2) fault(BROKEN);
    if (place == NOTHING) return NOTHING;
    return cell_at(board, ENTRIES(board->columns)[place] + needed(ENTRIES(direction)[0]),
                   ENTRIES(board->rows)[place] + needed(ENTRIES(direction)[1]));
}

EXPORT i32 step(i32 board, i32 place, List direction) {
    return stepped(board_at(board), place, direction);
}

EXPORT List steps(i32 board, i32 place, List directions) {
    List found = empty_with_room(LENGTH(directions));
    spend(LENGTH(directions));
    EACH(direction, directions) {
        i32 to = stepped(board_at(board), place, direction);
        if (to != NOTHING) append(found, to);
    }
    return found;
}

static List marked_places(const Geometry *board, const i32 *marks) {
    List found = new_list(place_count(board));
    i32 count = 0;
    for (i32 place = 0; place < place_count(board); place++) {
        ENTRIES(found)[count] = place;
        count += marks[place] > 0;
    }
    LENGTH(found) = count;
    return found;
}

EXPORT List neighbours(i32 address, List places) {
    const Geometry *board = board_at(address);
    if (LENGTH(places) == 1) return ENTRIES(board->near)[needed(ENTRIES(places)[0])];
    i32 *marks = ENTRIES(zeros(place_count(board)));
    spend(place_count(board) >> 6);
    EACH(place, places) {
        List near = ENTRIES(board->near)[needed(place)];
        spend(1 + (LENGTH(near) >> 3));
        EACH(other, near) marks[other] = true;
    }
    EACH(place, places) marks[place] = false;
    return marked_places(board, marks);
}

EXPORT List rays(i32 way, List through, i32 start, List directions) {
    Walk walk = walk_of(way, through);
    i32 longest = greater(walk.board->width, walk.board->height);
    List found = empty_with_room(LENGTH(directions) * longest);
    EACH(direction, directions) {
        Exit exit = {.length = 1};
        for (i32 place = start;; place = exit.to) {
            exit.to = stepped(walk.board, place, direction);
            if (exit.to == NOTHING || exit.to == place) break;
            append(found, exit.to);
            if (price_of(&walk, place, &exit) < 0) break;
        }
    }
    spend(LENGTH(directions) + LENGTH(found));
    check_length(LENGTH(found));
    return found;
}

EXPORT List lines(i32 address, List places, i32 length) {
    const Geometry *board = board_at(address);
    if (length < 2) fault(BROKEN);
    i32 *among = ENTRIES(zeros(place_count(board)));
    EACH(place, places) among[needed(place)] = true;
    spend(2 * LENGTH(places) + (place_count(board) >> 6));
    List found = empty_with_room(LENGTH(places) * LENGTH(board->line_directions));
    EACH(first, marked_places(board, among)) {
        EACH(direction, board->line_directions) {
            i32 count = 1, place = first;
            while (count < length && (place = stepped(board, place, direction)) != NOTHING &&
                   among[place])
                count++;
            if (count > 1) spend(count);
            if (count < length) continue;
            List line = empty_with_room(length);
            for (place = first; count--; place = stepped(board, place, direction))
                append(line, place);
            append(found, line);
        }
    }
    if (LENGTH(found) > LIMIT_LIST_LENGTH) fault(BROKEN);
    return found;
}

/* The commonest flood, with no jump that depends on the board: those are guessed wrongly. */
INLINE void spread_alike(const Walk *walk, i32 place, List found, i32 *reached) {
    i32 count = LENGTH(found), value = ENTRIES(walk->through)[0];
    i32 must_differ = walk->way->must_differ;
    EACH_EXIT(exit, walk->board, place) {
        i32 to = exit->to, is_new = ((walk->compared[to] != value) == must_differ) & !reached[to];
        reached[to] |= is_new;
        ENTRIES(found)[count] = to;
        count += is_new;
    }
    LENGTH(found) = count;
}

/* `reached` may hold other floods' places, if the walk is shut out of those. */
static List flood(const Walk *walk, List starts, i32 *reached) {
    const Way *way = walk->way;
    const i32 *compared = walk->inside || way->link_kind ? NULL : walk->compared;
    List found = empty_with_room(place_count(walk->board) + 1);
    EACH(place, starts) {
        if (!reached[needed(place)]) reached[place] = true, append(found, place);
    }
    for (i32 at = 0; at < LENGTH(found); at++) {
        i32 place = ENTRIES(found)[at];
        spend(1 + (exit_count(walk->board, place) >> 1));
        if (compared) {
            spend(way->cost * exit_count(walk->board, place));
            spread_alike(walk, place, found, reached);
            continue;
        }
        EACH_EXIT(exit, walk->board, place) {
            if (reached[exit->to] || price_of(walk, place, exit) < 0) continue;
            reached[exit->to] = true;
            append(found, exit->to);
        }
    }
    return found;
}

EXPORT List reachable(i32 way, List through, List starts) {
    Walk walk = walk_of(way, through);
    i32 *reached = ENTRIES(zeros(place_count(walk.board)));
    List found = flood(&walk, starts, reached);
    bool is_few = LENGTH(found) * LENGTH(found) < place_count(walk.board);
    return is_few ? sort_in_place(found) : marked_places(walk.board, reached);
}

EXPORT List regions(i32 way, List through, List places) {
    Walk walk = walk_of(way, through);
    i32 *inside = ENTRIES(zeros(place_count(walk.board)));
    i32 *reached = ENTRIES(zeros(place_count(walk.board)));
    EACH(place, places) inside[needed(place)] = true;
    walk.inside = inside;
    List found = empty_with_room(LENGTH(places));
    EACH(place, marked_places(walk.board, inside)) {
        if (reached[place]) continue;
        /* A flood takes room for the whole board, which many small regions could not afford. */
        List region = R.top, flooded = flood(&walk, list_of_one(place), reached);
        copy_words(AT(i32, region), AT(i32, flooded), 1 + LENGTH(flooded));
        R.top = region + 4 + 4 * LENGTH(region);
        append(found, sort_in_place(region));
    }
    return found;
}

static void push(u64 *heap, i32 *count, u64 entry) {
    i32 at = (*count)++;
    for (; at && heap[(at - 1) / 2] > entry; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = entry;
}

static u64 pop(u64 *heap, i32 *count) {
    u64 least = heap[0], last = heap[--*count];
    i32 at = 0;
    for (i32 child; (child = 2 * at + 1) < *count; at = child) {
        child += child + 1 < *count && heap[child + 1] < heap[child];
        if (heap[child] >= last) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return least;
}

static u64 *long_words(i32 count) { return AT(u64, (new_list(2 * count + 1) + 11) & ~7); }

/* Marks places in `reached`, nearest first. Gives how far it is to one of `goals`. */
static i32 spread(const Walk *walk, List starts, const i32 *goals, i32 most, i32 *reached) {
    const Geometry *board = walk->board;
    u64 *heap = long_words(LENGTH(starts) + 2 * board->links + 8 * place_count(board));
    i32 waiting = 0;
    spend(LENGTH(starts));
    EACH(place, starts) push(heap, &waiting, (u64)needed(place));
    while (waiting) {
        u64 entry = pop(heap, &waiting);
        i32 far = (i32)(entry >> 32), place = (i32)(u32)entry;
        if (reached[place]) continue;
        reached[place] = true;
        if (goals && goals[place]) return far;
        spend(1 + exit_count(board, place));
        EACH_EXIT(exit, board, place) {
            i32 price = reached[exit->to] ? SHUT : price_of(walk, place, exit);
            if (price >= 0 && price <= most - far)
                push(heap, &waiting, (u64)(far + price) << 32 | (u64)exit->to);
        }
    }
    return LIMIT_NO_WAY;
}

EXPORT List reachable_within(i32 way, List through, List starts, i32 most) {
    Walk walk = walk_of(way, through);
    i32 *reached = ENTRIES(zeros(place_count(walk.board)));
    spread(&walk, starts, NULL, most, reached);
    return marked_places(walk.board, reached);
}

EXPORT i32 distance(i32 way, List through, List starts, List goals) {
    i32 top = R.top;
    Walk walk = walk_of(way, through);
    i32 *wanted = ENTRIES(zeros(place_count(walk.board)));
    spend(LENGTH(goals) >> 3);
    EACH(goal, goals) {
        if (goal != NOTHING) wanted[goal] = true;
    }
    i32 far = spread(&walk, starts, wanted, LIMIT_NO_WAY, ENTRIES(zeros(place_count(walk.board))));
    R.top = top;
    return far;
}

typedef struct {
    const Geometry *board;
    List prices; /* For each place, a list with one for each exit. */
    i32 *used;
    bool by_links;
    u64 *tried;
    i32 tried_room, tried_count, weight;
} Trail;

/* Two walks that have used the same and stand at the same place go on alike. */
static bool is_new(Trail *trail, u64 key) {
    if (2 * ++trail->tried_count > trail->tried_room) {
        Trail old = *trail;
        trail->tried_room = greater(64, 4 * old.tried_room);
        trail->tried = long_words(trail->tried_room);
        __builtin_memset(trail->tried, 0, 8 * (size_t)trail->tried_room);
        trail->tried_count = 1;
        for (i32 at = 0; at < old.tried_room; at++) {
            if (old.tried[at]) is_new(trail, old.tried[at]);
        }
    }
    u32 last = (u32)trail->tried_room - 1, at = (u32)(key >> 32) & last;
    for (; trail->tried[at]; at = (at + 1) & last) {
        if (trail->tried[at] == key) return trail->tried_count--, false;
    }
    trail->tried[at] = key;
    return true;
}

INLINE u64 key_of(i32 number) { return next_number(&(Dice){(u64)number}); }

static i32 longest_from(Trail *trail, i32 place, u64 used, i32 far) {
    const i32 *prices = ENTRIES(ENTRIES(trail->prices)[place]);
    i32 longest = far, ways = 0;
    EACH_EXIT(exit, trail->board, place) {
        i32 price = *prices++, bit = trail->by_links ? exit->link : exit->to;
        ways += price >= 0;
        if (price < 0 || trail->used[bit]) continue;
        u64 more = used ^ key_of(bit);
        if (!is_new(trail, (more ^ key_of(~exit->to)) | 1)) continue;
        trail->used[bit] = true;
        i32 further = longest_from(trail, exit->to, more, lesser(far + price, LIMIT_NUMBER));
        longest = greater(longest, further);
        trail->used[bit] = false;
    }
    spend((2 + ways) * trail->weight >> 2);
    return longest;
}

EXPORT i32 longest_path(i32 way, List through) {
    i32 top = R.top, longest = 0;
    Walk walk = walk_of(way, through);
    const Geometry *board = walk.board;
    i32 size = greater(place_count(board), board->links), *tolls = ENTRIES(zeros(size));
    Trail trail = {board, zeros(size), ENTRIES(zeros(size)), walk.way->link_kind, NULL,
                   0,     0,           2 + (size >> 8)};
    spend(LENGTH(board->places) + board->links);
    EACH(place, trail.by_links ? EMPTY : board->places) {
        tolls[place] = price_of(&walk, place, &(Exit){.to = place, .length = 1});
    }
    EACH(place, board->places) {
        List prices = ENTRIES(trail.prices)[place] = empty_with_room(exit_count(board, place));
        EACH_EXIT(exit, board, place) {
            append(prices, trail.by_links ? price_of(&walk, place, exit) : tolls[exit->to]);
        }
    }
    EACH(place, board->places) {
        if (tolls[place] < 0) continue;
        trail.used[place] = !trail.by_links;
        u64 used = trail.by_links ? 0 : key_of(place);
        longest = greater(longest, longest_from(&trail, place, used, tolls[place]));
        trail.used[place] = false;
    }
    R.top = top;
    return longest;
}
