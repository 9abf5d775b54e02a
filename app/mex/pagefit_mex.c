/* The gateway from pagefit.m to libpagefit. It uses only the documented MEX API, with either form of complex
 * storage. pagefit.m checks and converts what the user gave:
 *
 *     valueKinds = pagefit_mex()
 *     [status, message, arrays, texts] = pagefit_mex(job, first, second, options, extras)
 *
 * `job` is 'lstsq', 'fit', 'response' or 'model'. `first` and `second` are full double arrays, `options` is a
 * cell of names and values as text, and `extras` is a struct of further arrays. The status is a
 * pagefit_status. `arrays` is a struct as in a MAT file of results, with the pages along one last axis. */
#include <mex.h>
#include <pagefit.h>

#include <string.h>

enum { MOST_AXES = 64 };

typedef struct {
    pagefit_array array;
    int64_t shape[MOST_AXES];
    int64_t strides[MOST_AXES];
} Borrowed;

/* MATLAB leaves a MEX function at once when it runs out of memory, so the next call frees what was left. */
static pagefit_result* result;

static void freeResult(void)
{
    pagefit_free(result);
    result = NULL;
}

static void require(int condition)
{
    if (!condition)
        mexErrMsgIdAndTxt("pagefit:refused", "pagefit_mex is not for direct use. Call pagefit.");
}

static const void* numbersOf(const mxArray* given)
{
#if MX_HAS_INTERLEAVED_COMPLEX
    return mxIsComplex(given) ? (const void*)mxGetComplexDoubles(given) : (const void*)mxGetDoubles(given);
#else
    const size_t count = mxGetNumberOfElements(given);
    const double* real = mxGetPr(given);
    if (!mxIsComplex(given))
        return real;
    const double* imaginary = mxGetPi(given);
    double* pairs = mxMalloc(2 * count * sizeof(double));
    for (size_t index = 0; index < count; ++index) {
        pairs[2 * index] = real[index];
        pairs[2 * index + 1] = imaginary[index];
    }
    return pairs;
#endif
}

/* The library's last axis counts fastest, and MATLAB's first. So all axes but the first `inner` are reversed,
 * and come before those where the array holds pages. */
static const pagefit_array* borrow(const mxArray* given, size_t inner, int pages, Borrowed* room)
{
    if (given == NULL)
        return NULL;
    const size_t axes = (size_t)mxGetNumberOfDimensions(given);
    require(mxIsDouble(given) && !mxIsSparse(given) && axes <= MOST_AXES);
    int64_t stride = mxIsComplex(given) ? 16 : 8;
    for (size_t axis = 0; axis < axes; ++axis) {
        const size_t place = !pages ? axis : axis < inner ? axes - inner + axis : axes - 1 - axis;
        room->shape[place] = (int64_t)mxGetDimensions(given)[axis];
        room->strides[place] = stride;
        stride *= room->shape[place];
    }
    /* MATLAB has no array of one axis, so a column stands for a vector. */
    const int isVector = pages && inner < 2 && axes == 2 && room->shape[0] == 1;
    const pagefit_array array = {.size = sizeof array,
                                 .data = numbersOf(given),
                                 .type = mxIsComplex(given) ? PAGEFIT_COMPLEX128 : PAGEFIT_FLOAT64,
                                 .axes = (int32_t)axes - isVector,
                                 .shape = room->shape + isVector,
                                 .strides = room->strides + isVector};
    room->array = array;
    return &room->array;
}

/* Whole numbers become doubles too, because arithmetic on MATLAB's integer classes rounds. */
static double asDouble(const pagefit_array* array, size_t index)
{
    switch (array->type) {
    case PAGEFIT_FLOAT32:
        return ((const float*)array->data)[index];
    case PAGEFIT_INT32:
        return ((const int32_t*)array->data)[index];
    case PAGEFIT_INT64:
        return (double)((const int64_t*)array->data)[index];
    case PAGEFIT_UINT8:
        return ((const uint8_t*)array->data)[index];
    default:
        return ((const double*)array->data)[index];
    }
}

/* A result's pages are column-major and follow one another, as MATLAB's do. */
static mxArray* copyOf(const pagefit_array* array, int pageAxes)
{
    mwSize sizes[3] = {1, 1, 1};
    const int inner = array->axes - pageAxes;
    const int last = inner == 2 ? 2 : 1;
    for (int axis = 0; axis < array->axes; ++axis)
        sizes[axis < pageAxes ? last : axis - pageAxes] *= (mwSize)array->shape[axis];
    const size_t count = (size_t)(sizes[0] * sizes[1] * sizes[2]);

    if (array->type == PAGEFIT_BOOL) {
        mxArray* flags = mxCreateLogicalArray(3, sizes);
        memcpy(mxGetLogicals(flags), array->data, count);
        return flags;
    }
    const int isComplex = array->type == PAGEFIT_COMPLEX128;
#if MX_HAS_INTERLEAVED_COMPLEX
    if (isComplex) {
        /* Octave 7 would make room for only half of the numbers. */
        mxArray* pairs = mxCreateDoubleMatrix(0, 0, mxCOMPLEX);
        const size_t bytes = count * sizeof(mxComplexDouble);
        mxFree(mxGetComplexDoubles(pairs));
        mxSetComplexDoubles(pairs, memcpy(mxMalloc(bytes), array->data, bytes));
        mxSetDimensions(pairs, sizes, 3);
        return pairs;
    }
#endif
    mxArray* copy = mxCreateNumericArray(3, sizes, mxDOUBLE_CLASS, isComplex ? mxCOMPLEX : mxREAL);
#if MX_HAS_INTERLEAVED_COMPLEX
    double* real = mxGetDoubles(copy);
    double* imaginary = NULL;
#else
    double* real = mxGetPr(copy);
    double* imaginary = isComplex ? mxGetPi(copy) : NULL;
#endif
    for (size_t index = 0; index < count; ++index) {
        real[index] = asDouble(array, isComplex ? 2 * index : index);
        if (imaginary != NULL)
            imaginary[index] = asDouble(array, 2 * index + 1);
    }
    return copy;
}

