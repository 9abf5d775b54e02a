#include "compute/base/wording.h"
#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>

namespace pagefit {
namespace {

Json complexListJson(std::span<const Complex> values)
{
    Json list = Json::array();
    for (const Complex value : values)
        list.push_back({value.real(), value.imag()});
    return list;
}

std::string remarkWithWhirl(const Mode& mode, Whirl whirl)
{
    const std::string remark = mode.remark();
    return whirl == Whirl::None ? remark
                                : whirlName(whirl) + " whirl" + (remark.empty() ? "" : ", ") + remark;
}

} // namespace

std::string withInterval(double value, double standardError)
{
    const double half = 1.96 * standardError;
    if (!(half > 0 && half < 10 * std::abs(value)))
        return fmt::format("{:.4g} ± {:.2g}", value, half);
    const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(half))), 0, 9);
    return fmt::format("{:.{}f} ± {:.{}f}", value, decimals, half, decimals);
}

Json modelJson(const Model& model)
{
    Json json{{"order", model.order},
              {"states", model.stateSpace.states},
              {"delay", model.delay},
              {"delay_stderr", model.delayError},
              {"model_band", {model.band.low, model.band.high}},
              {"model_lines", model.lines},
              {"misfit", model.hasNoise ? Json(model.rmsMisfit) : Json()},
              {"modes", Json::array()}};
    for (const Mode& mode : model.modes)
        json["modes"].push_back({{"frequency", mode.frequency},
                                 {"damping", mode.damping},
                                 {"frequency_stderr", mode.frequencyError},
                                 {"damping_stderr", mode.dampingError},
                                 {"pole", {mode.pole.real(), mode.pole.imag()}},
                                 {"in_band", mode.inBand},
                                 {"physical", mode.isPhysical()},
                                 {"rank", 1},
                                 {"frequency_scatter", mode.scatter},
                                 {"shape", complexListJson(mode.shape)},
                                 {"participation", complexListJson(mode.participation)}});
    return json;
}

std::vector<SummaryLine> modelLines(const Model& model)
{
    std::vector<SummaryLine> lines{
        {"Model", fmt::format("order {}, fitted to {} from {:.6g} to {:.6g} Hz", model.order,
                              counted(model.lines, "line"), model.band.low, model.band.high)},
        {"Misfit", model.hasNoise
                       ? fmt::format("{:.2f} standard errors, where noise alone gives 1", model.rmsMisfit)
                       : asPercent(model.rmsMisfit) + " of the response"}};
    if (model.delay != 0)
        lines.push_back({"Delay", withInterval(1000 * model.delay, 1000 * model.delayError) + " ms"});
    return lines;
}

std::vector<std::vector<std::string>> modeTable(const Model& model, bool unfolded,
                                                std::span<const Whirl> whirls)
{
    std::vector<std::vector<std::string>> rows{{"Mode", "Frequency (Hz)", "Damping (%)", "Remark"}};
    std::size_t number = 0;
    for (const Mode& mode : model.modes) {
        if (++number; !unfolded && !mode.isPhysical())
            continue;
        // A pole that only serves the fit has no true value for an interval to hold.
        const auto text = [&](double value, double error) {
            return mode.isPhysical() ? withInterval(value, error) : fmt::format("{:.4g}", value);
        };
        rows.push_back({std::to_string(number), text(mode.frequency, mode.frequencyError),
                        mode.isReal() ? "real pole" : text(100 * mode.damping, 100 * mode.dampingError),
                        remarkWithWhirl(mode, whirls.empty() ? Whirl::None : whirls[number - 1])});
    }
    return rows;
}

std::string foldedModesText(const Model& model)
{
    const auto folded = model.modes.size() - std::ranges::count_if(model.modes, &Mode::isPhysical);
    return folded == 0 ? ""
                       : counted(folded, "pole") +
                             (folded == 1 ? " that only serves the fit" : " that only serve the fit");
}

Dataset modelDataset(const Outcome& outcome, Layout layout)
{
    const Model& model = *outcome.model;
    const std::size_t inputs = outcome.response.inputs.size();
    const std::size_t outputs = outcome.response.outputs.size();
    Dataset dataset{.arrays = {{"axis", outcome.response.hertz},
                               {"X_model", model.x, {inputs, outputs}},
                               {"misfit", model.misfit, {inputs, outputs}},
                               {"delay", std::span(&model.delay, 1)}},
                    .texts = {{"settings", jsonText(resultSettings(outcome))}}};
    const auto addMatrix = [&](const char* name, const std::vector<double>& values, std::size_t rows) {
        const std::size_t columns = values.size() / rows;
        if (layout == Layout::PagesLast) {
            dataset.arrays.push_back({name, values, {rows}});
            return;
        }
        std::vector<double> byRows(values.size());
        for (std::size_t index = 0; index < values.size(); ++index)
            byRows[index % rows * columns + index / rows] = values[index];
        dataset.arrays.push_back({name, dataset.keep(std::move(byRows)), {columns}});
    };
    const StateSpace& space = model.stateSpace;
    addMatrix("ss_A", space.a, space.states);
    addMatrix("ss_B", space.b, space.states);
    addMatrix("ss_C", space.c, outputs);
    addMatrix("ss_D", space.d, outputs);
    addShapeArrays(dataset, outcome);
    if (model.modes.empty())
        return dataset;

    for (const auto& [name, member] : {std::pair{"frequency", &Mode::frequency},
                                       {"frequency_stderr", &Mode::frequencyError},
                                       {"frequency_scatter", &Mode::scatter},
                                       {"damping", &Mode::damping},
                                       {"damping_stderr", &Mode::dampingError}}) {
        std::vector<double> values(model.modes.size());
        std::ranges::transform(model.modes, values.begin(), member);
        dataset.arrays.push_back({name, dataset.keep(std::move(values))});
    }
    std::vector<Complex> poles(model.modes.size());
    std::ranges::transform(model.modes, poles.begin(), &Mode::pole);
    dataset.arrays.push_back({"pole", dataset.keep(std::move(poles))});
    std::vector<std::uint8_t> physical(model.modes.size());
    std::ranges::transform(model.modes, physical.begin(), &Mode::isPhysical);
    dataset.arrays.push_back({"physical", dataset.keep(std::move(physical))});
    const auto addJoined = [&](const char* name, auto member, std::vector<std::size_t> shape) {
        std::decay_t<std::invoke_result_t<decltype(member), Mode>> values;
        for (const Mode& mode : model.modes)
            std::ranges::copy(std::invoke(member, mode), std::back_inserter(values));
        dataset.arrays.push_back({name, dataset.keep(std::move(values)), std::move(shape)});
    };
    addJoined("residue", &Mode::residue, {inputs, outputs});
    addJoined("shape", &Mode::shape, {outputs});
    addJoined("shape_stderr", &Mode::shapeError, {outputs});
    addJoined("participation", &Mode::participation, {inputs});
    addJoined("participation_stderr", &Mode::participationError, {inputs});
    return dataset;
}

} // namespace pagefit
