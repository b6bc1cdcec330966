/* Plays a game's true steps again, to write down what one seat observed of it.

   This is all that touches real secrets. What it writes holds the steps up to the last point at
   which everything was public, and from there on only the seat's own moves and its accounts. */
#include "watching.h"

Past past;

typedef struct {
    i32 start, steps, end, seat;
} Recalling;

static Recalling recalling;

bool play_on(Move move) {
    bool is_sealed = S.answers;
    play(move);
    return !is_sealed || S.exposed == SURPRISED;
}

static void write_words(const i32 *words, i32 count) {
    if (count > (R.kept_limit - R.kept_top) / 4) fault(BEYOND);
    copy_words(AT(i32, R.kept_top), words, count);
    R.kept_top += 4 * count;
}

static void write_word(i32 word) { write_words(&word, 1); }

/* Gives the step after the stretch. It writes the moves of `seat`, if that is one. */
static i32 follow(i32 step, i32 seat) {
    R.dictated = step;
    if (S.pc == HALTED) return begin(), R.dictated;
    for (bool is_done = false; !is_done; step = R.dictated) {
        if (S.pc < 0 || WORD(step) < 0 || (!S.answers && line_of(WORD(step))->choice != S.pc))
            fault(MISFIT);
        if (S.you == seat) write_words(AT(i32, step), 2 + WORD(step + 4));
        R.dictated = after_step(step);
        is_done = play_on(move_from(AT(i32, step)));
    }
    return step;
}

static void go_to_root(i32 start, i32 step, i32 root) {
    stop_watching();
    load(start);
    while (root >= 0 && (step < root || S.pc == HALTED)) tidy(), step = follow(step, NOTHING);
    R.dictated = 0;
}

/* The first step of the stretch in which everything was last public, or -1 for the set-up. */
static i32 find_root(i32 *settled, i32 *stretches) {
    i32 root = -1, step = recalling.steps;
    load(recalling.start);
    watch_stretch(0, EMPTY, NULL, 0);
    step = follow(step, NOTHING);
    *settled = greater(0, first_secret_outcome());
    for (*stretches = 1; step < recalling.end; ++*stretches) {
        i32 before = step;
        tidy();
        watch_stretch(0, EMPTY, NULL, 0);
        step = follow(step, NOTHING);
        i32 first = first_secret_outcome();
        if (first >= 0) root = before, *settled = first, *stretches = 0;
    }
    return root;
}

static i32 write_past(i32 unused) {
    i32 settled, stretches, root = find_root(&settled, &stretches), written = R.kept_top;
    i32 step = root < 0 ? recalling.steps : root, cut = step;
    if (stretches > MOST_STRETCHES) return unused;
    go_to_root(recalling.start, recalling.steps, root);
    /* The first stretch is played once to see where its moves end. */
    i32 saved = save(), next = follow(step, NOTHING);
    restore(saved);
    for (i32 left = settled; cut < next && (WORD(cut) != CHANCE_STEP || left--);)
        cut = after_step(cut);
    write_word(root < 0 ? -1 : root - recalling.steps);
    write_word(settled);
    write_word((cut - recalling.steps) / 4);
    write_words(AT(i32, recalling.steps), (cut - recalling.steps) / 4);
    write_word(CHANCE_STEP);
    write_word(-1);
    write_word(recalling.seat);
    write_word(stretches);
    for (i32 stretch = 0; stretch < stretches; stretch++) {
        List own = R.kept_top;
        write_word(0);
        watch_stretch(0, EMPTY, NULL, 0);
        step = follow(step, stretch ? recalling.seat : NOTHING);
        LENGTH(own) = (R.kept_top - own) / 4 - 1;
        List account = account_for(recalling.seat, NULL);
        write_words(AT(i32, account), 1 + LENGTH(account));
        tidy();
    }
    u64 key = key_for(recalling.seat);
    write_word((i32)key);
    write_word((i32)(key >> 32));
    return written;
}

/* `steps` are those of a whole game from `start`, and are followed by a chance step of length -1.
   Gives where the words begin, which end at R.kept_top, or 0. The last position is left in play. */
EXPORT i32 recall(i32 start, i32 steps, i32 end, i32 seat) {
    recalling = (Recalling){start, steps, end, seat};
    recover();
    i32 written = catching(write_past, 0);
    stop_watching();
    return written;
}

static i32 read_past(i32 written) {
    i32 root = WORD(written), steps = written + 12;
    i32 word = steps + 4 * (WORD(written + 8) + 2);
    go_to_root(recalling.start, steps, root < 0 ? root : steps + root);
    past.root = keep();
    past.root_steps = steps + greater(root, 0);
    past.settled = WORD(written + 4);
    past.seat = WORD(word);
    past.stretches = WORD(word + 4);
    word += 8;
    for (i32 stretch = 0; stretch < past.stretches; stretch++) {
        past.own_steps[stretch] = word;
        past.accounts[stretch] = word += 4 + 4 * LENGTH(word);
        word += 4 + 4 * LENGTH(word);
    }
    past.last_key = (u32)WORD(word) | (u64)(u32)WORD(word + 4) << 32;
    return true;
}

/* False if its steps cannot be played again. */
EXPORT i32 open_past(i32 start, i32 written, List sealed_steps) {
    recalling.start = start;
    past.sealed_steps = sealed_steps;
    recover();
    return catching(read_past, written);
}

void play_first_stretch(void) {
    follow(past.root_steps, NOTHING);
    R.dictated = 0;
}
