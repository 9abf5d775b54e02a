/* Fits a straight line to each of two series. Build it with the CMakeLists.txt beside it, or with
 *     cc lines.c $(pkg-config --cflags --libs pagefit) */
#include <pagefit.h>

#include <stdio.h>

int main(void)
{
    const double design[4][2] = {{1, 0}, {1, 1}, {1, 2}, {1, 3}};
    const double series[2][4] = {{1.1, 2.9, 4.9, 7.1}, {4, 3, 2, 1}};
    const pagefit_array a = {sizeof a, design, PAGEFIT_FLOAT64, 2, (const int64_t[]){4, 2}, NULL, 0, 0};
    const pagefit_array b = {sizeof b, series, PAGEFIT_FLOAT64, 3, (const int64_t[]){2, 4, 1}, NULL, 0, 0};

    pagefit_result* fit;
    if (pagefit_fit(&a, &b, NULL, &fit, NULL) != PAGEFIT_OK) {
        fprintf(stderr, "%s\n", pagefit_message());
        pagefit_free(fit);
        return 1;
    }
    /* In a result, each page is column-major, and the pages follow one another. */
    const double* x = pagefit_get(fit, "X")->data;
    for (int page = 0; page < 2; ++page)
        printf("offset %.3f, slope %.3f\n", x[2 * page], x[2 * page + 1]);
    printf("%s", pagefit_text(fit, "verdict"));
    pagefit_free(fit);
    return 0;
}
