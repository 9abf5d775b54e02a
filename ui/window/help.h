#pragma once

class QWidget;

namespace pagefit {

void showMouseAndKeys(QWidget* parent);
void showAbout(QWidget* parent);

} // namespace pagefit
