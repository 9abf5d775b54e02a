#include "app/c/result.h"

#include "compute/base/wording.h"
#include "compute/solve/check/host_arrays.h"
#include "io/results/result_dataset.h"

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

/// Makes the edits of remedies count from `firstIndex`.
void recountRemedies(std::vector<Finding>& findings, std::size_t firstIndex)
{
    for (Finding& finding : findings)
        if (finding.remedy)
            for (Edit& edit : finding.remedy->edits)
                if (!edit.value.empty())
                    edit = recounted(edit, 1, firstIndex);
}

void recountSummary(Json& summary, std::size_t firstIndex)
{
    const auto recount = [&](Json& number) { number = number.get<std::size_t>() - 1 + firstIndex; };
    for (const char* list : {"suspect_rows", "excluded_rows", "noisy_pages"})
        std::ranges::for_each(summary[list], recount);
    for (const char* list : {"suspects", "warnings", "findings"})
        for (Json& entry : summary[list])
            for (const char* key : {"row", "page"})
                if (entry.contains(key))
                    recount(entry[key]);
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

Result fullResult(Fit fit, const Problem& problem, const Analysis& analysis, std::size_t firstIndex)
{
    recountRemedies(fit.summary.findings, firstIndex);
    const auto kept = std::make_shared<const Fit>(std::move(fit));
    const Results results{analysis, *problem.batch, *kept};
    Dataset dataset = resultDataset(results);

    Result result;
    for (DatasetArray& array : dataset.arrays) {
        if (array.name == "X" && problem.delivery.real)
            array.values = keepRealParts(result, kept->x);
        if (array.name == "page") {
            std::vector<std::int64_t> numbers;
            numbers.reserve(kept->shape.pages);
            for (const std::size_t number : problem.batch->pageNumbers)
                numbers.push_back(static_cast<std::int64_t>(number - 1 + firstIndex));
            array.values = dataset.keep(std::move(numbers));
        }
        result.add(array, problem.delivery.grid, problem.delivery.card);
    }
    if (!problem.delivery.card) {
        result.owners.insert(result.owners.end(), dataset.owners.begin(), dataset.owners.end());
        result.owners.push_back(kept);
    }
    for (NamedText& text : dataset.texts)
        result.texts[text.name] = std::move(text.text);

    Json summary = summaryJson(results, {problem.notes});
    recountSummary(summary, firstIndex);
    result.texts["summary"] = jsonText(summary);
    std::vector<SummaryLine> lines = summaryLines(results, {});
    std::erase_if(lines, [](const SummaryLine& line) {
        return line.label == "A" || line.label == "B" || line.label == "Solver" || line.text == "nothing";
    });
    result.texts["verdict"] = verdictText(lines, kept->summary.findings);
    result.texts["doubts"] = doubtsAmong(kept->summary);
    result.failedCheck = kept->summary.counts.failed > 0;
    return result;
}

std::string verdictText(const std::vector<SummaryLine>& lines, const std::vector<Finding>& findings)
{
    constexpr std::array severities{"Note", "Warning", "FAULT"};
    std::string text;
    for (const SummaryLine& line : lines)
        text += fmt::format("{:<11} {}\n", line.label, line.text);
    for (const Finding& finding : findings)
        if (!finding.folded)
            text += fmt::format("{:<11} {}{}\n", severities.at(static_cast<std::size_t>(finding.severity)),
                                finding.headline,
                                finding.remedy ? ' ' + finding.remedy->sentenceWithFlags() : "");
    return text;
}

} // namespace pagefit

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
