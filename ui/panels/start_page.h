#pragma once

#include <QWidget>

namespace pagefit {

class FileCommands;
class Preferences;

/// What the window shows before a file is open: Open, the recent files and the examples.
class StartPage : public QWidget {
public:
    StartPage(FileCommands& files, const Preferences& preferences);
};

} // namespace pagefit
