/* A host that plans its own transforms on another thread, with no lock, while pagefit works. */
#include <fftw3.h>
#include <pagefit.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SAMPLES = 4096, LINES = 257 };

static double u[SAMPLES];
static double y[SAMPLES];
static pthread_mutex_t working = PTHREAD_MUTEX_INITIALIZER;

static void* planUntilDone(void* unused)
{
    static double samples[1024];
    static fftw_complex lines[513];
    for (int round = 0; pthread_mutex_trylock(&working) != 0; ++round) {
        fftw_destroy_plan(fftw_plan_dft_r2c_1d(16 + round % 1000, samples, lines, FFTW_ESTIMATE));
        /* This would free the twiddles of a plan that pagefit holds in the same FFTW. */
        fftw_cleanup();
    }
    return unused;
}

static int respond(double* x)
{
    const int64_t shape[] = {SAMPLES};
    const pagefit_array inputs = {
        .size = sizeof inputs, .data = u, .type = PAGEFIT_FLOAT64, .axes = 1, .shape = shape};
    pagefit_array outputs = inputs;
    outputs.data = y;
    const char* const options[] = {"rate", "1",      "method", "segments", "segment",
                                   "512",  "solver", "cpu",    NULL};
    const pagefit_call call = {.size = sizeof call, .options = options};
    pagefit_result* result = NULL;
    if (pagefit_response(&inputs, &outputs, &call, &result, NULL) != PAGEFIT_OK)
        return 0;
    memcpy(x, pagefit_get(result, "X")->data, sizeof *x * 2 * LINES);
    pagefit_free(result);
    return 1;
}

int main(void)
{
    for (int sample = 1; sample < SAMPLES; ++sample) {
        u[sample] = rand() % 1000;
        y[sample] = u[sample] - u[sample - 1] / 2;
    }
    double alone[2 * LINES];
    double beside[2 * LINES];
    int same = respond(alone);
    pthread_t host;
    pthread_mutex_lock(&working);
    pthread_create(&host, NULL, planUntilDone, NULL);
    for (int round = 0; same && round < 300; ++round) {
        same = respond(beside);
        for (int part = 0; same && part < 2 * LINES; ++part)
            same = beside[part] == alone[part];
    }
    pthread_mutex_unlock(&working);
    pthread_join(host, NULL);
    puts(same ? "The same bits beside the host's FFTW." : "Other bits, or a failure.");
    return same ? EXIT_SUCCESS : EXIT_FAILURE;
}
