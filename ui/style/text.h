#pragma once

#include "compute/pages/batch.h"
#include "compute/pages/fit_options.h"

#include <QString>

#include <filesystem>

class QLabel;

/// How the window words numbers and names. All of it is plain text.
namespace pagefit {

[[nodiscard]] QString toQString(std::string_view utf8);
[[nodiscard]] QString fromPath(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path toPath(const QString& text);

/// "60,001"
[[nodiscard]] QString countText(std::size_t count);
/// "1 page", "60,001 pages"
[[nodiscard]] QString countText(std::size_t count, const QString& noun);
/// With a true minus sign, and a dash for NaN.
[[nodiscard]] QString numberText(double value, int digits = 4);
/// "1.25 − 0.5i"
[[nodiscard]] QString complexText(Complex value, int digits = 4);
/// "7.5%" for 0.075
[[nodiscard]] QString percentText(double fraction, int digits = 2);
/// "3.1 ms", "1.2 s"
[[nodiscard]] QString durationText(double seconds);

/// "GPU" for "gpu"; the solvers that are not on the toolbar keep their names
[[nodiscard]] QString solverText(const std::string& solver);
/// "current (A)"
[[nodiscard]] QString channelText(const Channel& channel);
/// "20 to 800 Hz"
[[nodiscard]] QString bandText(const Batch& batch, const Band& band);
/// "120.3 Hz", for a value of the batch's axis
[[nodiscard]] QString axisValueText(const Batch& batch, double value);
/// "Page 1,204 · 120.3 Hz"
[[nodiscard]] QString pageText(const Batch& batch, std::size_t page);
/// What a grey page is: "unexcited", or "outside the band" where the user set one
[[nodiscard]] QString unexcitedText(const FitOptions& options);
/// "Experiment 17", with its origin in brackets
[[nodiscard]] QString rowText(const Batch& batch, std::size_t row);

/// A label that never reads its text as markup. See applyTheme() for the roles.
[[nodiscard]] QLabel* plainLabel(const QString& text = {}, const char* role = nullptr);
/// What to give setToolTip() so that it shows `text` as it is.
[[nodiscard]] QString plainToolTip(const QString& text);
/// What to give a menu or a button so that it shows `text` as it is.
[[nodiscard]] QString plainMenuText(QString text);

} // namespace pagefit
