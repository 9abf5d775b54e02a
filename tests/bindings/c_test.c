/* The C interface, from C. The numbers themselves are tested through Python and Octave. */
#include <pagefit.h>

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition)                                                                                     \
    do {                                                                                                     \
        if (!(condition)) {                                                                                  \
            fprintf(stderr, "line %d: %s (%s)\n", __LINE__, #condition, pagefit_message());                  \
            exit(1);                                                                                         \
        }                                                                                                    \
    } while (0)

enum { PAGES = 500, ROWS = 12, BAD_ROW = 3 };

/* Each page is a line whose slope is the page's index, with one bad row. */
static double design[ROWS][2];
static double series[PAGES][ROWS];
static const int64_t designShape[] = {ROWS, 2};
static const int64_t seriesShape[] = {PAGES, ROWS, 1};
static const pagefit_array a = {sizeof a, design, PAGEFIT_FLOAT64, 2, designShape, NULL, 0, 0};
static const pagefit_array b = {sizeof b, series, PAGEFIT_FLOAT64, 3, seriesShape, NULL, 0, 0};

static double slopeOn(const pagefit_result* result, int page)
{
    const pagefit_array* x = pagefit_get(result, "X");
    CHECK(x->type == PAGEFIT_FLOAT64 && x->axes == 3 && x->shape[0] == PAGES && x->shape[1] == 2);
    return *(const double*)((const char*)x->data + page * x->strides[0] + x->strides[1]);
}

static void expectRefusal(const pagefit_array* first, const pagefit_call* call, pagefit_status status,
                          const char* words)
{
    pagefit_result* result = (pagefit_result*)&result;
    pagefit_fitter* fitter = (pagefit_fitter*)&fitter;
    CHECK(pagefit_fit(first, &b, call, &result, &fitter) == status && result == NULL && fitter == NULL);
    CHECK(strstr(pagefit_message(), words) != NULL);
}

static void refusesBadArguments(void)
{
    expectRefusal(NULL, NULL, PAGEFIT_REFUSED, "No array");
    pagefit_array bad = a;
    bad.size = 0;
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "size");
    bad = a, bad.type = 0;
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "type");
    bad = a, bad.type = PAGEFIT_INT64;
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "floating-point");
    bad = a, bad.data = NULL;
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "no data");
    bad = a, bad.shape = (const int64_t[]){ROWS, -2};
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "(12, -2)");
    bad = a, bad.shape = (const int64_t[]){INT64_MAX, INT64_MAX};
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "No array can");
    bad = a, bad.shape = (const int64_t[]){ROWS - 1, 2};
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "same rows");
    bad = a, bad.on_gpu = 1;
    expectRefusal(&bad, NULL, PAGEFIT_REFUSED, "GPU");

    pagefit_call call = {.size = sizeof call, .options = (const char*[]){"colour", "red", NULL}};
    expectRefusal(&a, &call, PAGEFIT_UNKNOWN_OPTION, "colour");
    call.options = (const char*[]){"outliers", NULL};
    expectRefusal(&a, &call, PAGEFIT_REFUSED, "no value");
    call.options = (const char*[]){"exclude-rows", "12", NULL};
    expectRefusal(&a, &call, PAGEFIT_REFUSED, "numbered 0 to 11");
    CHECK(pagefit_lstsq(&a, &b, NULL, NULL) == PAGEFIT_REFUSED);
    CHECK(pagefit_get(NULL, "X") == NULL && pagefit_text(NULL, "doubts") == NULL);
}

static void takesStructsOfALaterHeader(void)
{
    struct {
        pagefit_call known;
        size_t later;
    } call = {.known.size = sizeof call};
    pagefit_result* result;
    CHECK(pagefit_lstsq(&a, &b, &call.known, &result) == PAGEFIT_OK);
    CHECK(pagefit_get(result, "nothing") == NULL && strcmp(pagefit_text(result, "doubts"), "") == 0);
    pagefit_free(result);
    call.later = 1;
    expectRefusal(&a, &call.known, PAGEFIT_REFUSED, "does not know");
}

static void* refitWithoutBadRow(void* fitter)
{
    const pagefit_call call = {.size = sizeof call, .options = (const char*[]){"exclude-rows", "3", NULL}};
    for (int round = 0; round < 10; ++round) {
        pagefit_result* results[2];
        CHECK(pagefit_refit(fitter, &call, &results[0]) == PAGEFIT_OK);
        CHECK(pagefit_lstsq(&a, &b, &call, &results[1]) == PAGEFIT_OK);
        CHECK(fabs(slopeOn(results[0], 7) - 7) < 1e-13 && slopeOn(results[0], 7) == slopeOn(results[1], 7));
        pagefit_free(results[0]);
        pagefit_free(results[1]);
    }
    return NULL;
}

