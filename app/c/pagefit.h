/* pagefit's C interface: checked least-squares fits of many small pages A X = B.
 *
 * A is (..., m, n), B is (..., m, k) and X is (..., n, k). The leading axes count the pages, and broadcast
 * as in NumPy. Rows and pages count from 0, except in sentences for people.
 *
 * Any thread may call any function at any time. No exception leaves the library, and it never ends the
 * process. A struct starts with its own size, so that it can grow: set that, and leave what you do not use
 * at zero. */
#ifndef PAGEFIT_H
#define PAGEFIT_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(readability-identifier-naming,modernize-use-using) */

typedef enum pagefit_status {
    PAGEFIT_OK = 0,             /* pages may still be rank-deficient or not finite: see the text "doubts" */
    PAGEFIT_FAILED = 1,         /* for a reason outside the input, such as the GPU */
    PAGEFIT_REFUSED = 2,        /* the arguments or the data */
    PAGEFIT_FAILED_CHECK = 3,   /* there is a result, but a page of it must not be trusted */
    PAGEFIT_UNKNOWN_OPTION = 4, /* or one that only the programs serve */
    PAGEFIT_CANCELLED = 5,
    PAGEFIT_NO_MEMORY = 6
} pagefit_status;

/* In this machine's byte order. Arguments have one of the first four types. */
typedef enum pagefit_type {
    PAGEFIT_FLOAT64 = 1,
    PAGEFIT_COMPLEX128 = 2,
    PAGEFIT_FLOAT32 = 3,
    PAGEFIT_COMPLEX64 = 4,
    PAGEFIT_INT32 = 5,
    PAGEFIT_INT64 = 6,
    PAGEFIT_UINT8 = 7,
    PAGEFIT_BOOL = 8 /* a byte */
} pagefit_type;

/* Borrowed numbers. They are only read, and must not change during a call. */
typedef struct pagefit_array {
    size_t size;      /* sizeof(pagefit_array) */
    const void* data; /* the element whose indices are all 0 */
    int32_t type;     /* a pagefit_type */
    int32_t axes;
    const int64_t* shape;
    const int64_t* strides; /* in bytes, of any sign; NULL in an argument for C's order */
    int32_t on_gpu;         /* 1 in a CUDA card's memory, under its primary context */
    int32_t card;           /* that card's number */
} pagefit_array;

/* All that is optional in a call. NULL stands for one that is all zero. */
typedef struct pagefit_call {
    size_t size; /* sizeof(pagefit_call) */
    /* A name, a value, a name, a value, ..., NULL: those of pagefit-cli without their dashes, such as
     * "outliers", "reject". The value of a switch is "". */
    const char* const* options;
    const pagefit_array* weights;   /* on the squared residuals: (m) or (..., m) */
    const pagefit_array* axis;      /* the frequency of each page */
    const pagefit_array* reference; /* of a recording: the test signal injected into a closed loop */
    void* stream;                   /* the CUstream whose work so far makes the arrays on a card */
    const volatile int* cancel;     /* another thread or a signal handler sets this to stop the call */
    size_t first_index;             /* 1 to count rows and pages from 1, in options and results */
    size_t keywords; /* 1 to spell options in texts as Python does, and remedies as JSON objects */
} pagefit_call;

typedef struct pagefit_result pagefit_result;
typedef struct pagefit_fitter pagefit_fitter;

/* A finished response: a result that has frequencies, or else the other fields. */
typedef struct pagefit_lines {
    size_t size; /* sizeof(pagefit_lines) */
    const pagefit_result* result;
    const pagefit_array* x;              /* (lines, inputs, outputs) */
    const pagefit_array* axis;           /* (lines), in hertz unless the settings give a unit */
    const pagefit_array* standard_error; /* like x, or NULL */
    const pagefit_array* usable;         /* (lines), where 0 leaves a line out; or NULL */
    const char*
        settings; /* of the result that x is from, which tell its units, method and findings; or NULL */
    const pagefit_array* radius; /* like x, or NULL */
    const pagefit_array* status; /* (lines), where all but 0 leaves a line out; or NULL */
    /* Of a closed loop: (lines, references, channels), with its errors and radii; or NULL. */
    const pagefit_array* sensitivity;
    const pagefit_array* sensitivity_error;
    const pagefit_array* sensitivity_radius;
} pagefit_lines;

