// The Bench mode: source and arguments on the left, the verdict and its evidence on the right, the drawer below.
#pragma once

#include <QFrame>

class QSplitter;
class QTabWidget;

namespace lathe::ui {

class Drawer;
class EditorTabs;
class Errands;
class Steps;
class TensorView;
class Workspace;

class BenchPage : public QFrame {
    Q_OBJECT
public:
    BenchPage(Workspace& workspace, Errands& errands, Steps& steps);

    [[nodiscard]] EditorTabs& editors() const { return *editors_; }
    [[nodiscard]] Drawer& drawer() const { return *drawer_; }
    [[nodiscard]] TensorView& tensors() const { return *tensors_; }
    /// The tabs under the verdict.
    [[nodiscard]] QTabWidget& evidence() const { return *evidence_; }
    void toggleAssembly();
    /// Whether `widget` is part of the form or the tensor viewer, whose changes go into the experiment's text.
    [[nodiscard]] bool editsExperiment(const QWidget* widget) const;
    /// Takes a widget, which has a column left of the editor while it is not hidden.
    void addSideColumn(QWidget* side);

private:
    [[nodiscard]] QWidget* makeInputs(Steps& steps);

    /// Scrolls to the kernel of a newly chosen variant, unless the user has edits whose place they would lose.
    void revealVariant();

    Workspace& workspace_;
    EditorTabs* editors_;
    TensorView* tensors_;
    QTabWidget* evidence_;
    Drawer* drawer_;
    QWidget* form_ = nullptr;
    QSplitter* columns_ = nullptr;
    std::string variant_;
};

} // namespace lathe::ui