static void refitsOnSeveralThreadsAfterCancel(void)
{
    pagefit_result* first;
    pagefit_result* none;
    pagefit_fitter* fitter;
    CHECK(pagefit_fit(&a, &b, NULL, &first, &fitter) == PAGEFIT_OK);

    const int stop = 1;
    pagefit_call call = {.size = sizeof call, .cancel = &stop};
    CHECK(pagefit_refit(fitter, &call, &none) == PAGEFIT_CANCELLED && none == NULL);
    CHECK(pagefit_lstsq(&a, &b, &call, &none) == PAGEFIT_CANCELLED && none == NULL);
    call.options = (const char*[]){"gain-b", "2", NULL};
    CHECK(pagefit_refit(fitter, &call, &none) == PAGEFIT_REFUSED);

    pthread_t threads[4];
    for (int index = 0; index < 4; ++index)
        CHECK(pthread_create(&threads[index], NULL, refitWithoutBadRow, fitter) == 0);
    for (int index = 0; index < 4; ++index)
        CHECK(pthread_join(threads[index], NULL) == 0);
    CHECK(strstr(pagefit_message(), "refit") != NULL);

    pagefit_free_fitter(fitter);
    CHECK(fabs(slopeOn(first, 7) - 7) > 0.1);
    CHECK(((const double*)pagefit_get(first, "axis")->data)[PAGES - 1] == PAGES - 1);

    static double x[PAGES][2];
    static int64_t numbers[PAGES];
    void* const targets[16] = {x, NULL, NULL, numbers};
    CHECK(strstr(pagefit_text(first, "names"), "X stderr radius page ") != NULL);
    CHECK(pagefit_copy_all(first, targets) == PAGEFIT_OK && pagefit_copy_all(first, NULL) == PAGEFIT_REFUSED);
    CHECK(x[7][1] == slopeOn(first, 7) && numbers[7] == 7);
    pagefit_free(first);
}

static void modelsAResponse(void)
{
    enum { SAMPLES = 8192 };
    static double u[SAMPLES];
    static double y[SAMPLES];
    /* A resonance at a hundredth of the sample rate. */
    const double radius = 0.995;
    const double angle = 0.02 * acos(-1);
    for (int time = 2; time < SAMPLES; ++time) {
        u[time] = (double)rand() / RAND_MAX - 0.5;
        y[time] = 2 * radius * cos(angle) * y[time - 1] - radius * radius * y[time - 2] + u[time - 1];
    }
    const pagefit_array input = {sizeof input, u, PAGEFIT_FLOAT64, 1, (const int64_t[]){SAMPLES}, NULL, 0, 0};
    pagefit_array output = input;
    output.data = y;
    pagefit_call call = {.size = sizeof call, .options = (const char*[]){"rate", "1000", NULL}};
    pagefit_result* response;
    CHECK(pagefit_response(&input, &output, &call, &response, NULL) == PAGEFIT_OK);

    const pagefit_lines lines = {.size = sizeof lines, .result = response};
    call.options = (const char*[]){"max-order", "2", "model-band", "2:30", "output-points", "12-X", NULL};
    pagefit_result* model;
    CHECK(pagefit_model(&lines, &call, &model) == PAGEFIT_OK);
    const pagefit_array* frequency = pagefit_get(model, "frequency");
    CHECK(frequency->shape[0] == 1 && fabs(*(const double*)frequency->data - 10.03) < 0.1);
    CHECK(*(const int32_t*)pagefit_get(model, "node")->data == 12);
    pagefit_free(model);

    const pagefit_lines* members[] = {&lines, &lines};
    const double months[] = {4, 3};
    pagefit_result* tracks;
    CHECK(pagefit_series(members, months, 2, &call, &tracks) == PAGEFIT_OK);
    pagefit_free(response);
    CHECK(*(const double*)pagefit_get(tracks, "value")->data == 3);
    CHECK(fabs(*(const double*)pagefit_get(tracks, "frequency")->data - 10.03) < 0.1);
    pagefit_free(tracks);
}

int main(void)
{
    for (int row = 0; row < ROWS; ++row) {
        design[row][0] = 1;
        design[row][1] = row;
        for (int page = 0; page < PAGES; ++page)
            series[page][row] = 1 + page * row + (row == BAD_ROW ? 50 : 0);
    }
    refusesBadArguments();
    takesStructsOfALaterHeader();
    refitsOnSeveralThreadsAfterCancel();
    modelsAResponse();
    return 0;
}
