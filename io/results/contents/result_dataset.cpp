#include "io/results/result_dataset.h"

#include "compute/response/bands.h"
#include "io/results/contents/summary.h"

namespace pagefit {
namespace {

template <class Stored, class Values>
std::span<const Stored> bytesAs(const Values& values)
{
    static_assert(sizeof(Stored) == 1 && sizeof(values[0]) == 1);
    return {reinterpret_cast<const Stored*>(values.data()), values.size()};
}

} // namespace

Dataset resultDataset(const Results& results)
{
    const Fit& fit = results.fit;
    const auto [m, n, k, pages] = fit.shape;
    const std::vector<std::size_t>& numbers = results.batch.pageNumbers;
    std::vector<double> digits(pages);
    for (std::size_t page = 0; page < pages; ++page)
        digits[page] = fit.digits(page);

    Dataset dataset{.texts = {{"settings", settingsJsonText(results)}}, .matStruct = "fit"};
    dataset.arrays = {{"X", fit.x, {n, k}},
                      {"relres", fit.relres, {k}},
                      {"stderr", fit.standardError, {n, k}},
                      {"rank", fit.rank},
                      {"cond", fit.cond},
                      {"backward_error", fit.backwardError},
                      {"digits", dataset.keep(std::move(digits))},
                      {"status", bytesAs<std::uint8_t>(fit.status)},
                      {"page", dataset.keep(std::vector<std::int64_t>(numbers.begin(), numbers.end()))},
                      {"axis", dataset.keep(results.batch.axis)},
                      {"excited", bytesAs<Flag>(fit.excited)}};
    if (!fit.outlier.empty()) {
        dataset.arrays.push_back({"score", fit.score, {m}});
        dataset.arrays.push_back({"outlier", bytesAs<Flag>(fit.outlier), {m}});
    }
    dataset.arrays.push_back({"radius", dataset.keep(confidenceRadii(fit)), {n, k}});
    if (!fit.sensitivity.empty())
        dataset.arrays.push_back({"sensitivity", fit.sensitivity, {results.batch.references, n}});
    for (const ExtraResult& extra : results.extras)
        dataset.arrays.push_back(
            {extra.name, extra.values, std::vector<std::size_t>(extra.perOutput ? 1 : 0, k)});
    return dataset;
}

} // namespace pagefit
