#include "app/c/result.h"

#include "compute/base/wording.h"
#include "compute/solve/check/host_arrays.h"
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
    std::ranges::transform(x, parts->begin(), [](Complex value) { return value.real(); });
    result.owners.push_back(parts);
    return *parts;
}

/// `realX` stands for X where the delivery is real.
void addPlainFit(Result& result, const FitArrays& arrays, const double* realX, Shape shape,
                 const PageCounts& counts, const Delivery& delivery)
{
    const std::array matrix{shape.columns, shape.outputs};
    result.add("X", delivery.real ? realX : arrays.x, delivery.real ? PAGEFIT_FLOAT64 : PAGEFIT_COMPLEX128,
               delivery.grid, matrix, delivery.card);
    result.add("status", arrays.status, PAGEFIT_UINT8, delivery.grid, {}, delivery.card);

    std::string& doubts = result.texts["doubts"];
    const auto doubt = [&](const char* code, std::size_t count, const char* what) {
        if (count > 0)
            doubts +=
                fmt::format("{}: {} of {} {}.\n", code, grouped(count), counted(shape.pages, "page"), what);
    };
    doubt("failed", counts.failed, "failed the check, so X must not be trusted there");
    doubt("rank-deficient", counts.rankDeficient,
          "had a rank-deficient A, so X is the smallest one that fits there");
    doubt("non-finite", counts.nonFinite, "held NaN or Inf, so X is NaN there");
    result.failedCheck = counts.failed > 0;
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

} // namespace

Result plainResult(Fit fit, const Delivery& delivery)
{
    const auto kept = std::make_shared<Fit>(std::move(fit));
    const auto withStatus = [&](PageStatus status) {
        return static_cast<std::size_t>(std::ranges::count(kept->status, status));
    };
    Result result;
    result.owners.push_back(kept);
    addPlainFit(result, fitArrays(*kept, 0), delivery.real ? keepRealParts(result, kept->x).data() : nullptr,
                kept->shape,
                {.rankDeficient = withStatus(PageStatus::RankDeficient),
                 .nonFinite = withStatus(PageStatus::NonFinite),
                 .failed = withStatus(PageStatus::Failed)},
                delivery);
    return result;
}

Result plainResult(const CardFit& fit, Shape shape, const Delivery& delivery)
{
    Result result;
    result.owners.push_back(fit.memory);
    addPlainFit(result, fit.arrays, fit.realX, shape, fit.counts, {delivery.grid, delivery.real, fit.card});
    return result;
}

Result fullResult(const Outcome& outcome, const Delivery& delivery, const Dialect& dialect)
{
    Dataset dataset = resultDataset(outcome);
    Result result;
    for (DatasetArray& array : dataset.arrays) {
        if (array.name == "X" && delivery.real)
            array.values = keepRealParts(result, outcome.response.x);
        if (array.name == "page") {
            std::vector<std::int64_t> numbers;
            numbers.reserve(outcome.response.hertz.size());
            for (const std::size_t number : outcome.batch().pageNumbers)
                numbers.push_back(static_cast<std::int64_t>(number - 1 + dialect.firstIndex));
            array.values = dataset.keep(std::move(numbers));
        }
        result.add(array, delivery.grid, delivery.card);
    }
    if (!delivery.card) {
        result.owners.insert(result.owners.end(), dataset.owners.begin(), dataset.owners.end());
        result.owners.push_back(std::make_shared<const Response>(outcome.response));
    }
    result.describe(outcome, dataset, dialect);
    return result;
}

} // namespace pagefit

void pagefit_result::describe(const pagefit::Outcome& outcome, pagefit::Dataset& dataset,
                              const pagefit::Dialect& dialect)
{
    for (pagefit::NamedText& text : dataset.texts)
        texts[text.name] = std::move(text.text);
    texts["summary"] = pagefit::jsonText(summaryJson(outcome, 0, dialect));
    texts["verdict"] = summaryText(outcome, true, dialect);
    texts["doubts"] = outcome.fit ? pagefit::doubtsAmong(outcome.fit->summary) : "";
    failedCheck = outcome.failedCheck();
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

void pagefit_result::add(const pagefit::DatasetArray& array, const pagefit::Sizes& grid,
                         std::optional<int> card)
{
    const auto bytes = std::visit([](auto values) { return std::as_bytes(values); }, array.values);
    const void* data = card ? owners.emplace_back(pagefit::copyToCard(*card, bytes)).get() : bytes.data();
    add(array.name, data, pagefit::datasetTypes.at(array.values.index()), grid, array.pageShape, card);
}
