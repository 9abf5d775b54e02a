#include "io/results/accuracy_reports.h"

#include "compute/base/build_info.h"
#include "compute/base/errors.h"
#include "compute/verify/accuracy/verdicts.h"
#include "io/files/paths.h"
#include "io/files/staged_files.h"
#include "io/results/contents/contents.h"
#include "io/results/writers/csv_writer.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pagefit {
namespace {

Json scoreJson(const SolverScore& score, const Batch& batch)
{
    return {{"name", score.name},
            {"seconds", score.seconds},
            {"max_error", score.maxError},
            {"rms_error", score.rmsError},
            {"failed", score.failed},
            {"wrong", score.wrong},
            {"worst_page", score.worstPage ? Json(batch.pageNumbers[*score.worstPage]) : Json()},
            {"verdict", verdictOn(score, batch)}};
}

Dataset comparisonDataset(const ComparisonResults& results)
{
    const std::vector<std::size_t>& pages = results.batch.pageNumbers;
    Dataset dataset{.texts = {{"comparison", jsonText(comparisonJson(results))}}};
    dataset.arrays = {{"page", dataset.keep(std::vector<double>(pages.begin(), pages.end()))},
                      {"axis", results.batch.axis}};
    for (const SolverScore& score : results.comparison.scores) {
        // A name must do as a MATLAB variable.
        std::string solver = score.name;
        std::ranges::replace(solver, '-', '_');
        std::vector<double> status;
        for (const PageStatus page : score.status)
            status.push_back(static_cast<int>(page));
        dataset.arrays.push_back({"error_" + solver, score.error});
        dataset.arrays.push_back({"allowed_" + solver, score.allowed});
        dataset.arrays.push_back({"status_" + solver, dataset.keep(std::move(status))});
    }
    return dataset;
}

} // namespace

void requireComparisonFormat(const std::filesystem::path& path)
{
    const std::string extension = outputExtension(path);
    if (extension != ".csv" && extension != ".json" && !isDatasetFormat(path))
        throw InputError(pathText(path) +
                         ": the extension picks the format. End the name in .csv, .json, .mat, .npz or .h5.");
}

Json comparisonJson(const ComparisonResults& results)
{
    const Comparison& comparison = results.comparison;
    Json json{{"pagefit_version", version},
              {"files", Json::array()},
              {"pages", comparison.shape.pages},
              {"rows", comparison.shape.rows},
              {"columns", comparison.shape.columns},
              {"outputs", comparison.shape.outputs},
              {"excluded_rows", Json::array()},
              {"non_finite_pages", comparison.nonFinitePages},
              {"unmeasured_pages", comparison.unmeasuredPages},
              {"solvers", Json::array()},
              {"skipped", Json::array()},
              {"verdict", verdictOn(comparison)}};
    for (const std::filesystem::path& file : results.analysis.files)
        json["files"].push_back(pathText(file));
    for (const std::size_t row : comparison.excludedRows)
        json["excluded_rows"].push_back(row + 1);
    for (const SolverScore& score : comparison.scores)
        json["solvers"].push_back(scoreJson(score, results.batch));
    for (const SkippedSolver& solver : comparison.skipped)
        json["skipped"].push_back({{"name", solver.name}, {"reason", solver.reason}});
    return json;
}

void writeComparison(const std::vector<std::filesystem::path>& paths, const ComparisonResults& results,
                     const Progress& progress, CsvStyle style)
{
    const Dataset dataset = comparisonDataset(results);
    // As a double, page 100000 would be printed as 1e+05.
    const std::vector<std::int64_t> pages(results.batch.pageNumbers.begin(), results.batch.pageNumbers.end());
    std::vector<DatasetArray> columns = dataset.arrays;
    columns.front().values = pages;

    StagedFiles files(results.analysis.files);
    for (const std::filesystem::path& path : paths) {
        requireComparisonFormat(path);
        if (isDatasetFormat(path))
            writeDataset(files, path, dataset, progress);
        else if (outputExtension(path) == ".json")
            files.write(path, dataset.texts.front().text);
        else
            files.write(path, [&](std::ostream& stream) { writeCsv(stream, columns, style, progress); });
    }
    progress.report("Writing", 1);
    files.commit();
}

Outcome auditOutcome(Analysis analysis, std::shared_ptr<const Input> input,
                     const std::shared_ptr<const Audit>& audit)
{
    Outcome outcome = outcomeOf(std::move(analysis), std::move(input), {audit, &audit->theirs});
    outcome.extras = {{"distance", audit->distance}, {"best_relres", audit->ours.relres, true}};
    return outcome;
}

Json auditJson(const Outcome& outcome, const Audit& audit, double writeSeconds)
{
    const Batch& batch = outcome.batch();
    Json json = summaryJson(outcome, writeSeconds);
    json["cause"] = audit.cause ? Json(mistakeName(*audit.cause)) : Json();
    json["wrong_pages"] = Json::array();
    for (const std::size_t page : audit.wrongPages)
        json["wrong_pages"].push_back(batch.pageNumbers[page]);
    json["verdict"] = verdictOn(audit, batch);
    return json;
}

Json selfTestJson(const SelfTest& test)
{
    Json checks = Json::array();
    for (const MachineCheck& check : test.checks)
        checks.push_back(
            {{"name", check.name}, {"result", resultName(check.result)}, {"detail", check.detail}});
    return {{"pagefit_version", version},
            {"gpu", test.gpu.empty() ? Json() : Json(test.gpu)},
            {"checks", checks},
            {"verdict", test.verdict()}};
}

std::string selfTestText(const SelfTest& test)
{
    std::string text;
    for (const MachineCheck& check : test.checks)
        text += fmt::format("{}: {}\n  {}\n", check.name, resultName(check.result), check.detail);
    return fmt::format("{}\n{}\n", text, test.verdict());
}

void writeSelfTest(const std::filesystem::path& path, const SelfTest& test)
{
    StagedFiles files;
    files.write(path, outputExtension(path) == ".json"
                          ? jsonText(selfTestJson(test))
                          : fmt::format("Self-test of pagefit {}\n\n{}", version, selfTestText(test)));
    files.commit();
}

} // namespace pagefit
