#include "app/c/model.h"

#include "compute/base/parallel.h"
#include "io/analysis/stored_method.h"
#include "io/results/model_results.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <numeric>

namespace pagefit {
namespace {

/// With each page column-major in C's order, as a response holds them.
View withPagesTransposed(View view)
{
    std::swap(view.shape.end()[-1], view.shape.end()[-2]);
    std::swap(view.strides.end()[-1], view.strides.end()[-2]);
    return view;
}

std::vector<std::uint8_t> bytesOfResult(const Result& result, const char* name)
{
    const View view = viewOf(pagefit_get(&result, name), name);
    std::vector<std::uint8_t> bytes(elementsIn(view.shape));
    if (view.card)
        copyFromCard(view.data, std::as_writable_bytes(std::span(bytes)));
    else
        std::memcpy(bytes.data(), view.data, bytes.size());
    return bytes;
}

void applySettingsText(const char* text, Response& response)
{
    try {
        const Json settings = Json::parse(text);
        if (settings.at("channels").at("axis").at("name") == describeBatch({}).axisChannel.name)
            throw InputError(
                "These pages have no frequencies, so they are no response. Fit them with an axis.");
        applyStoredMethod(settings, response);
        response.fromRecording = settings.value("recording", Json()).is_object();
    } catch (const Json::exception&) {
        throw InputError("The settings of the response are not those of a result.");
    }
}

Response responseOfLines(pagefit_lines lines, void* stream)
{
    if (const Result* result = lines.result) {
        if (lines.x || lines.axis || lines.standard_error || lines.usable || lines.settings)
            throw InputError("Give a response as a result or as arrays, but not as both.");
        lines.x = pagefit_get(result, "X");
        lines.axis = pagefit_get(result, "axis");
        lines.standard_error = pagefit_get(result, "stderr");
        lines.settings = pagefit_text(result, "settings");
    }
    const View x = argumentOf(lines.x, "X");
    if (x.shape.size() != 3)
        throw InputError("X is " + sizesText(x.shape) + ". It must be (lines, inputs, outputs).");
    const Buffer<Complex> values = withPagesTransposed(x).complexValues(stream);
    Buffer<double> errors;
    if (lines.standard_error != nullptr)
        errors = withPagesTransposed(argumentOf(lines.standard_error, "stderr").broadcastTo(x.shape))
                     .realValues(stream);
    Response response =
        makeResponse(axisValues(argumentOf(lines.axis, "axis"), {x.shape[0]}, stream),
                     static_cast<std::size_t>(x.shape[1]), static_cast<std::size_t>(x.shape[2]),
                     {values.begin(), values.end()}, {errors.begin(), errors.end()});
    if (lines.settings != nullptr)
        applySettingsText(lines.settings, response);
    if (lines.usable != nullptr)
        std::ranges::transform(
            argumentOf(lines.usable, "usable").broadcastTo({x.shape[0]}).realValues(stream),
            response.usable.begin(), [](double flag) { return flag != 0; });
    if (lines.result != nullptr)
        std::ranges::transform(
            bytesOfResult(*lines.result, "excited"), bytesOfResult(*lines.result, "status"),
            response.usable.begin(),
            [](std::uint8_t excited, std::uint8_t status) { return excited && status == 0; });
    return response;
}

void leaveOutLines(const FitOptions& options, Response& response)
{
    for (std::size_t line = 0; line < response.hertz.size(); ++line) {
        const auto holdsLine = [&](Band band) {
            return band.low <= response.hertz[line] && response.hertz[line] <= band.high;
        };
        if ((options.band && !holdsLine(*options.band)) || std::ranges::any_of(options.ignored, holdsLine))
            response.usable[line] = 0;
    }
}

std::string modelVerdict(const Model& model)
{
    std::vector<SummaryLine> lines = modelLines(model);
    const std::vector<std::vector<std::string>> table = modeTable(model);
    for (const std::vector<std::string>& row : std::span(table).subspan(1))
        lines.push_back(
            {"Mode " + row[0],
             fmt::format("{} Hz, {}{}", row[1],
                         model.modes[&row - &table[1]].isReal() ? row[2] : "damping " + row[2] + '%',
                         row[3].empty() ? "" : " (" + row[3] + ')')});
    return verdictText(lines, model.findings);
}

} // namespace

Result modelResult(const pagefit_lines* given, const Call& call)
{
    if (given == nullptr)
        throw InputError("No response is given.");
    if (call.weights || call.axis || call.reference)
        throw InputError("A model takes no weights, axis or reference among its options.");
    const Analysis analysis = call.forModel();
    struct Modelled {
        Response response;
        Model model;
    };
    const auto kept = std::make_shared<Modelled>();
    kept->response = responseOfLines(
        readStruct(*given, offsetof(pagefit_lines, settings) + sizeof given->settings, "the lines"),
        call.stream);
    leaveOutLines(analysis.options, kept->response);
    withThreads(call.context.threads,
                [&] { kept->model = fitModel(kept->response, analysis.model, call.progress); });

    Dataset dataset = modelDataset({analysis, kept->response, kept->model}, Layout::PagesFirst);
    // A file leaves out what is empty, but a script should not have to ask.
    if (kept->model.modes.empty()) {
        for (const char* name : {"frequency", "frequency_stderr", "damping", "damping_stderr"})
            dataset.arrays.push_back({name, std::span<const double>()});
        dataset.arrays.push_back({"pole", std::span<const Complex>()});
    }
    Result result;
    result.owners = dataset.owners;
    result.owners.push_back(kept);
    for (const DatasetArray& array : dataset.arrays) {
        const std::size_t count =
            std::visit([](auto values) { return values.size(); }, array.values) /
            std::reduce(array.pageShape.begin(), array.pageShape.end(), std::size_t{1}, std::multiplies());
        result.add(array, array.name == "delay" ? Sizes() : Sizes{static_cast<std::int64_t>(count)}, {});
    }
    for (NamedText& text : dataset.texts)
        result.texts[text.name] = std::move(text.text);
    result.texts["summary"] = jsonText(modelJson(kept->response, kept->model));
    result.texts["verdict"] = modelVerdict(kept->model);
    result.texts["doubts"] = "";
    return result;
}

} // namespace pagefit
