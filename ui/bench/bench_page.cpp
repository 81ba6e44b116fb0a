#include "bench_page.hpp"

#include "../editor/code_editor.hpp"
#include "../editor/editor_tabs.hpp"
#include "../limits/limit_tabs.hpp"
#include "../look/controls.hpp"
#include "../look/form.hpp"
#include "../state/errands.hpp"
#include "../state/steps.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "../tensors/tensor_view.hpp"
#include "assembly_view.hpp"
#include "drawer.hpp"
#include "form_rows.hpp"
#include "tensor_feed.hpp"
#include "verdict_panel.hpp"

#include <QSplitter>

namespace lathe::ui {

BenchPage::BenchPage(Workspace& workspace, Errands& errands, Steps& steps)
    : workspace_(workspace), editors_(new EditorTabs(workspace)), tensors_(new TensorView), evidence_(new QTabWidget),
      drawer_(new Drawer(workspace)) {
    withRole(this, "panel");
    auto* assembly = new AssemblyView(workspace, *editors_);
    evidence_->addTab(tensors_, Tr::tr("Tensors"));
    evidence_->addTab(assembly, Tr::tr("Assembly"));
    evidence_->addTab(makeRooflineTab(workspace), Tr::tr("Roofline"));
    evidence_->addTab(makeOccupancyTab(workspace), Tr::tr("Occupancy"));
    evidence_->addTab(makeCountersTab(workspace), Tr::tr("Counters"));

    auto* results = new QWidget;
    QVBoxLayout* column = makeColumn(results);
    column->addWidget(new VerdictPanel(workspace));
    column->addWidget(evidence_, 1);

    QSplitter* outputs = makeSplitter(Qt::Vertical, results, drawer_, 78);
    columns_ = makeSplitter(Qt::Horizontal, makeInputs(steps), outputs, 52);
    makeColumn(this)->addWidget(columns_);

    connect(evidence_, &QTabWidget::currentChanged, this,
            [this, assembly] { assembly->setActive(evidence_->currentWidget() == assembly); });
    new TensorFeed(workspace, *tensors_);
    connect(&workspace, &Workspace::compiledChanged, this, &BenchPage::revealVariant);
    connect(&steps, &Steps::tensorWanted, tensors_, &TensorView::choose);
    connect(&steps, &Steps::sourceWanted, this, [this](const std::string& file) { editors_->reveal(file, 0); });
    connect(tensors_, &TensorView::referenceRequested, &errands, &Errands::makeReference);
    connect(drawer_, &Drawer::problemChosen, this, [this](const Diagnostic& problem) {
        editors_->reveal(problem.file, problem.line, problem.column);
        editors_->current()->setFocus();
    });
}

QWidget* BenchPage::makeInputs(Steps& steps) {
    auto* form = new Form(Form::Headings::beside,
                          Tr::tr("Tensors, arguments and the launch appear here once the kernel compiles."));
    form_ = form;
    const auto refresh = [this, form, &steps] { form->setRows(formRowsOf(workspace_, steps)); };
    for (const auto signal : {&Workspace::setupChanged, &Workspace::compiledChanged, &Workspace::staleChanged}) {
        connect(&workspace_, signal, form, refresh);
    }
    connect(&workspace_.runner(), &Runner::opsListed, form, refresh);
    connect(&workspace_, &Workspace::typingWanted, form, &Form::commitTyping);
    connect(&steps, &Steps::selectionChanged, form, [form, &steps, refresh] {
        refresh();
        form->reveal(steps.selected() ? QString("step.%1.line").arg(*steps.selected()) : QString());
    });

    QSplitter* inputs = makeSplitter(Qt::Vertical, editors_, form, 72);

    // Until the user places the handle, the form takes the room that it needs. A pipeline's has a fixed share, so that
    // a step stays under the pointer when it unfolds.
    const auto fitting = connect(form, &Form::heightWanted, inputs, [this, inputs](int wanted) {
        const bool pipeline = workspace_.experiment().steps.size() > 1;
        const int most = inputs->height() * (workspace_.activeSource().empty() ? 70 : pipeline ? 56 : 40) / 100;
        const int height = pipeline ? most : std::min(wanted, most);
        inputs->setSizes({inputs->height() - height - inputs->handleWidth(), height});
    });
    connect(inputs, &QSplitter::splitterMoved, this, [fitting] { disconnect(fitting); });
    return inputs;
}

void BenchPage::addSideColumn(QWidget* side) {
    columns_->insertWidget(0, side);
    columns_->setCollapsible(0, true);
    columns_->setSizes({3900, 5200, 4800});
}

bool BenchPage::editsExperiment(const QWidget* widget) const {
    return form_->isAncestorOf(widget) || tensors_->isAncestorOf(widget);
}

void BenchPage::toggleAssembly() {
    evidence_->setCurrentIndex(evidence_->currentIndex() == 1 ? 0 : 1);
}

void BenchPage::revealVariant() {
    const auto& compiled = workspace_.compiled();
    const std::string& variant = workspace_.choices().variant;
    if (std::exchange(variant_, variant) != variant && compiled && compiled->steps.size() == 1 &&
        compiled->steps.front().kernel && !workspace_.document().manuscript().modified()) {
        editors_->reveal(compiled->steps.front().kernel->file, compiled->steps.front().kernel->line);
    }
}

} // namespace lathe::ui
