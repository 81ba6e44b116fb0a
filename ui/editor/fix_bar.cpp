#include "fix_bar.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/experiment/experiment_edit.hpp>

#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>

namespace lathe::ui {

FixBar::FixBar(Workspace& workspace)
    : workspace_(workspace), message_(makeElidedLabel()), value_(withRole(new QLineEdit, "field")),
      button_(makeButton({}, "small")) {
    withRole(this, "alert");
    value_->setPlaceholderText(Tr::tr("value"));
    value_->setMaximumWidth(120);
    QHBoxLayout* layout = makeRow(this, {14, 6, 10, 6});
    layout->addWidget(message_, 1);
    layout->addWidget(value_);
    layout->addWidget(button_);
    connect(&workspace, &Workspace::diagnosticsChanged, this, &FixBar::refresh);
    connect(value_, &QLineEdit::returnPressed, this, &FixBar::accept);
    connect(button_, &QPushButton::clicked, this, &FixBar::accept);
    hide();
}

void FixBar::refresh() {
    for (const Diagnostic& diagnostic : workspace_.diagnostics()) {
        if (diagnostic.missing_name.empty() && diagnostic.missing_header.empty()) {
            continue;
        }
        if (std::exchange(missingName_, diagnostic.missing_name) != diagnostic.missing_name) {
            value_->clear();
        }
        const bool define = !missingName_.empty();
        message_->setText(define ? Tr::tr("%1 is not defined. Did the host code supply it?").arg(toQt(missingName_))
                                 : Tr::tr("%1 was not found.").arg(toQt(diagnostic.missing_header)));
        button_->setText(define ? Tr::tr("Add as a parameter") : Tr::tr("Add an include folder…"));
        value_->setVisible(define);
        show();
        return;
    }
    hide();
}

void FixBar::accept() {
    if (missingName_.empty()) {
        QFileDialog* dialog =
            makeFileDialog(window(), Tr::tr("Add an include folder"), workspace_.document().workingFolder(),
                           [this](const auto& folder) { addIncludeFolder(folder); });
        dialog->setFileMode(QFileDialog::Directory);
        dialog->open();
        return;
    }
    const QString value = value_->text().trimmed();
    if (value.isEmpty()) {
        value_->setFocus();
        return;
    }
    bool number = false;
    value.toDouble(&number);
    const std::string entry = number ? toml_formula(value.toStdString()) : toml_string(value.toStdString());
    workspace_.editExperiment([&](const std::string& text) {
        return set_value(text, {"params", missingName_}, toml_array({entry}));
    });
}

void FixBar::addIncludeFolder(const std::filesystem::path& folder) {
    const std::string option = "-I" + workspace_.document().manuscript().nameFor(folder).string();
    workspace_.editExperiment([&](std::string text) {
        for (std::size_t step = 0; step < workspace_.experiment().steps.size(); ++step) {
            const StepKeys keys = workspace_.keysOf(step);
            if (!keys.source) {
                continue;
            }
            const auto old = keys.options.value_or(Placed<std::vector<std::string>>{{}, {"step", step, "options"}});
            std::vector<std::string> options = old.value;
            options.push_back(option);
            std::transform(options.begin(), options.end(), options.begin(), toml_string);
            text = set_value(text, old.path, toml_array(options));
        }
        return text;
    });
}

} // namespace lathe::ui
