/* Optimizes one file on many threads at once, with shared options and with their own, in the
 * locale of the environment. Prints the result if all agree. Meant to be run under TSan. */
#include <ptxopt.h>

#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 8, ROUNDS = 4, MAX_INPUT = 1 << 20 };

static char input[MAX_INPUT];
static size_t input_size;
static ptxopt_options *shared_options;
static _Thread_local size_t message_count;

static void count_message(const ptxopt_message *message, void *context) {
    (void)message, (void)context;
    message_count++;
}

static ptxopt_options *make_options(void) {
    ptxopt_options *options = ptxopt_options_create();
    if (!options || ptxopt_options_set(options, "--restrict=*") != PTXOPT_OK ||
        ptxopt_options_set(options, "--reprint") != PTXOPT_OK ||
        ptxopt_options_set(options, "--remarks") != PTXOPT_OK)
        abort();
    ptxopt_options_set_listener(options, count_message, NULL);
    return options;
}

/* Returns the output, or NULL if any round went wrong. */
static void *work(void *unused) {
    (void)unused;
    ptxopt_options *own_options = make_options();
    char *output = NULL;
    int faults = 0;
    for (int round = 0; round < ROUNDS; round++) {
        const ptxopt_options *options = round % 2 ? own_options : shared_options;
        ptxopt_free(output);
        faults += ptxopt_optimize(options, "not PTX", 7, &output, NULL) != PTXOPT_BAD_INPUT;
        message_count = 0;
        faults += ptxopt_optimize(options, input, input_size, &output, NULL) != PTXOPT_OK;
        faults += message_count == 0;
    }
    ptxopt_options_destroy(own_options);
    return faults ? NULL : output;
}

int main(void) {
    if (!setlocale(LC_ALL, ""))
        return EXIT_FAILURE;
    input_size = fread(input, 1, sizeof input, stdin);
    shared_options = make_options();
    pthread_t threads[THREADS];
    void *outputs[THREADS];
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, NULL) != 0)
            return EXIT_FAILURE;
    for (int i = 0; i < THREADS; i++)
        if (pthread_join(threads[i], &outputs[i]) != 0 || !outputs[i] ||
            strcmp(outputs[i], outputs[0]) != 0)
            return EXIT_FAILURE;
    fputs(outputs[0], stdout);
    return EXIT_SUCCESS;
}
