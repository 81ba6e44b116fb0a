#include "assembly_view.hpp"

#include "../editor/code_editor.hpp"
#include "../editor/editor_tabs.hpp"
#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/base/units.hpp>

#include <QComboBox>

namespace lathe::ui {
namespace {

QString resourcesOf(const KernelInfo& kernel) {
    QStringList parts{toQt(kernel.name)};
    if (kernel.registers) {
        parts << Tr::plural("%1 register(s)", *kernel.registers);
    }
    const auto add = [&](const std::optional<std::size_t>& bytes, const QString& what) {
        if (bytes) {
            parts << what.arg(toQt(format_bytes(*bytes)));
        }
    };
    add(kernel.spill_bytes, Tr::tr("%1 spilled"));
    add(kernel.local_bytes, Tr::tr("%1 local memory"));
    add(kernel.private_bytes > 0U ? kernel.private_bytes : std::nullopt, Tr::tr("%1 private"));
    return parts.join("  ·  ");
}

} // namespace

AssemblyView::AssemblyView(Workspace& workspace, EditorTabs& editors)
    : workspace_(workspace), editors_(editors), languages_(makePicker(Tr::tr("Language"), "small")),
      architectures_(makePicker(Tr::tr("Architecture"), "small")), resources_(makeElidedLabel({}, "muted")),
      listing_(new CodeEditor(Dialect::assembly, {})) {
    listing_->setReadOnly(true);
    listing_->SendScintilla(QsciScintillaBase::SCI_SETUNDOCOLLECTION, 0);
    resources_->setObjectName("resources");
    architectures_->addItem(Tr::tr("For this device"), QString());
    listing_->setAccessibleName(Tr::tr("Assembly"));
    architectures_->setToolTip(Tr::tr("Compile for a GPU that this machine need not have"));
    QHBoxLayout* controls = makeRow(nullptr, {16, 10, 16, 8}, 6);
    controls->addWidget(architectures_);
    controls->addWidget(languages_);
    controls->addSpacing(6);
    controls->addWidget(resources_, 1);
    QVBoxLayout* layout = makeColumn(this);
    layout->addLayout(controls);
    layout->addWidget(listing_, 1);

    connect(&workspace, &Workspace::compiledChanged, this, &AssemblyView::refresh);
    connect(&workspace.runner(), &Runner::architecturesListed, this, [this](const std::vector<std::string>& names) {
        for (const std::string& name : architectures_->count() == 1 ? names : std::vector<std::string>()) {
            architectures_->addItem(Tr::tr("For %1").arg(toQt(name)), toQt(name));
        }
    });
    connect(&workspace.document(), &Document::opened, this, [this] { architectures_->setCurrentIndex(0); });
    connect(architectures_, &QComboBox::activated, this, &AssemblyView::request);
    connect(languages_, &QComboBox::activated, this, &AssemblyView::refresh);
    connect(&editors, &EditorTabs::cursorMoved, this, &AssemblyView::followSource);
    connect(listing_, &CodeEditor::cursorPositionChanged, this, &AssemblyView::followListing);
    refresh();
}

void AssemblyView::setActive(bool active) {
    active_ = active;
    request();
    if (active && architectures_->count() == 1) {
        workspace_.runner().listArchitectures();
    }
    followSource();
    refresh();
}

void AssemblyView::request() {
    workspace_.wantAssembly(active_, architectures_->currentData().toString().toStdString());
}

void AssemblyView::refresh() {
    if (!active_) {
        return;
    }
    const auto& compiled = workspace_.compiled();
    const QString chosen = languages_->currentText();
    std::vector<const Assembly*> listings;
    std::vector<const StepResult*> owners;
    languages_->clear();
    for (std::size_t index = 0; compiled && index < compiled->steps.size(); ++index) {
        const StepResult& step = compiled->steps[index];
        for (const Assembly& listing : step.assembly) {
            languages_->addItem(toQt(compiled->steps.size() == 1
                                         ? listing.language
                                         : std::to_string(index + 1) + " " + step.name + ": " + listing.language));
            listings.push_back(&listing);
            owners.push_back(&step);
        }
    }
    languages_->setCurrentText(chosen);
    languages_->setVisible(!listings.empty());
    const int index = languages_->currentIndex();
    assembly_ = index < 0 ? Assembly() : *listings[index];
    resources_->setText(index >= 0 && owners[index]->kernel ? resourcesOf(*owners[index]->kernel) : QString());
    resources_->setToolTip(plainToolTip(resources_->text()));
    const bool coming = !workspace_.idle() && (!compiled || compiled->status == Status::compiled);
    listing_->setPlaceholder(coming                      ? Tr::tr("Compiling…")
                             : !compiled                 ? Tr::tr("Press Ctrl+B to compile.")
                             : compiled->message.empty() ? Tr::tr("The compiler gave no assembly for this experiment.")
                                                         : toSentence(compiled->message));
    linking_ = true;
    listing_->setContents(assembly_.text());
    listing_->viewport()->update();
    linking_ = false;
    followSource();
}

std::vector<int> AssemblyView::tintFrom(const std::string& file, int line) {
    std::vector<int> lines;
    for (std::size_t index = 0; index < assembly_.lines.size(); ++index) {
        if (line > 0 && assembly_.lines[index].line == line && assembly_.lines[index].file == file) {
            lines.push_back(static_cast<int>(index) + 1);
        }
    }
    listing_->tintLines(lines);
    return lines;
}

void AssemblyView::followSource() {
    CodeEditor* source = editors_.current();
    if (linking_ || source == nullptr) {
        return;
    }
    const std::vector<int> lines =
        active_ ? tintFrom(editors_.currentFile(), source->currentLine()) : std::vector<int>();
    source->tintLines(lines.empty() ? lines : std::vector{source->currentLine()});
    if (!lines.empty()) {
        constexpr int context = 4;
        listing_->setFirstVisibleLine(std::max(lines.front() - context, 0));
    }
}

void AssemblyView::followListing() {
    const auto index = static_cast<std::size_t>(listing_->currentLine() - 1);
    if (linking_ || index >= assembly_.lines.size()) {
        return;
    }
    const Assembly::Line& origin = assembly_.lines[index];
    linking_ = true;
    tintFrom(origin.file, origin.line);
    editors_.reveal(origin.file, origin.line);
    if (CodeEditor* source = editors_.current()) {
        source->tintLines(editors_.currentFile() == origin.file ? std::vector{origin.line} : std::vector<int>());
    }
    linking_ = false;
}

} // namespace lathe::ui
