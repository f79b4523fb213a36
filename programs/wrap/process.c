#include "programs/wrap/process.h"

#include "programs/wrap/outputs.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* As a shell reports them. */
enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128 };

enum { REMOVAL_ATTEMPTS = 100, OPEN_DIRECTORIES = 16, DECIMAL = 10 };

static const char *scratch; /* NULL in a child, which must not remove it */
static sigset_t held_signals, first_mask;
static bool is_holding, is_kept;

static void hold_signals(void) {
    static const int fatal[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGALRM, SIGXFSZ};
    if (is_holding)
        return;
    sigemptyset(&held_signals);
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&held_signals, fatal[i]);
    }
    signal(SIGCHLD, SIG_DFL);
    sigaddset(&held_signals, SIGCHLD);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigprocmask(SIG_BLOCK, &held_signals, &first_mask);
    is_holding = true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

/* A compiler that was stopped can leave children that are still making files, hence the loop. */
static void clean_up(void) {
    fflush(NULL);
    for (int i = 0; scratch && !is_kept && i < REMOVAL_ATTEMPTS && access(scratch, F_OK) == 0; i++)
        nftw(scratch, remove_entry, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
    scratch = NULL;
    if (is_holding) {
        prctl(PR_SET_CHILD_SUBREAPER, 0);
        sigprocmask(SIG_SETMASK, &first_mask, NULL);
    }
    is_holding = false;
}

static const char *create_under(const char *parent) {
    char absolute[PATH_MAX];
    if (!realpath(parent, absolute))
        return NULL;
    /* The directory is put on PATH, and nvcc hands its name to a shell. */
    return strpbrk(absolute, ":,;$`\"'\\ \t\n") ? NULL
                                                : mkdtemp(format("%s/ptxopt-XXXXXX", absolute));
}

const char *scratch_create(void) {
    hold_signals();
    atexit(clean_up);
    const char *preferred = getenv("TMPDIR");
    scratch = preferred ? create_under(preferred) : NULL;
    if (!scratch)
        scratch = create_under(P_tmpdir);
    return scratch;
}

const char *scratch_directory(void) {
    return scratch;
}

const char *scratch_file(const char *name) {
    return format("%s/%s", scratch, name);
}

void scratch_keep(void) {
    is_kept = true;
}

int exit_status(int code) {
    return W_EXITCODE(code, 0);
}

const char *describe_status(int status) {
    return WIFSIGNALED(status) ? strsignal(WTERMSIG(status))
                               : format("exit status %d", WEXITSTATUS(status));
}

void leave(int status) {
    clean_up();
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    /* A core file of this process would overwrite the child's, which is the one of use. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    exit(EXIT_SIGNALLED + WTERMSIG(status));
}

void become(Words command) {
    clean_up();
    execvp(command.items[0], (char *const *)command.items);
    int error = errno;
    fprintf(stderr, "%s: error: cannot run '%s': %s\n", program_invocation_short_name,
            command.items[0], strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

pid_t start_child(void) {
    hold_signals();
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        scratch = NULL;
        clean_up();
    }
    return child;
}

/* A compiler that is stopped leaves its steps running, and one of them may yet write the output.
 * They have become children of this process. */
static void stop_orphans(void) {
    const char *list = format("/proc/self/task/%d/children", getpid());
    for (bool any = true; any;) {
        any = false;
        Words orphans = split_at(read_text(list), " \n");
        for (size_t i = 0; i < orphans.count; i++) {
            pid_t orphan = (pid_t)strtol(orphans.items[i], NULL, DECIMAL);
            any |= orphan > 0 && kill(orphan, SIGKILL) == 0 && waitpid(orphan, NULL, 0) == orphan;
        }
    }
}

int wait_for_child(pid_t child) {
    int status = exit_status(EXIT_CANNOT_RUN);
    /* A signal to the whole group may have ended the child first, so one more look follows. */
    for (bool is_running = child > 0;;) {
        is_running = is_running && waitpid(child, &status, WNOHANG) == 0;
        int received = sigtimedwait(&held_signals, NULL, is_running ? NULL : &(struct timespec){0});
        if (received < 0 && !is_running)
            return status;
        if (received < 0 || received == SIGCHLD)
            continue;
        /* Not `received` itself: nvcc ignores SIGINT while one of its steps runs. */
        if (is_running && kill(child, SIGTERM) == 0)
            waitpid(child, NULL, 0);
        stop_orphans();
        outputs_remove_written();
        leave(W_EXITCODE(0, received));
    }
}

static void redirect(int descriptor, const char *path, int flags) {
    if (!path)
        return;
    int opened = open(path, flags, S_IRUSR | S_IWUSR);
    if (opened < 0 || dup2(opened, descriptor) < 0)
        _exit(EXIT_CANNOT_RUN);
    if (opened != descriptor)
        close(opened);
}

int run_command(Words command, ChildSetup setup) {
    pid_t child = start_child();
    if (child == 0) {
        redirect(STDIN_FILENO, setup.input, O_RDONLY);
        redirect(STDOUT_FILENO, setup.output, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
        redirect(STDERR_FILENO, setup.errors, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND);
        for (size_t i = 0; i < setup.variables.count; i++)
            putenv(format("%s", setup.variables.items[i]));
        become(command);
    }
    return wait_for_child(child);
}
