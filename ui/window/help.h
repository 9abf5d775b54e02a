#pragma once

class QWidget;

namespace pagefit {

/// Opens the pages of docs/, which are built into the program, or raises them if they are open.
void showManual(QWidget* parent);
void showMouseAndKeys(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace pagefit
