#pragma once

class QWidget;

namespace pagefit {

class Document;

/// Opens a small dialog in which the user types the magnitudes at which to draw lines.
void editLimitLines(Document& document, QWidget* parent);

} // namespace pagefit
