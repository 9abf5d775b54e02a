#pragma once

#include "ui/document/document.h"

#include <QWidget>

namespace pagefit {

/// The members with their verdicts. A click opens one. It hides while no series is open.
[[nodiscard]] QWidget* makeMemberList(Document& document);

/// The Campbell diagram, the trends, the waterfall and the margins of the open series.
[[nodiscard]] QWidget* makeSeriesTab(Document& document);

/// The sensitivity of the response on show, with its peaks and margins.
[[nodiscard]] QWidget* makeLoopTab(Document& document);
[[nodiscard]] bool mayHoldLoop(const OpenDataset& dataset);

/// Opens a dialog for the injection, the role of a response, the limit, the speed, the tones and the planes.
void editLoopSettings(Document& document, QWidget* parent);

/// Opens a dialog for a stretch of the axis to ignore.
void ignoreLines(Document& document, QWidget* parent);

} // namespace pagefit
