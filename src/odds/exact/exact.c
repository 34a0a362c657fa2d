// Exact odds from start to finish: which attempts are made, and in what order.
//
// Most scripts are solved at a glance, a throw at a time, before anything cleverer could repay the
// trouble. The rest have their reports put into groups, and each group is solved with stretches
// too.
#include "odds/exact/groups.h"
#include "odds/exact/search.h"

typedef struct {
    FrayOdds *odds;
    Effort effort;
    Ways ways;
    FrayStatus status;
} Job;

// Makes the attempt at the opening's reports, and makes it again in another way if it asks for
// that.
static FrayStatus solve_reports(Attempt *attempt, Opening *opening) {
    FrayOdds *odds = attempt->odds;
    attempt->opening = opening;
    for (;;) {
        FrayStatus status = odds_open(odds, opening);
        if (status != FRAY_OK) return status;
        switch (make_attempt(attempt)) {
        case ATTEMPT_SOLVED: return FRAY_OK;
        case ATTEMPT_MET_ERROR:
        case ATTEMPT_TOO_LARGE: return FRAY_TOO_LARGE;
        case ATTEMPT_INTERRUPTED: return FRAY_INTERRUPTED;
        case ATTEMPT_FAILED: return FRAY_SCRIPT_ERROR;
        case ATTEMPT_LOST_MUCH: attempt->trimming++; break;
        case ATTEMPT_NEEDS_SUMS:
            odds->keeps_sums = true;
            opening->program = NULL;
            break;
        }
    }
}

static FrayStatus solve_together(Attempt attempt) {
    FrayOdds *odds = attempt.odds;
    FrayStatus status = solve_reports(&attempt, &odds->exact_opening);
    odds->solved = status == FRAY_OK;
    odds->solution = attempt.answer;
    odds->unresolved = attempt.unresolved;
    return status;
}

static FrayStatus solve_apart(const Job *job, const ReportGroups *groups) {
    FrayOdds *odds = job->odds;
    Tally *answers = NEW_ARRAY(&odds->arena, Tally, groups->count);
    double unresolved = 0;
    for (int group = 0; group < groups->count; group++) {
        Attempt attempt = {odds, .effort = job->effort, .ways = job->ways};
        Opening opening = {.left_out = ~groups->reports[group]};
        FrayStatus status = solve_reports(&attempt, &opening);
        if (status != FRAY_OK) return status;
        answers[group] = attempt.answer;
        unresolved = MAX(unresolved, attempt.unresolved);
    }
    odds->solution =
        join_answers(&odds->arena, odds->exact_opening.program, answers, groups->count);
    odds->unresolved = unresolved;
    odds->solved = true;
    return FRAY_OK;
}

static FrayStatus solve(const Job *job) {
    static const int64_t GLANCE_WORK = 1000000;
    FrayOdds *odds = job->odds;
    FrayStatus status = odds_open(odds, &odds->exact_opening);
    if (status != FRAY_OK) return status;
    int64_t grouping = cost_of_grouping(odds->exact_opening.program);
    if (job->ways != STRETCHES_FIRST) {
        status =
            solve_together((Attempt){odds, .effort = EFFORT_GLANCE,
                                     .glance_work = GLANCE_WORK + grouping, .ways = ONLY_THROWS});
        if (status != FRAY_TOO_LARGE) return status;
    }
    ReportGroups groups = {0};
    if (grouping > 0 && !find_groups(odds, odds->exact_opening.program, &groups))
        return out_of_memory(&odds->script->host, &odds->script->memory, (Span){0});
    Attempt whole = {odds, .effort = job->effort, .ways = job->ways};
    status = groups.count > 1 ? solve_apart(job, &groups) : solve_together(whole);
    if (status != FRAY_TOO_LARGE || !has_kept_error(odds)) return status;
    // Only the whole program, taken a throw at a time, can say which rolls lead to the error.
    return solve_together((Attempt){odds, .effort = EFFORT_USUAL, .ways = ONLY_THROWS});
}

static void run_job(void *context) {
    Job *job = context;
    job->status = solve(job);
}

FrayStatus solve_exactly(FrayOdds *odds, bool patient) {
    if (odds->solved) return FRAY_OK;
    const FraySource *source = &odds->script->plan.source;
    Job job = {odds, patient ? EFFORT_PATIENT : EFFORT_USUAL, QUICKER_WAY};
    if (source->always_optimized) job.ways = STRETCHES_FIRST;
    if (!memory_guard(&odds->memory, run_job, &job))
        return out_of_memory(&odds->script->host, &odds->memory, (Span){0});
    // A patient caller has no sampling to follow, which might have found the rolls.
    bool must_tell_now = job.status == FRAY_TOO_LARGE && patient && has_kept_error(odds);
    return must_tell_now ? send_kept_error(odds) : job.status;
}
