#pragma once

#include "io/results/contents/series_contents.h"
#include "ui/export/report_pages.h"
#include "ui/panels/verdict.h"

/// The parts of a report that tell of a loop or of a series.
namespace pagefit {

class Document;

/// The machine: what was measured, when and with which channels.
void addMachine(ReportPages& pages, const Series& series);

/// The result against the user's limit, the peaks and margins of each axis and member, and the sensitivity.
void addAcceptance(ReportPages& pages, Document& document, const std::shared_ptr<const Series>& series);

/// The modes through the members, the trends, the waterfall, and what was found in each member.
void addSeries(ReportPages& pages, Document& document, const std::shared_ptr<const Series>& series);

void addStatement(ReportPages& pages, const Statement& statement);
void addTable(ReportPages& pages, const TextTable& rows);

} // namespace pagefit
