#include "app/c/result.h"
#include "compute/base/build_info.h"
#include "compute/base/parallel.h"
#include "compute/solve/kernel/work.h"
#include "io/analysis/settings.h"

#include <fmt/core.h>

#include <mutex>

struct pagefit_fitter { // NOLINT(readability-identifier-naming)
    pagefit_fitter(pagefit::Problem given, const pagefit::Call& call, pagefit::Workload workload)
        : problem(std::move(given)), runner(problem.input, workload, call.context),
          threads(call.context.threads)
    {
    }

    const pagefit::Problem problem;
    pagefit::Runner runner;
    const std::size_t threads;
    std::mutex inUse;
};

namespace pagefit {
namespace {

/// Of a fixed size, since it must also tell that there is no memory.
thread_local std::array<char, 4096> lastMessage;

pagefit_status tell(pagefit_status status, std::string_view message) noexcept
{
    lastMessage[message.copy(lastMessage.data(), lastMessage.size() - 1)] = '\0';
    return status;
}

/// The one place where exceptions end.
template <class Work>
pagefit_status guarded(Work work) noexcept
{
    try {
        return work();
    } catch (const UnknownOption& error) {
        return tell(PAGEFIT_UNKNOWN_OPTION, error.what());
    } catch (const InputError& error) {
        return tell(PAGEFIT_REFUSED, error.what());
    } catch (const Cancelled& error) {
        return tell(PAGEFIT_CANCELLED, error.what());
    } catch (const std::bad_alloc&) {
        return tell(PAGEFIT_NO_MEMORY, "There is not enough memory. Take fewer pages at a time.");
    } catch (const std::exception& error) {
        return tell(PAGEFIT_FAILED, error.what());
    } catch (...) {
        return tell(PAGEFIT_FAILED, "An unknown failure.");
    }
}

template <class Make>
pagefit_status deliver(const pagefit_call* given, pagefit_result** result, Make make) noexcept
{
    if (result == nullptr)
        return tell(PAGEFIT_REFUSED, "There is no place for the result.");
    *result = nullptr;
    return guarded([&] {
        const Call call(given);
        try {
            *result = std::make_unique<Result>(make(call)).release();
        } catch (const InputError& error) {
            throw InputError(call.dialect.message(error));
        }
        return (*result)->failedCheck ? tell(PAGEFIT_FAILED_CHECK, "A page failed its check.")
                                      : tell(PAGEFIT_OK, "");
    });
}

Result fitWith(pagefit_fitter& kept, const Analysis& analysis, const Call& call)
{
    const std::size_t rows = kept.problem.input->batch.shape.rows;
    if (const std::set<std::size_t>& excluded = analysis.options.excludedRows;
        !excluded.empty() && *excluded.rbegin() >= rows)
        throw InputError(fmt::format("Row {} cannot be excluded: the rows are numbered {} to {}.",
                                     *excluded.rbegin() + call.dialect.firstIndex, call.dialect.firstIndex,
                                     rows - 1 + call.dialect.firstIndex));
    const std::scoped_lock lock(kept.inUse);
    Result result;
    withThreads(kept.threads, [&] {
        result = fullResult(kept.runner.run(analysis, call.progress), kept.problem.delivery, call.dialect);
    });
    return result;
}

template <class MakeProblem>
pagefit_status fitAndKeep(const pagefit_call* given, pagefit_result** result, pagefit_fitter** kept,
                          MakeProblem makeProblem) noexcept
{
    std::unique_ptr<pagefit_fitter> fitter;
    const pagefit_status status = deliver(given, result, [&](const Call& call) {
        fitter = std::make_unique<pagefit_fitter>(makeProblem(call), call,
                                                  kept != nullptr ? Workload::Refits : Workload::OneFit);
        return fitWith(*fitter, fitter->problem.analysis, call);
    });
    if (kept != nullptr)
        *kept = result != nullptr && *result != nullptr ? fitter.release() : nullptr;
    return status;
}

Result fitPlainly(const GivenPages& given, const Call& call)
{
    const Shape shape = given.pages.shape;
    if (shape.pages == 0) {
        PlainFit none(nullptr, shape, 1);
        none.card = given.delivery.card;
        return plainResult(none, shape, given.delivery);
    }
    const bool plain = call.edits.empty() && !call.weights && !call.axis && !call.reference;
    if (plain && given.delivery.card)
        return plainResult(fitOnCard(given.pages, call.progress), shape, given.delivery);
    if (plain) {
        const Pages batch = borrowPages(given.pages);
        std::optional<PlainFit> fit;
        withThreads(call.context.threads, [&] {
            // A GPU is left to the fitter, which goes on with the CPU if it fails. For one small page,
            // choosing would take longer than the fit.
            if ((shape.pages == 1 && fitWork(shape) < 1e5) ||
                solverMeant("auto", batch, Workload::OneFit, false, call.context).solver->device ==
                    Device::Cpu)
                fit = fitPlainlyOnCpu(batch, call.progress);
        });
        if (fit)
            return plainResult(*fit, shape, given.delivery);
    }
    pagefit_fitter fitter(problemOfPages(given, call), call, Workload::OneFit);
    return fitWith(fitter, fitter.problem.analysis, call);
}

Result refit(pagefit_fitter* fitter, const Call& call)
{
    if (fitter == nullptr)
        throw InputError("No fitter is given.");
    const Analysis& first = fitter->problem.analysis;
    const Analysis analysis = call.applyTo(first);
    if (analysis.import != first.import || analysis.solver != first.solver || call.weights || call.axis ||
        call.reference || call.context.threads != 0 || call.context.card)
        throw InputError("A refit can change neither the pages nor the solver, its threads or its card.");
    return fitWith(*fitter, analysis, call);
}

} // namespace
} // namespace pagefit

