#include "app/c/result.h"
#include "compute/base/parallel.h"
#include "io/results/contents/contents.h"

namespace pagefit {
namespace {

/// With each page column-major in C's order, as a response holds them.
View withPagesTransposed(View view)
{
    std::swap(view.shape.end()[-1], view.shape.end()[-2]);
    std::swap(view.strides.end()[-1], view.strides.end()[-2]);
    return view;
}

/// A result has bytes, and a caller may give numbers of any kind.
template <class Flag>
std::vector<Flag> flagsOf(const pagefit_array* given, const char* name, const pagefit_lines& lines,
                          void* stream)
{
    if (given == nullptr)
        return {};
    std::vector<Flag> flags(static_cast<std::size_t>(lines.x->shape[0]));
    if (lines.result == nullptr)
        std::ranges::transform(argumentOf(given, name).broadcastTo({lines.x->shape[0]}).realValues(stream),
                               flags.begin(), [](double flag) { return static_cast<Flag>(flag != 0); });
    else if (given->on_gpu != 0)
        copyFromCard(given->data, std::as_writable_bytes(std::span(flags)));
    else
        std::memcpy(flags.data(), given->data, flags.size());
    return flags;
}

Response responseOfLines(pagefit_lines lines, void* stream)
{
    if (const Result* result = lines.result) {
        if (lines.x || lines.axis || lines.standard_error || lines.usable || lines.settings || lines.radius ||
            lines.status)
            throw InputError("Give a response as a result or as arrays, but not as both.");
        const auto get = [&](const char* name) { return pagefit_get(result, name); };
        lines = {sizeof lines,
                 result,
                 get("X"),
                 get("axis"),
                 get("stderr"),
                 get("excited"),
                 pagefit_text(result, "settings"),
                 get("radius"),
                 get("status")};
    }
    const View x = argumentOf(lines.x, "X");
    if (x.shape.size() != 3)
        throw InputError("X is " + sizesText(x.shape) + ". It must be (lines, inputs, outputs).");
    const auto errors = [&](const pagefit_array* given, const char* name) {
        return given == nullptr
                   ? Buffer<double>()
                   : withPagesTransposed(argumentOf(given, name).broadcastTo(x.shape)).realValues(stream);
    };
    Response response =
        makeResponse(axisValues(argumentOf(lines.axis, "axis"), {x.shape[0]}, stream),
                     static_cast<std::size_t>(x.shape[1]), static_cast<std::size_t>(x.shape[2]),
                     withPagesTransposed(x).complexValues(stream));
    response.setBands(errors(lines.standard_error, "stderr"), errors(lines.radius, "radius"));
    response.keepSound(flagsOf<std::uint8_t>(lines.usable, "usable", lines, stream),
                       flagsOf<PageStatus>(lines.status, "status", lines, stream));
    return lines.settings == nullptr ? response : restoredResponse(std::move(response), lines.settings, true);
}

} // namespace

Result modelResult(const pagefit_lines* given, const Call& call)
{
    if (given == nullptr)
        throw InputError("No response is given.");
    if (call.weights || call.axis || call.reference)
        throw InputError("A model takes no weights, axis or reference among its options.");
    const Analysis analysis = call.forModel();
    const auto input = std::make_shared<const Input>(inputOf(responseOfLines(
        readStruct(*given, offsetof(pagefit_lines, settings) + sizeof given->settings, "the lines"),
        call.stream)));
    const auto outcome = std::make_shared<Outcome>();
    withThreads(call.context.threads, [&] { *outcome = withModel(run(analysis, input), call.progress); });

    Dataset dataset = modelDataset(*outcome, Layout::PagesFirst);
    // A file leaves out what is empty, but a script should not have to ask.
    if (outcome->model->modes.empty()) {
        for (const char* name : {"frequency", "frequency_stderr", "damping", "damping_stderr"})
            dataset.arrays.push_back({name, std::span<const double>()});
        dataset.arrays.push_back({"pole", std::span<const Complex>()});
    }
    Result result;
    result.owners = dataset.owners;
    result.owners.push_back(outcome);
    for (const DatasetArray& array : dataset.arrays)
        result.add(array, array.name == "delay" ? Sizes() : Sizes{static_cast<std::int64_t>(array.pages())},
                   {});
    result.describe(*outcome, dataset, call.dialect);
    return result;
}

} // namespace pagefit