static void addField(mxArray* structure, const char* name, mxArray* value)
{
    mxSetFieldByNumber(structure, 0, mxAddField(structure, name), value);
}

static mxArray* arraysOfResult(int onlyStatusAndX)
{
    mxArray* arrays = mxCreateStructMatrix(1, 1, 0, NULL);
    const pagefit_array* status = pagefit_get(result, "status");
    const int pageAxes = status != NULL ? status->axes : 1;
    const char* names = onlyStatusAndX ? "X status" : pagefit_text(result, "names");
    while (*names != '\0') {
        char name[64] = {0};
        const size_t length = strcspn(names, " ");
        memcpy(name, names, length < sizeof name ? length : sizeof name - 1);
        addField(arrays, name, copyOf(pagefit_get(result, name), pageAxes));
        names += length + (names[length] == ' ');
    }
    return arrays;
}

static mxArray* textsOfResult(void)
{
    static const char* const names[] = {"settings", "summary"};
    mxArray* texts = mxCreateStructMatrix(1, 1, 0, NULL);
    for (size_t index = 0; index < sizeof names / sizeof *names; ++index)
        if (pagefit_text(result, names[index]) != NULL)
            addField(texts, names[index], mxCreateString(pagefit_text(result, names[index])));
    return texts;
}

static const char* textOf(const mxArray* given)
{
    require(given != NULL && mxIsChar(given));
    return mxIsEmpty(given) ? "" : mxArrayToString(given);
}

/* `extras` may hold the other arrays of a result, and its settings. */
static pagefit_status fitModel(const mxArray* x, const mxArray* axis, const mxArray* extras,
                               const char** options)
{
    Borrowed rooms[9];
    const mxArray* settings = mxGetField(extras, 0, "settings");
    const pagefit_lines lines = {
        .size = sizeof lines,
        .x = borrow(x, 2, 1, &rooms[0]),
        .axis = borrow(axis, 0, 1, &rooms[1]),
        .standard_error = borrow(mxGetField(extras, 0, "stderr"), 2, 1, &rooms[2]),
        .usable = borrow(mxGetField(extras, 0, "excited"), 0, 1, &rooms[3]),
        .settings = settings != NULL ? textOf(settings) : NULL,
        .radius = borrow(mxGetField(extras, 0, "radius"), 2, 1, &rooms[4]),
        .status = borrow(mxGetField(extras, 0, "status"), 0, 1, &rooms[5]),
        .sensitivity = borrow(mxGetField(extras, 0, "sensitivity"), 2, 1, &rooms[6]),
        .sensitivity_error = borrow(mxGetField(extras, 0, "sensitivity_stderr"), 2, 1, &rooms[7]),
        .sensitivity_radius = borrow(mxGetField(extras, 0, "sensitivity_radius"), 2, 1, &rooms[8])};
    const pagefit_call call = {.size = sizeof call, .options = options, .first_index = 1};
    return pagefit_model(&lines, &call, &result);
}

static pagefit_status fitPages(const char* job, const mxArray* a, const mxArray* b, const mxArray* extras,
                               const char** options)
{
    const int pages = strcmp(job, "response") != 0;
    Borrowed rooms[5];
    const pagefit_array* first = borrow(a, 2, pages, &rooms[0]);
    const pagefit_array* second = borrow(b, 2, pages, &rooms[1]);
    const pagefit_call call = {.size = sizeof call,
                               .options = options,
                               .weights = borrow(mxGetField(extras, 0, "weights"), 1, 1, &rooms[2]),
                               .axis = borrow(mxGetField(extras, 0, "axis"), 0, 1, &rooms[3]),
                               .reference = borrow(mxGetField(extras, 0, "reference"), 0, 0, &rooms[4]),
                               .first_index = 1};
    if (!pages)
        return pagefit_response(first, second, &call, &result, NULL);
    return strcmp(job, "lstsq") == 0 ? pagefit_lstsq(first, second, &call, &result)
                                     : pagefit_fit(first, second, &call, &result, NULL);
}

void mexFunction(int nlhs, mxArray* plhs[], int nrhs, const mxArray* prhs[])
{
    mexAtExit(freeResult);
    freeResult();
    if (nrhs == 0) {
        plhs[0] = mxCreateString(pagefit_value_kinds());
        return;
    }
    require(nrhs == 5 && nlhs == 4 && mxIsCell(prhs[3]) && mxIsStruct(prhs[4]) && !mxIsEmpty(prhs[4]));
    const char* job = textOf(prhs[0]);
    const size_t words = mxGetNumberOfElements(prhs[3]);
    const char** options = mxCalloc(words + 1, sizeof *options);
    for (size_t word = 0; word < words; ++word)
        options[word] = textOf(mxGetCell(prhs[3], (mwIndex)word));
    const pagefit_status status = strcmp(job, "model") == 0
                                      ? fitModel(prhs[1], prhs[2], prhs[4], options)
                                      : fitPages(job, prhs[1], prhs[2], prhs[4], options);
    plhs[0] = mxCreateDoubleScalar(status);
    plhs[1] = mxCreateString(pagefit_message());
    plhs[2] = result != NULL ? arraysOfResult(strcmp(job, "lstsq") == 0) : mxCreateDoubleMatrix(0, 0, mxREAL);
    plhs[3] = textsOfResult();
    freeResult();
}
