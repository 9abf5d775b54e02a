#include "app/c/result.h"
#include "compute/base/parallel.h"
#include "io/results/contents/series_contents.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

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
            lines.status || lines.sensitivity)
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
                 get("status"),
                 get("sensitivity"),
                 get("sensitivity_stderr"),
                 get("sensitivity_radius")};
    }
    const View x = argumentOf(lines.x, "X");
    if (x.shape.size() != 3)
        throw InputError("X is " + sizesText(x.shape) + ". It must be (lines, inputs, outputs).");
    const auto errors = [&](const pagefit_array* given, const char* name, const View& like) {
        return given == nullptr
                   ? Buffer<double>()
                   : withPagesTransposed(argumentOf(given, name).broadcastTo(like.shape)).realValues(stream);
    };
    Response response =
        makeResponse(axisValues(argumentOf(lines.axis, "axis"), {x.shape[0]}, stream),
                     static_cast<std::size_t>(x.shape[1]), static_cast<std::size_t>(x.shape[2]),
                     withPagesTransposed(x).complexValues(stream));
    response.setBands(errors(lines.standard_error, "stderr", x), errors(lines.radius, "radius", x));
    response.keepSound(flagsOf<std::uint8_t>(lines.usable, "usable", lines, stream),
                       flagsOf<PageStatus>(lines.status, "status", lines, stream));
    if (lines.settings != nullptr)
        response = restoredResponse(std::move(response), lines.settings, true);
    if (lines.sensitivity != nullptr) {
        const View loop = argumentOf(lines.sensitivity, "sensitivity");
        if (loop.shape.size() != 3 || loop.shape[0] != x.shape[0] ||
            loop.shape[2] != x.shape[response.injection == Injection::Input ? 1 : 2])
            throw InputError("The sensitivity is " + sizesText(loop.shape) +
                             ". It must be (lines, references, channels).");
        response.setSensitivity(withPagesTransposed(loop).complexValues(stream),
                                errors(lines.sensitivity_error, "sensitivity_stderr", loop),
                                errors(lines.sensitivity_radius, "sensitivity_radius", loop));
    }
    return response;
}

Response givenResponse(const pagefit_lines* given, const Call& call)
{
    if (given == nullptr)
        throw InputError("No response is given.");
    return responseOfLines(
        readStruct(*given, offsetof(pagefit_lines, settings) + sizeof given->settings, "the lines"),
        call.stream);
}

} // namespace

Result modelResult(const pagefit_lines* given, const Call& call)
{
    const Analysis analysis = call.forModel();
    const auto input = std::make_shared<const Input>(inputOf(givenResponse(given, call)));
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
        result.add({&array, 1},
                   {array.name == "delay" ? Sizes() : Sizes{static_cast<std::int64_t>(array.pages())}});
    result.describe(*outcome, dataset, call.dialect);
    return result;
}

Result seriesResult(std::span<const pagefit_lines* const> given, const double* values, const Call& call)
{
    Analysis analysis = call.forModel();
    if (values != nullptr && analysis.by.empty())
        analysis.by = "value";
    if (values != nullptr ? analysis.by != "speed" && isBuiltInOrder(analysis.by)
                          : !isBuiltInOrder(analysis.by))
        throw InputError(fmt::format("An order by '{}' takes {}.", analysis.by,
                                     values != nullptr ? "no values" : "a value for each member"));
    std::vector<Member> members;
    std::vector<Response> responses;
    for (const pagefit_lines* lines : given) {
        const std::size_t place = members.size();
        members.push_back({fmt::format("member {}", place + call.dialect.firstIndex), place});
        responses.push_back(givenResponse(lines, call));
        if (values != nullptr && !std::isfinite(values[place]))
            throw InputError(fmt::format("The value of {} is not finite.", members.back().name));
        if (values != nullptr)
            (analysis.by == "speed" ? responses.back().conditions.speed : members.back().value) =
                values[place];
    }
    withThreads(call.context.threads, [&] {
        forEachMember(members, members.size(), call.progress, [&](Member& member, const Progress& progress) {
            finishMember(member,
                         run(analysis, std::make_shared<const Input>(inputOf(responses[member.place]))),
                         progress);
        });
    });
    const Series series = collectSeries(analysis, std::move(members));
    const Dataset dataset = seriesDataset(series, call.dialect.firstIndex);
    Result result;
    result.owners = dataset.owners;
    for (const DatasetArray& array : dataset.arrays)
        result.add({&array, 1},
                   {{static_cast<std::int64_t>(array.pageShape.empty() ? array.pages() : given.size())}});
    result.texts["settings"] = dataset.texts.front().text;
    result.texts["summary"] = jsonText(seriesJson(series, call.dialect));
    result.texts["verdict"] = seriesText(series);
    result.texts["doubts"];
    result.failedCheck = series.failed();
    return result;
}

} // namespace pagefit
