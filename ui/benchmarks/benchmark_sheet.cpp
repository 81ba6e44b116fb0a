#include "benchmark_sheet.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "benchmarks.hpp"

#include <lathe/base/units.hpp>
#include <lathe/benchmark/plan.hpp>
#include <lathe/compute/device_host.hpp>

#include <QComboBox>
#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QToolButton>

namespace lathe::ui {

BenchmarkSheet::BenchmarkSheet(QWidget* window, Workspace& workspace, Benchmarks& benchmarks)
    : Sheet(window, {680, 560}), workspace_(workspace), benchmarks_(benchmarks),
      subject_(makePicker(Tr::tr("What to measure"))), about_(makeLabel({}, "muted")), rows_(new QGridLayout),
      count_(makeLabel({}, "muted")),
      start_(makeCommand(Tr::tr("Start"), themedIcon("run", Tone::onAccent), Tr::tr("Return"), "primary")) {
    QHBoxLayout* header = makeRow();
    header->addWidget(makeLabel(Tr::tr("Benchmark"), "title"), 1);
    header->addWidget(makeCloser());
    about_->setWordWrap(true);
    count_->setWordWrap(true);
    count_->setObjectName("cases");
    rows_->setHorizontalSpacing(14);
    rows_->setVerticalSpacing(6);
    rows_->setColumnStretch(2, 1);
    QFrame* form = makeFrame("panel");
    QVBoxLayout* inside = makeColumn(form, {14, 12, 14, 12});
    inside->addLayout(rows_);
    inside->addStretch();
    auto* scroller = new QScrollArea;
    scroller->setWidget(form);
    scroller->setWidgetResizable(true);
    scroller->setFocusPolicy(Qt::NoFocus);
    QHBoxLayout* footer = makeRow();
    footer->addWidget(count_, 1);
    footer->addWidget(start_);
    QVBoxLayout* layout = makeColumn(panel(), {24, 18, 24, 20}, 12);
    layout->addLayout(header);
    layout->addWidget(subject_);
    layout->addWidget(about_);
    layout->addWidget(scroller, 1);
    layout->addLayout(footer);
    setFocusProxy(subject_);

    connect(subject_, &QComboBox::activated, this, &BenchmarkSheet::layOut);
    connect(start_, &QPushButton::clicked, this, [this] {
        dismiss();
        benchmarks_.start(sweep(), suite(), toggled_["spread"]);
    });
    connect(&benchmarks, &Benchmarks::counted, this, [this](std::size_t cases, const QString& problem) {
        if (start_->isEnabled()) {
            count_->setText(cases > 0 ? Tr::plural("%1 case(s). Each is checked, and timed cold and in batches.", cases)
                                      : problem);
            start_->setEnabled(cases > 0);
        }
    });
    connect(&benchmarks, &Benchmarks::changed, this, [this] {
        if (isVisible()) {
            count();
        }
    });
    connect(&workspace.document(), &Document::opened, this, [this] {
        typed_.clear();
        toggled_.clear();
        subject_->setCurrentIndex(0);
        dismiss();
    });
    connect(&workspace.runner(), &Runner::hardwareChanged, this, [this] {
        if (isVisible()) {
            layOut();
        }
    });
}

void BenchmarkSheet::offer() {
    if (!workspace_.document().isOpen()) {
        return;
    }
    emit workspace_.typingWanted();
    if (subject_->count() == 0) {
        subject_->addItem({});
        for (const BenchmarkSuite& builtIn : built_in_suites()) {
            subject_->addItem(Tr::tr("Suite: %1").arg(toQt(builtIn.name)), toQt(builtIn.name));
            subject_->setItemData(subject_->count() - 1, toQt(builtIn.description), Qt::ToolTipRole);
        }
    }
    subject_->setItemText(0, Tr::tr("This experiment: %1").arg(workspace_.title().left(60)));
    layOut();
    present();
}

void BenchmarkSheet::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        start_->click();
    }
    Sheet::keyPressEvent(event);
}

std::string BenchmarkSheet::suite() const {
    return subject_->currentData().toString().toStdString();
}

void BenchmarkSheet::layOut() {
    clearLayout(rows_);
    row_ = 0;
    heading_.clear();
    values_.clear();
    variants_.clear();
    devices_.clear();
    about_->setText(suite().empty()
                        ? Tr::tr("A list such as 256, 512, 1024 sweeps a value. An empty field keeps what it shows.")
                        : subject_->currentData(Qt::ToolTipRole).toString());
    addChoices();
    if (suite().empty()) {
        addValues();
    }
    count();
}

void BenchmarkSheet::addRow(const QString& heading, QWidget* name, QWidget* field) {
    if (std::exchange(heading_, heading) != heading) {
        if (row_ > 0) {
            rows_->addItem(new QSpacerItem(0, scaled(6)), row_++, 0);
        }
        rows_->addWidget(makeLabel(heading, "heading"), row_, 0);
    }
    if (field == nullptr) {
        rows_->addWidget(name, row_++, 1, 1, 2, Qt::AlignLeft);
        return;
    }
    rows_->addWidget(name, row_, 1);
    rows_->addWidget(field, row_++, 2);
}

