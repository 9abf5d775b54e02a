#pragma once

#include <QByteArray>
#include <QStringList>

namespace pagefit {

/// Whether this is what QMainWindow::saveState() gives for just these docks. Qt trusts what it restores, and
/// crashes on damage.
[[nodiscard]] bool isSoundDockState(const QByteArray& state, QStringList docks);

} // namespace pagefit