/* These set *result, to NULL unless the status is PAGEFIT_OK or PAGEFIT_FAILED_CHECK. Its arrays lie where
 * the data do, and are final on return. X is real where A and B are.
 *
 * Where `kept` is not NULL, it gets a fitter for pagefit_refit(), or NULL if there is no result. A fitter
 * goes on borrowing A, B and the stream. */

/* The quickest way to a checked X. The result may have no more than X, status, "names" and "doubts". */
pagefit_status pagefit_lstsq(const pagefit_array* a, const pagefit_array* b, const pagefit_call* call,
                             pagefit_result** result);

/* All that "pagefit-cli solve" does with pages. */
pagefit_status pagefit_fit(const pagefit_array* a, const pagefit_array* b, const pagefit_call* call,
                           pagefit_result** result, pagefit_fitter** kept);

/* The frequency response of a recording. The arrays are (samples), (samples, channels) or (samples,
 * channels, runs...). The option "rate" is needed, and "method" is "auto" by default. */
pagefit_status pagefit_response(const pagefit_array* inputs, const pagefit_array* outputs,
                                const pagefit_call* call, pagefit_result** result, pagefit_fitter** kept);

/* Fits the same pages again, which stay on a GPU. The options replace those of the first fit, where they are
 * given; the solver and whatever made the pages cannot change. */
pagefit_status pagefit_refit(pagefit_fitter* fitter, const pagefit_call* call, pagefit_result** result);

/* The modes and the state space of "pagefit-cli model", always in host memory. The matrices ss_A to ss_D are
 * in C's order. */
pagefit_status pagefit_model(const pagefit_lines* response, const pagefit_call* call,
                             pagefit_result** result);

/* What "pagefit-cli series" makes of `count` responses, in host memory. `values` order them, and the option
 * "by" then names those. With NULL, the speeds in their settings order them if those differ. A member that
 * fails has an "error" in the summary, and makes the status PAGEFIT_FAILED_CHECK. */
pagefit_status pagefit_series(const pagefit_lines* const* members, const double* values, size_t count,
                              const pagefit_call* call, pagefit_result** result);

/* An array by its name in a result file, or NULL. It lives as long as the result. Its pages follow one
 * another in C's order, each matrix is column-major, and its strides say so. */
const pagefit_array* pagefit_get(const pagefit_result* result, const char* name);

/* Copies such an array, if it lies in host memory, to `target` with all its axes in C's order. */
pagefit_status pagefit_copy(const pagefit_result* result, const char* name, void* target);

/* The same at once, which is quicker, with a target or NULL for each array in the order of "names". */
pagefit_status pagefit_copy_all(const pagefit_result* result, void* const* targets);

/* A text in UTF-8, or NULL. It lives as long as the result.
 *   "doubts"    a line "code: sentence" for each of failed, rank-deficient and non-finite that applies
 *   "names"     of the arrays, parted by spaces
 *   "verdict"   a few lines for people
 *   "summary"   the JSON of "pagefit-cli solve --json"
 *   "settings"  the JSON that a result file holds */
const char* pagefit_text(const pagefit_result* result, const char* name);

/* An array of the result, or any view of one, as a DLManagedTensor of DLPack, which keeps the numbers alive
 * until its deleter is called. NULL on failure. */
void* pagefit_dlpack(const pagefit_result* result, const pagefit_array* view);

/* Both take NULL. Nothing else may be using what they free. */
void pagefit_free(pagefit_result* result);
void pagefit_free_fitter(pagefit_fitter* fitter);

/* Why this thread's last call did not give PAGEFIT_OK. It lives until the thread's next call. */
const char* pagefit_message(void);

const char* pagefit_version(void);

/* For bindings: a line "NAME KIND" for each option that takes no plain text or list. The kinds are switch,
 * indices ("1,5-7"), ranges ("20:800,900:950") and poles ("120:0.02,300"). */
const char* pagefit_value_kinds(void);

/* NOLINTEND(readability-identifier-naming,modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
