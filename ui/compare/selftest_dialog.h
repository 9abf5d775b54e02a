#pragma once

class QWidget;

namespace pagefit {

class FileCommands;

/// "Check this machine": a dialog that runs the self-test as it opens, and explains each result.
void showSelfTest(FileCommands& files, QWidget* parent);

} // namespace pagefit
