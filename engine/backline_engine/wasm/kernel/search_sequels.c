/* Reads from a planned turn what is to follow each option. */
#include "search_plans.h"

const Branch *best_branch(const Decision *decision, const Branch *except) {
    const Branch *best = NULL;
    for (const Branch *it = decision->branches; it < decision->branches + decision->tried; it++) {
        if (it != except && (!best || it->value > best->value)) best = it;
    }
    return best;
}

static const Branch *branch_of(i32 option) {
    const Branch *branch = plan_root->branches;
    while (branch->option != option) branch++;
    return branch;
}

static const Branch *sure_sequel(const Branch *branch, bool is_runner_up) {
    if (branch->is_gamble || !branch->outcomes) return NULL;
    const Branch *best = best_branch(branch->outcomes->decision, NULL);
    return is_runner_up ? best_branch(branch->outcomes->decision, best) : best;
}

bool find_runner_up(i32 option, double *value) {
    const Branch *found = sure_sequel(branch_of(option), true);
    if (found) *value = found->value;
    return found;
}

void follow_plan(Plan followed) {
    Stint stint = stint_now();
    for (const Branch *branch = branch_of(followed.option); branch; followed.is_runner_up = false) {
        if (!goes_on(stint) || line_of(branch->move.line)->choice != S.pc) return;
        play_imagined(branch->move);
        if (is_surprised()) return;
        branch = sure_sequel(branch, followed.is_runner_up);
    }
}

void note_plan(i32 option) {
    const Branch *branch = sure_sequel(branch_of(option), search.options[option].is_runner_up);
    for (; branch; branch = sure_sequel(branch, false)) note_move(branch->move);
}
