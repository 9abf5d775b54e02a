#pragma once

#include <functional>

class QWidget;

namespace pagefit {

class ViewState;
struct ResponseSettings;

/// Opens a dialog in which the user types the ends of the page axis, the magnitude and the phase.
/// The settings must last as long as `parent`.
void editAxisLimits(ViewState& view, ResponseSettings& settings, QWidget* parent,
                    const std::function<void()>& changed);

} // namespace pagefit