pagefit_status pagefit_lstsq(const pagefit_array* a, const pagefit_array* b, const pagefit_call* call,
                             pagefit_result** result)
{
    using namespace pagefit;
    return deliver(call, result, [&](const Call& asked) {
        return fitPlainly({argumentOf(a, "A"), argumentOf(b, "B"), asked.stream}, asked);
    });
}

pagefit_status pagefit_fit(const pagefit_array* a, const pagefit_array* b, const pagefit_call* call,
                           pagefit_result** result, pagefit_fitter** kept)
{
    using namespace pagefit;
    return fitAndKeep(call, result, kept, [&](const Call& asked) {
        return problemOfPages({argumentOf(a, "A"), argumentOf(b, "B"), asked.stream}, asked);
    });
}

pagefit_status pagefit_response(const pagefit_array* inputs, const pagefit_array* outputs,
                                const pagefit_call* call, pagefit_result** result, pagefit_fitter** kept)
{
    using namespace pagefit;
    return fitAndKeep(call, result, kept, [&](const Call& asked) {
        return problemOfRecording(argumentOf(inputs, "inputs"), argumentOf(outputs, "outputs"), asked);
    });
}

pagefit_status pagefit_refit(pagefit_fitter* fitter, const pagefit_call* call, pagefit_result** result)
{
    return pagefit::deliver(call, result,
                            [&](const pagefit::Call& asked) { return pagefit::refit(fitter, asked); });
}

pagefit_status pagefit_model(const pagefit_lines* response, const pagefit_call* call, pagefit_result** result)
{
    return pagefit::deliver(
        call, result, [&](const pagefit::Call& asked) { return pagefit::modelResult(response, asked); });
}

pagefit_status pagefit_series(const pagefit_lines* const* members, const double* values, size_t count,
                              const pagefit_call* call, pagefit_result** result)
{
    return pagefit::deliver(call, result, [&](const pagefit::Call& asked) {
        return pagefit::seriesResult({members, members != nullptr ? count : 0}, values, asked);
    });
}

const pagefit_array* pagefit_get(const pagefit_result* result, const char* name)
{
    if (result != nullptr && name != nullptr)
        for (const auto& entry : result->entries)
            if (entry.view.name == name)
                return &entry.array;
    return nullptr;
}

const char* pagefit_text(const pagefit_result* result, const char* name)
{
    if (result == nullptr || name == nullptr)
        return nullptr;
    const auto text = result->texts.find(name);
    return text != result->texts.end() ? text->second.c_str() : nullptr;
}

pagefit_status pagefit_copy(const pagefit_result* result, const char* name, void* target)
{
    return pagefit::guarded([&] {
        const pagefit_array* array = pagefit_get(result, name);
        if (array == nullptr || array->on_gpu != 0 || target == nullptr)
            throw pagefit::InputError("A copy needs a target, and an array of the result in host memory.");
        pagefit::copyInOrderOfC(pagefit::viewOf(array, name), target);
        return PAGEFIT_OK;
    });
}

pagefit_status pagefit_copy_all(const pagefit_result* result, void* const* targets)
{
    return pagefit::guarded([&] {
        if (result == nullptr || targets == nullptr || result->entries.front().view.card)
            throw pagefit::InputError("A copy needs its targets, and a result in host memory.");
        pagefit::copyAllInOrderOfC(*result, targets);
        return PAGEFIT_OK;
    });
}

void* pagefit_dlpack(const pagefit_result* result, const pagefit_array* view)
{
    void* tensor = nullptr;
    pagefit::guarded([&] {
        if (result == nullptr)
            throw pagefit::InputError("No result is given.");
        tensor = pagefit::exportTensor(*result, pagefit::viewOf(view, "the view"));
        return PAGEFIT_OK;
    });
    return tensor;
}

void pagefit_free(pagefit_result* result)
{
    delete result;
}

void pagefit_free_fitter(pagefit_fitter* fitter)
{
    delete fitter;
}

const char* pagefit_message()
{
    return pagefit::lastMessage.data();
}

const char* pagefit_version()
{
    return pagefit::version;
}

const char* pagefit_value_kinds()
{
    static const std::string kinds = pagefit::valueKindsText();
    return kinds.c_str();
}
