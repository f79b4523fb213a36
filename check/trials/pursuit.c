#include "check/trials/pursuit.h"

#include "check/trials/steering.h"

enum {
    /* Steering ends after so many times the trials with no advance, or so many times the work. */
    STEERED_TRIALS = 4,
    STEERED_WORK = 8,
    PATIENT_TRIALS = 10, /* in place of STEERED_TRIALS, while nothing has been observed */
    TRIALS_PER_GOAL = 24,
    /* A costly goal gets fewer, so that there is work left for so many. */
    LEAST_GOALS = 24,
};

typedef struct Pursuit {
    TrialSearch *search;
    RouteMap map;
    Probes probes[2]; /* of the best trial so far, and of the one at hand */
    uint64_t work_limit, work_per_goal;
} Pursuit;

static bool is_open(const Checker *checker) {
    return !checker->verdict.reason && (!checker->observed || changes_remain(&checker->changes));
}

static bool may_steer(const Pursuit *pursuit) {
    const Checker *checker = pursuit->search->checker;
    uint64_t trials =
        checker->options->trials * (checker->observed ? STEERED_TRIALS : PATIENT_TRIALS);
    return checker->work < pursuit->work_limit &&
           checker->verdict.trial_number < pursuit->search->last_advance + trials &&
           is_open(checker);
}

/* Whether the budget may be all that keeps the run from the goal. */
static bool is_on_course(const Checker *checker, const SteeringGoal *goal, const ProgramRun *run) {
    uint32_t id = goal->instr->id;
    return (run->covered[goal->point] & goal->way) ||
           (run->covered[id] && !checker->changes.demands[0].covered[id]);
}

/* A trial that went the goal's way did not finish, and may be beyond repair, so it takes turns with
 * one that went another way. */
static ParentTrial *choose_lead(const Pursuit *pursuit, const SteeringGoal *goal) {
    ParentTrial **const *leads = pursuit->search->leads;
    uint32_t id = goal->instr->id;
    ParentTrial *right = leads[goal->way == PASSED][goal->point];
    ParentTrial *other = leads[goal->way == RAN && goal->point == id][id];
    if (!right || !other)
        return right ? right : other ? other : leads[1][id];
    if (right->is_stale != other->is_stale)
        return right->is_stale ? other : right;
    return pursuit->map.attempts[goal->point] % 2 ? right : other;
}

/* Keeps each change to the lead that is no worse. */
static void pursue(Pursuit *pursuit, const SteeringGoal *goal) {
    TrialSearch *search = pursuit->search;
    Checker *checker = search->checker;
    ParentTrial *lead = choose_lead(pursuit, goal);
    ParentTrial best = *lead;
    uint32_t least = UINT32_MAX;
    uint64_t work_limit = checker->work + pursuit->work_per_goal;
    unsigned end = TRIALS_PER_GOAL;
    for (unsigned n = 0; n < end && may_steer(pursuit) && (n < 4 || checker->work < work_limit);
         n++) {
        uint64_t seed = mix(checker->options->seed, checker->verdict.trial_number);
        Trial trial = best.trial;
        if (n > 0 && (least == 0 || (!has_finished(&best) && n % 2)))
            trial = steering_repair(&pursuit->map, &checker->profile, best.stopped, best.ending,
                                    &best.trial, &pursuit->probes[0], seed);
        else if (n > 0)
            trial = steering_mutate(&pursuit->map, &checker->profile, goal, &best.trial,
                                    &pursuit->probes[0], seed);
        Arena scratch = {.heap = checker->arena->heap};
        const ProgramRun *run = try_trial(search, &scratch, &trial, &pursuit->probes[1]).run;
        while ((n == 0 ? !lead->has_grown : least > 0) && is_on_course(checker, goal, run) &&
               grow_budget(search, &trial, run))
            run = try_again(search, &scratch, &trial, &pursuit->probes[1]);
        ParentTrial next = parent_of(search, &trial, run);
        uint32_t distance = goal_distance(goal, run, &pursuit->probes[1]);
        arena_release(&scratch);
        lead->has_grown = true;
        lead->is_stale |= n == 0 && (distance == UINT32_MAX || next.ending != lead->ending);
        if ((checker->changes.demands[0].covered[goal->point] & goal->way) ||
            (n == 0 && distance == UINT32_MAX))
            return;
        bool is_no_worse = distance == least && has_finished(&next) >= has_finished(&best) &&
                           next.work <= 2 * best.work;
        /* One that goes the right way but does not finish is kept if the test is hard to turn. */
        bool is_nearer = distance < least && (distance > 0 || n == 0 || n >= TRIALS_PER_GOAL / 3);
        /* To stop at something else may be one repair of several. */
        is_no_worse |= distance == 0 && least == 0 && next.ending != best.ending && seed % 4 != 0;
        end = is_nearer ? n + TRIALS_PER_GOAL : end;
        if (is_nearer || is_no_worse) {
            Probes spare = pursuit->probes[0];
            pursuit->probes[0] = pursuit->probes[1];
            pursuit->probes[1] = spare;
            best = next;
            least = distance;
        }
    }
}

void pursue_changes(TrialSearch *search) {
    Checker *checker = search->checker;
    if (!is_open(checker))
        return;
    uint64_t work = STEERED_WORK * work_of_trials(checker->options);
    Pursuit pursuit = {.search = search,
                       .map = route_map_create(checker->arena, checker->before),
                       .probes = {probes_create(checker->arena, checker->before),
                                  probes_create(checker->arena, checker->before)},
                       .work_limit = checker->work + work,
                       .work_per_goal = work / LEAST_GOALS};
    search->last_advance = checker->verdict.trial_number;
    while (may_steer(&pursuit)) {
        SteeringGoal goal = choose_goal(&pursuit.map, &checker->changes, checker->explored);
        if (goal.instr)
            pursue(&pursuit, &goal);
        for (unsigned n = checker->observed ? 1 : TRIALS_PER_GOAL / 4; n > 0 && may_steer(&pursuit);
             n--)
            try_next(search);
    }
}
