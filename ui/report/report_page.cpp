#include "report_page.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "pages_view.hpp"

#include <lathe/base/units.hpp>

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QRegularExpression>
#include <QScrollBar>
#include <QSplitter>
#include <QTextEdit>
#include <QTreeWidget>

namespace lathe::ui {

ReportPage::ReportPage(Workspace& workspace, Tuning& tuning)
    : workspace_(workspace), draft_(workspace, tuning), offers_(new QTreeWidget), view_(new PagesView),
      count_(makeElidedLabel({}, "remark")),
      export_(makeCommand(Tr::tr("Export"), themedIcon("export", Tone::onAccent),
                          Tr::tr("Write the report as a file (Ctrl+E)"), "primary")) {
    withRole(this, "panel");
    QSplitter* halves = makeSplitter(Qt::Horizontal, makeChoices(), makePreview(), 27);
    makeColumn(this)->addWidget(halves);
    connect(&draft_, &ReportDraft::offersChanged, this, &ReportPage::showOffers);
    connect(&draft_, &ReportDraft::pagesChanged, this, &ReportPage::showPages);
    showPages();
}

QWidget* ReportPage::makeChoices() {
    QFrame* panel = makeFrame("panel");
    QVBoxLayout* column = makeColumn(panel, {14, 10, 14, 12}, 6);

    QPushButton* add = makeButton(Tr::tr("Add files…"), "small");
    add->setToolTip(Tr::tr("Results of 'lathe bench', T4 results or Kernel Tuner caches"));
    connect(add, &QPushButton::clicked, this, &ReportPage::askForFiles);
    QHBoxLayout* header = makeRow();
    header->addWidget(makeLabel(Tr::tr("RESULTS"), "heading"), 1);
    header->addWidget(add);
    column->addLayout(header);
    offers_->setObjectName("offers");
    offers_->setAccessibleName(Tr::tr("Results to report on"));
    offers_->setColumnCount(2);
    offers_->setHeaderHidden(true);
    offers_->setRootIsDecorated(false);
    offers_->setUniformRowHeights(true);
    offers_->header()->setStretchLastSection(false);
    offers_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    offers_->header()->setSectionResizeMode(1, QHeaderView::ResizeToContents);
    connect(offers_, &QTreeWidget::itemChanged, this, [this](QTreeWidgetItem* item) {
        draft_.tick(item->data(0, Qt::UserRole).toString(), item->checkState(0) == Qt::Checked);
    });
    column->addWidget(offers_, 5);

    auto* title = new QLineEdit(draft_.settings().title, panel);
    title->setObjectName("report title");
    title->setAccessibleName(Tr::tr("Title"));
    title->setPlaceholderText(Tr::tr("The results' own"));
    connect(title, &QLineEdit::textChanged, this,
            [this](const QString& text) { change([&](Material& settings) { settings.title = text; }); });
    auto* notes = withRole(new QTextEdit(panel), "prose");
    notes->setObjectName("report notes");
    notes->setAccessibleName(Tr::tr("Notes"));
    notes->setAcceptRichText(false);
    notes->setTabChangesFocus(true);
    notes->setPlaceholderText(Tr::tr("What was measured, and why"));
    notes->setPlainText(draft_.settings().notes);
    notes->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    notes->setMinimumHeight(scaled(56));
    connect(notes, &QTextEdit::textChanged, this,
            [this, notes] { change([&](Material& settings) { settings.notes = notes->toPlainText(); }); });
    const auto heading = [&](const QString& text) {
        column->addSpacing(8);
        column->addWidget(makeLabel(text, "heading"));
    };
    heading(Tr::tr("TITLE"));
    column->addWidget(title);
    heading(Tr::tr("NOTES"));
    column->addWidget(notes, 2);
    heading(Tr::tr("SECTIONS"));
    column->addLayout(makeSections());
    return panel;
}

QLayout* ReportPage::makeSections() {
    auto* grid = new QGridLayout;
    grid->setSpacing(4);
    // In the order of Section.
    const QStringList names{Tr::tr("Summary"), Tr::tr("Comparison"),    Tr::tr("Throughput"), Tr::tr("Devices"),
                            Tr::tr("Tables"),  Tr::tr("Distributions"), Tr::tr("Roofline"),   Tr::tr("Tuning"),
                            Tr::tr("Source"),  Tr::tr("Method"),        Tr::tr("Environment")};
    for (int index = 0; index < names.size(); ++index) {
        const auto section = static_cast<Section>(index);

        auto* box = new QCheckBox(names[index]);
        box->setChecked(draft_.settings().has(section));
        connect(box, &QCheckBox::toggled, this, [this, section](bool on) {
            change([&](Material& settings) {
                if (on) {
                    settings.omitted.erase(section);
                } else {
                    settings.omitted.insert(section);
                }
            });
        });
        grid->addWidget(box, index / 3, index % 3);
    }
    return grid;
}

QWidget* ReportPage::makePreview() {
    QComboBox* paper = makePicker(Tr::tr("Paper"), "small");
    paper->addItems({"A4", Tr::tr("Letter")});
    paper->setCurrentIndex(static_cast<int>(draft_.settings().paper));
    connect(paper, &QComboBox::currentIndexChanged, this,
            [this](int index) { change([&](Material& settings) { settings.paper = static_cast<Paper>(index); }); });
    auto* menu = new QMenu(this);
    for (const FormatInfo& info : reportFormats()) {
        QAction* action = menu->addAction(info.label + "…");
        action->setObjectName("export " + info.name);
        connect(action, &QAction::triggered, this, [this, &info] { askToExport(info); });
    }
    export_->setMenu(menu);
    QFrame* bar = makeFrame("headline");
    QHBoxLayout* row = makeRow(bar, {18, 7, 14, 7});
    row->addWidget(makeLabel(Tr::tr("PREVIEW"), "heading"));
    row->addWidget(count_, 1);
    row->addWidget(paper);
    row->addWidget(export_);
    auto* preview = new QWidget;
    QVBoxLayout* column = makeColumn(preview);
    column->addWidget(bar);
    column->addWidget(view_, 1);
    return preview;
}

void ReportPage::change(const std::function<void(Material&)>& edit) {
    Material settings = draft_.settings();
    edit(settings);
    draft_.setSettings(settings);
}

void ReportPage::showOffers() {
    const QSignalBlocker quiet(offers_);
    const int scrolled = offers_->verticalScrollBar()->value();
    offers_->clear();
    QString group;
    for (const ReportDraft::Offer& offer : draft_.offers()) {
        if (std::exchange(group, offer.group) != offer.group) {
            auto heading = std::make_unique<QTreeWidgetItem>(QStringList{group});
            heading->setFlags(Qt::NoItemFlags);
            offers_->addTopLevelItem(heading.release());
            offers_->topLevelItem(offers_->topLevelItemCount() - 1)->setFirstColumnSpanned(true);
        }
        auto item = std::make_unique<QTreeWidgetItem>(QStringList{offer.name, offer.detail});
        item->setData(0, Qt::UserRole, offer.key);
        item->setToolTip(0, plainToolTip(offer.key.startsWith("file:") ? offer.key.mid(5) : offer.name));
        item->setCheckState(0, draft_.ticked(offer.key) ? Qt::Checked : Qt::Unchecked);
        item->setTextAlignment(1, Qt::AlignRight | Qt::AlignVCenter);
        item->setIcon(0, offer.status ? iconOf(*offer.status) : QIcon());
        offers_->addTopLevelItem(item.release());
    }
    offers_->verticalScrollBar()->setValue(scrolled);
}

void ReportPage::showPages() {
    const std::shared_ptr<const Pages>& pages = draft_.pages();
    view_->setPages(
        pages,
        draft_.offers().empty()
            ? Tr::tr("There is nothing to report on yet.\nRun (Ctrl+R), benchmark (Ctrl+Shift+R) or tune (F6) an "
                     "experiment, or add a result file.")
            : Tr::tr("Tick the results that go into the report."));
    count_->setText(pages ? Tr::plural("%1 page(s)", pages->pages.size()) : "");
    export_->setEnabled(pages != nullptr);
}

void ReportPage::offerExports() {
    if (export_->isEnabled()) {
        export_->menu()->popup(export_->mapToGlobal(export_->rect().bottomLeft()));
    }
}

void ReportPage::askForFiles() {
    QFileDialog* dialog = makeFileDialog(window(), Tr::tr("Add results to the report"),
                                         workspace_.document().workingFolder(), [](const auto&) {});
    dialog->setFileMode(QFileDialog::ExistingFiles);
    dialog->setNameFilters({Tr::tr("Results (*.json *.gz)"), Tr::tr("All files (*)")});
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& files) {
        for (const QString& file : files) {
            draft_.addFile(file.toStdString());
        }
    });
    dialog->open();
}

void ReportPage::askToExport(const FormatInfo& info) {
    QFileDialog* dialog = makeFileDialog(
        window(), Tr::tr("Export the report as %1").arg(info.label), workspace_.document().workingFolder(),
        [this, format = info.format](const auto& file) { draft_.exportTo(file, format); });
    static const QRegularExpression others(R"(\W+)", QRegularExpression::UseUnicodePropertiesOption);
    QStringList words =
        (draft_.pages() ? draft_.pages()->title : QString()).toLower().left(60).split(others, Qt::SkipEmptyParts);
    if (!words.contains("report")) {
        words << "report";
    }
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(info.label + " (*" + info.endings.join(" *") + ")");
    dialog->setDefaultSuffix(info.endings.front());
    dialog->selectFile(words.join('-') + info.endings.front());
    dialog->open();
}

void ReportPage::showEvent(QShowEvent* /*event*/) {
    draft_.setWatched(true);
}

void ReportPage::hideEvent(QHideEvent* /*event*/) {
    draft_.setWatched(false);
}

} // namespace lathe::ui
