#pragma once

#include "ui/export/report_pages.h"
#include "ui/response/response_settings.h"

namespace pagefit {

class Document;
class Modelling;

/// The shapes of a current model with their MAC, and the mode indicator. Nothing for a response that is
/// neither large nor known to be a structure's.
void addShapes(ReportPages& pages, Document& document, const Modelling& modelling);

/// Stands in for the entries of a response that has too many for paper, and returns whether it did. For a
/// model, addShapes() does so.
bool addOverview(ReportPages& pages, Document& document, const ResponseSettings& settings);

} // namespace pagefit
