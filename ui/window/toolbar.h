#pragma once

#include "ui/document/document.h"

#include <QToolBar>

class QComboBox;

namespace pagefit {

class Menus;

/// The main job from left to right: Open, the solver, its switches, Solve and Export.
class Toolbar : public QToolBar {
public:
    Toolbar(Document& document, const Menus& menus);

private:
    void addSolverChoice();
    void addEstimatorChoice();
    void addSwitch(const char* text, const char* name, const char* tip, void (Document::*set)(bool),
                   bool (*isOn)(const FitOptions&));
    void addSolveButton(QAction& solve);
    void showSolver();

    Document& m_document;
    QComboBox* m_solvers;
    JobRunner m_gpuProbe;
};

} // namespace pagefit