QToolButton* BenchmarkSheet::addToggle(const QString& heading, const QString& text, const QString& key, bool usually) {
    QToolButton* toggle = makeChip(text);
    toggle->setObjectName(key);
    toggle->setAutoExclusive(false);
    toggle->setFocusPolicy(Qt::StrongFocus);
    toggle->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    const auto mark = [toggle](bool on) {
        toggle->setIcon(themedIcon(on ? "correct" : "plus", on ? Tone::accent : Tone::muted));
    };
    toggle->setChecked(toggled_.contains(key) ? toggled_[key] : usually);
    mark(toggle->isChecked());
    connect(toggle, &QToolButton::toggled, this, [this, key, mark](bool on) {
        toggled_[key] = on;
        mark(on);
        count();
    });
    addRow(heading, toggle, nullptr);
    return toggle;
}

void BenchmarkSheet::addChoices() {
    const std::optional<Hardware> chosen = workspace_.device();
    const std::vector<std::string>& runnable = workspace_.outline().runnable;
    for (const Hardware& device : workspace_.runner().hardware().devices) {
        if (!suite().empty() || runnable.empty() || std::ranges::count(runnable, device.framework) > 0) {
            QToolButton* toggle =
                addToggle(Tr::tr("DEVICES"), frameworkName(device.id()) + " · " + toQt(device.name).left(56),
                          "device " + toQt(device.id()), chosen && chosen->id() == device.id());
            toggle->setToolTip(plainToolTip(toQt(device.id())));
            devices_.emplace_back(device.id(), toggle);
        }
    }
    const auto isTwin = [&](const Hardware& other) {
        return chosen && other.id() != chosen->id() && host_of(other) == host_of(*chosen) && alike(other, *chosen);
    };
    if (std::ranges::any_of(workspace_.runner().hardware().devices, isTwin)) {
        addToggle(Tr::tr("DEVICES"), Tr::tr("Share the cases among devices that are alike"), "spread", false);
    }
    std::vector<std::string> names = suite().empty() ? workspace_.experiment().variants() : std::vector<std::string>();
    if (!names.empty()) {
        names.emplace(names.begin(), default_variant);
    }
    variants_.reserve(names.size());
    for (const std::string& name : names) {
        variants_.emplace_back(name, addToggle(Tr::tr("VARIANTS"), toQt(name).left(56), "variant " + toQt(name), true));
    }
}

void BenchmarkSheet::addValues() {
    const Experiment& experiment = workspace_.experiment();
    const auto add = [&](const QString& heading, const std::string& name, std::string usual) {
        const auto swept = std::ranges::find(experiment.sweep, name, &Named<Formula>::name);
        if (const auto chosen = workspace_.choices().values.find(name); chosen != workspace_.choices().values.end()) {
            usual = chosen->second;
        }
        QLineEdit* field = values_[name] = withRole(new QLineEdit(typed_[name]), "field");
        field->setObjectName("sweep " + toQt(name));
        field->setAccessibleName(Tr::tr("Values of %1").arg(toQt(name)));
        field->setPlaceholderText(toQt(swept != experiment.sweep.end() ? swept->value.value : usual));
        connect(field, &QLineEdit::textChanged, this, [this, name](const QString& text) {
            typed_[name] = text;
            count();
        });
        addRow(heading, makeLabel(toQt(name).left(24), "code"), field);
    };
    for (const Named<Formula>& size : experiment.sizes) {
        add(Tr::tr("SIZES"), size.name, size.value.value);
    }
    for (const Named<ParameterSpec>& parameter : experiment.params) {
        const auto options = workspace_.outline().options.find(parameter.name);
        const bool known = options != workspace_.outline().options.end() && !options->second.empty();
        add(Tr::tr("PARAMETERS"), parameter.name, known ? options->second.front() : "");
    }
}

Sweep BenchmarkSheet::sweep() const {
    const auto checked = [](const std::vector<std::pair<std::string, QToolButton*>>& toggles) {
        std::vector<std::string> names;
        for (const auto& [name, toggle] : toggles) {
            if (toggle->isChecked()) {
                names.push_back(name);
            }
        }
        return names;
    };
    Sweep wanted{.devices = checked(devices_), .variants = checked(variants_)};
    if (!suite().empty()) {
        return wanted;
    }
    wanted.projects = {workspace_.document().manuscript().project()};
    wanted.values = workspace_.choices().values;
    for (const Named<Formula>& swept : workspace_.experiment().sweep) {
        wanted.values.erase(swept.name);
    }
    for (const auto& [name, field] : values_) {
        if (const QString text = field->text().trimmed(); !text.isEmpty()) {
            wanted.values[name] = (text.contains(',') && !text.startsWith('[') ? '[' + text + ']' : text).toStdString();
        }
    }
    return wanted;
}

void BenchmarkSheet::count() {
    const Sweep wanted = sweep();
    const QString lack = benchmarks_.running()    ? Tr::tr("A benchmark is under way. Stop it first.")
                         : wanted.devices.empty() ? Tr::tr("Choose a device.")
                         : wanted.variants.empty() && !variants_.empty() ? Tr::tr("Choose a variant.")
                                                                         : "";
    start_->setEnabled(lack.isEmpty());
    count_->setText(lack);
    if (lack.isEmpty()) {
        benchmarks_.count(wanted, suite());
    }
}

} // namespace lathe::ui
