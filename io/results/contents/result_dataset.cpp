#include "compute/base/side_by_side.h"
#include "io/results/contents/contents.h"

#include <nlohmann/json.hpp>

namespace pagefit {
namespace {

template <class Stored, class Values>
std::span<const Stored> bytesAs(const Values& values)
{
    static_assert(sizeof(Stored) == 1 && sizeof(values[0]) == 1);
    return {reinterpret_cast<const Stored*>(values.data()), values.size()};
}

void addFigures(Dataset& dataset, const Outcome& outcome, Buffer<double> digits)
{
    const Fit& fit = *outcome.fit;
    const auto [m, n, k, pages] = fit.shape;
    dataset.arrays.insert(dataset.arrays.end(), {{"relres", fit.relres, {k}},
                                                 {"rank", fit.rank},
                                                 {"cond", fit.cond},
                                                 {"backward_error", fit.backwardError},
                                                 {"digits", dataset.keep(std::move(digits))},
                                                 {"status", bytesAs<std::uint8_t>(fit.status)}});
    if (!fit.outlier.empty())
        dataset.arrays.insert(dataset.arrays.end(),
                              {{"score", fit.score, {m}}, {"outlier", bytesAs<Flag>(fit.outlier), {m}}});
    for (const ExtraResult& extra : outcome.extras)
        dataset.arrays.push_back(
            {extra.name, extra.values, std::vector<std::size_t>(extra.perOutput ? 1 : 0, k)});
}

} // namespace

Dataset resultDataset(const Outcome& outcome, std::size_t firstPageNumber)
{
    const Batch& batch = outcome.batch();
    Dataset dataset{.matStruct = "fit"};
    Buffer<std::int64_t> numbers(batch.pageNumbers.size());
    Buffer<double> axis(numbers.size());
    Buffer<double> digits(outcome.fit ? numbers.size() : 0);
    const auto fill = [&](std::size_t begin, std::size_t end) {
        for (std::size_t page = begin; page < end; ++page) {
            numbers[page] = static_cast<std::int64_t>(batch.pageNumbers[page] - 1 + firstPageNumber);
            axis[page] = batch.axis[page];
            if (outcome.fit)
                digits[page] = outcome.fit->digits(page);
        }
    };
    sideBySide(
        [&] {
            dataset.texts = {{"settings", jsonText(resultSettings(outcome))}};
        },
        [&] { parallelFor(numbers.size(), 1024, fill); }, numbers.size());
    const auto addEntries = [&](const Response& response, const std::string& name,
                                const std::string& prefix) {
        const std::vector shape{response.inputs.size(), response.outputs.size()};
        const std::span<const double> none =
            dataset.keep(std::vector<double>(response.radius.empty() ? response.x.size() : 0, NAN));
        dataset.arrays.insert(dataset.arrays.end(),
                              {{name, response.x, shape},
                               {prefix + "stderr", none.empty() ? response.standardError : none, shape},
                               {prefix + "radius", none.empty() ? response.radius : none, shape}});
    };
    addEntries(outcome.response, "X", "");
    dataset.arrays.insert(
        dataset.arrays.end(),
        {{"page", dataset.keep(std::move(numbers))},
         {"axis", dataset.keep(std::move(axis))},
         {"excited", bytesAs<Flag>(outcome.fit ? outcome.fit->excited : outcome.response.usable)}});
    if (outcome.fit)
        addFigures(dataset, outcome, std::move(digits));
    if (outcome.response.sensitivity)
        addEntries(*outcome.response.sensitivity, "sensitivity", "sensitivity_");
    if (outcome.loop) {
        std::vector<double> singular(outcome.loop->singular.x.size());
        std::ranges::transform(outcome.loop->singular.x, singular.begin(),
                               [](Complex value) { return value.real(); });
        dataset.arrays.push_back({"sensitivity_singular", dataset.keep(std::move(singular))});
    }
    return dataset;
}

} // namespace pagefit
