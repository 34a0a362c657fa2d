// The public header's functions for odds.
#include "odds/odds.h"

FrayStatus fray_odds_new(FrayScript *script, FrayOdds **odds) {
    *odds = NULL;
    FrayStatus status = script_refuse_changed_past(script);
    return status == FRAY_OK ? odds_new(script, &script->journal, NULL, odds) : status;
}

void fray_odds_free(FrayOdds *odds) {
    if (odds) samplers_free(odds);
    memory_owner_free(odds);
}

FrayStatus fray_odds_solve(FrayOdds *odds, bool patient) { return solve_exactly(odds, patient); }
const char *fray_odds_obstacle(const FrayOdds *odds) { return odds->obstacle.what; }
const char *fray_odds_remedy(const FrayOdds *odds) { return odds->obstacle.remedy; }
FrayStatus fray_sampler_new(FrayOdds *odds, uint64_t seed, FraySampler **sampler) {
    return sampler_new(odds, seed, sampler);
}
FrayStatus fray_sampler_run(FraySampler *sampler, int64_t first_trial, int64_t count) {
    return sampler_run(sampler, first_trial, count);
}

double fray_difference_margin(const FrayDistribution *first, const FrayDistribution *second,
                              const FrayValue *outcome) {
    Measure measure = {.kind = outcome ? MEASURE_VALUE : MEASURE_MEAN, .value = outcome};
    return difference_margin(first, second, &measure);
}

typedef struct {
    FrayOdds *odds;
    FrayResult *result;
} Job;

static void read_solution(void *context) {
    const Job *job = context;
    *job->result = tally_result(&job->odds->solution);
    job->result->exact = true;
    job->result->unresolved = job->odds->unresolved;
}

FrayStatus fray_odds_result(FrayOdds *odds, FrayResult *result) {
    if (odds->solved)
        return memory_guard(&odds->memory, read_solution, &(Job){odds, result})
                   ? FRAY_OK
                   : out_of_memory(&odds->script->host, &odds->memory, (Span){0});
    FrayStatus status = samplers_result(odds, result);
    if (status == FRAY_OK && has_kept_error(odds)) return send_kept_error(odds);
    result->obstacle = odds->obstacle.what;
    result->remedy = odds->obstacle.remedy;
    return status;
}
