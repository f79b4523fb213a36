#define _DEFAULT_SOURCE

#include "programs/bench/child.h"

#include "programs/bench/clock.h"
#include "programs/bench/worker.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_POLL_MS = 60000, PAUSE_MS = 2, PATIENCE_SECONDS = 2 };

BenchChild bench_child_start(const BenchArguments *arguments, const BenchPlan *plan, uint32_t first,
                             double deadline) {
    int ends[2];
    if (pipe(ends) != 0)
        return (BenchChild){-1, -1, errno};
    fflush(NULL);
    pid_t id = fork();
    BenchChild child = {id, ends[0], errno};
    if (id == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        close(ends[0]);
        dup2(STDERR_FILENO, STDOUT_FILENO); /* a kernel's printf must stay out of the table */
        bench_work(arguments, plan, first, deadline, ends[1]);
    }
    close(ends[1]);
    return child;
}

bool bench_child_listen(const BenchChild *child, double deadline, BenchNews *news) {
    struct pollfd channel = {.fd = child->channel, .events = POLLIN};
    while (child->id > 0) {
        double left = deadline - clock_seconds();
        if (left <= 0)
            return false;
        if (poll(&channel, 1, (int)fmin(ceil(1000 * left), LONGEST_POLL_MS)) <= 0)
            continue;
        if (read(child->channel, news, sizeof *news) == sizeof *news)
            return true;
        break;
    }
    *news = (BenchNews){.kind = NEWS_FAILURE};
    snprintf(news->text, sizeof news->text, "%s",
             child->id > 0 ? "the process that held the GPU died" : strerror(child->error));
    return true;
}

static bool ends_soon(pid_t id) {
    double deadline = clock_seconds() + PATIENCE_SECONDS;
    while (waitpid(id, NULL, WNOHANG) == 0) {
        if (clock_seconds() > deadline)
            return false;
        poll(NULL, 0, PAUSE_MS);
    }
    return true;
}

void bench_child_stop(const BenchChild *child, bool is_done) {
    if (child->id > 0 && !(is_done && ends_soon(child->id))) {
        kill(child->id, SIGKILL);
        ends_soon(child->id);
    }
    if (child->channel >= 0)
        close(child->channel);
}
