#include "app/c/result.h"

#include "compute/base/side_by_side.h"
#include "compute/base/wording.h"
#include "io/results/contents/contents.h"
#include "io/results/contents/summary.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

namespace pagefit {
namespace {

/// In the order of DatasetArray::values.
constexpr std::array datasetTypes{PAGEFIT_COMPLEX128, PAGEFIT_FLOAT64, PAGEFIT_FLOAT32, PAGEFIT_INT64,
                                  PAGEFIT_INT32,      PAGEFIT_UINT8,   PAGEFIT_BOOL};
static_assert(datasetTypes.size() == std::variant_size_v<decltype(DatasetArray::values)>);

std::span<const double> keepRealParts(Result& result, std::span<const Complex> x)
{
    const auto parts = std::make_shared<Buffer<double>>(x.size());
    parallelFor(x.size(), 16384, [&](std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index)
            (*parts)[index] = x[index].real();
    });
    result.owners.push_back(parts);
    return *parts;
}

/// The findings leave out what is no cause for doubt, such as a line at 0 Hz that detrending has emptied.
std::string doubtsAmong(const Summary& summary)
{
    std::string doubts;
    for (const FindingKind kind : {FindingKind::Failed, FindingKind::RankDeficient, FindingKind::NonFinite})
        if (const Finding* finding = summary.finding(kind))
            doubts += fmt::format("{}: {} {}\n", codeOf(kind), finding->headline, finding->message);
    return doubts;
}

Result::Texts textsOn(const Outcome& outcome, const Dialect& dialect)
{
    return {{"summary", jsonText(summaryJson(outcome, 0, dialect))},
            {"verdict", summaryText(outcome, true, dialect)},
            {"doubts", outcome.fit ? doubtsAmong(outcome.fit->summary) : ""}};
}

void describeBy(Result::Texts texts, const Outcome& outcome, Dataset& dataset, Result& result)
{
    for (NamedText& text : dataset.texts)
        result.texts[text.name] = std::move(text.text);
    result.texts.merge(texts);
    result.failedCheck = outcome.failedCheck();
}

} // namespace

Result plainResult(const PlainFit& fit, Shape shape, const Delivery& delivery)
{
    Result result;
    result.owners.push_back(fit.memory);
    const std::array matrix{shape.columns, shape.outputs};
    result.add("X", fit.arrays.x, delivery.real ? PAGEFIT_FLOAT64 : PAGEFIT_COMPLEX128, delivery.grid, matrix,
               fit.card);
    result.add("status", fit.arrays.status, PAGEFIT_UINT8, delivery.grid, {}, fit.card);

    std::string& doubts = result.texts["doubts"];
    const auto doubt = [&](const char* code, std::size_t count, const char* what) {
        if (count > 0)
            doubts +=
                fmt::format("{}: {} of {} {}.\n", code, grouped(count), counted(shape.pages, "page"), what);
    };
    doubt("failed", fit.counts.failed, "failed the check, so X must not be trusted there");
    doubt("rank-deficient", fit.counts.rankDeficient,
          "had a rank-deficient A, so X is the smallest one that fits there");
    doubt("non-finite", fit.counts.nonFinite, "held NaN or Inf, so X is NaN there");
    result.failedCheck = fit.counts.failed > 0;
    return result;
}

Result fullResult(Outcome outcome, const Delivery& delivery, const Dialect& dialect)
{
    Result result;
    Dataset dataset;
    Result::Texts texts;
    sideBySide(
        [&] {
            dataset = resultDataset(outcome, dialect.firstIndex);
            for (DatasetArray& array : dataset.arrays)
                if (array.name == "X" && delivery.real)
                    array.values = keepRealParts(result, outcome.response.x);
            result.add(dataset.arrays, delivery);
        },
        [&] { texts = textsOn(outcome, dialect); }, outcome.response.x.size());
    describeBy(std::move(texts), outcome, dataset, result);
    if (!delivery.card) {
        result.owners.insert(result.owners.end(), dataset.owners.begin(), dataset.owners.end());
        result.owners.push_back(outcome.fit);
        result.owners.push_back(std::make_shared<const Response>(std::move(outcome.response)));
    }
    return result;
}

} // namespace pagefit

void pagefit_result::describe(const pagefit::Outcome& outcome, pagefit::Dataset& dataset,
                              const pagefit::Dialect& dialect)
{
    pagefit::describeBy(pagefit::textsOn(outcome, dialect), outcome, dataset, *this);
}

void pagefit_result::add(std::string name, const void* data, pagefit_type type, const pagefit::Sizes& grid,
                         std::span<const std::size_t> pageShape, std::optional<int> card)
{
    std::string& names = texts["names"];
    names.append(names.empty() ? "" : " ").append(name);
    const std::size_t axes = grid.size() + pageShape.size();
    auto& [view, array] = entries.emplace_back();
    view = {std::move(name),
            static_cast<const std::byte*>(data),
            type,
            pagefit::Sizes(axes),
            pagefit::Sizes(axes),
            card};
    std::int64_t stride = pagefit::bytesOf(type);
    for (std::size_t step = 0; step < axes; ++step) {
        const bool inPage = step < pageShape.size();
        const std::size_t axis = inPage ? grid.size() + step : axes - 1 - step;
        view.shape[axis] = inPage ? static_cast<std::int64_t>(pageShape[step]) : grid[axis];
        view.strides[axis] = stride;
        stride *= view.shape[axis];
    }
    array = {sizeof array,
             data,
             type,
             static_cast<std::int32_t>(axes),
             view.shape.data(),
             view.strides.data(),
             card ? 1 : 0,
             card.value_or(0)};
}

void pagefit_result::add(std::span<const pagefit::DatasetArray> arrays, const pagefit::Delivery& delivery)
{
    std::vector<std::span<const std::byte>> bytes;
    for (const pagefit::DatasetArray& array : arrays)
        bytes.push_back(std::visit([](auto values) { return std::as_bytes(values); }, array.values));
    std::vector<std::shared_ptr<void>> copies;
    if (delivery.card)
        copies = pagefit::copyToCard(*delivery.card, bytes, delivery.stream);
    owners.insert(owners.end(), copies.begin(), copies.end());
    for (std::size_t index = 0; index < arrays.size(); ++index)
        add(arrays[index].name,
            delivery.card ? copies[index].get() : static_cast<const void*>(bytes[index].data()),
            pagefit::datasetTypes.at(arrays[index].values.index()), delivery.grid, arrays[index].pageShape,
            delivery.card);
}
