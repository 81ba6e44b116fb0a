#include "help_window.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"
#include "page_view.hpp"

#include <QDesktopServices>
#include <QLineEdit>
#include <QScreen>
#include <QShortcut>
#include <QTreeView>

namespace lathe::ui {

HelpWindow::HelpWindow(QWidget* owner)
    : QWidget(owner, Qt::Window), search_(new QLineEdit), model_(new TableModel({{Tr::tr("PAGE")}}, this)),
      list_(makeTable(model_, Tr::tr("No page has that."))), view_(new PageView) {
    setWindowTitle(Tr::tr("Manual"));
    search_->setObjectName("Search the manual");
    search_->setAccessibleName(Tr::tr("Search the manual"));
    search_->setPlaceholderText(Tr::tr("Search"));
    search_->addAction(themedIcon("search"), QLineEdit::LeadingPosition);
    list_->setObjectName("manual pages");
    list_->setAccessibleName(Tr::tr("Pages"));
    list_->setHeaderHidden(true);
    QFrame* backdrop = makeFrame("panel");
    QVBoxLayout* side = makeColumn(nullptr, {}, 8);
    side->addWidget(search_);
    side->addWidget(list_, 1);
    QHBoxLayout* row = makeRow(backdrop, {12, 12, 12, 12}, 12);
    row->addLayout(side, 22);
    row->addWidget(view_, 78);
    makeColumn(this)->addWidget(backdrop);
    resize(QSize(scaled(1080), scaled(800)).boundedTo(screen()->availableSize() * 0.9));

    connect(new QShortcut(QKeySequence::Cancel, this), &QShortcut::activated, this, &QWidget::close);
    connect(new QShortcut(QKeySequence::Find, this), &QShortcut::activated, search_, qOverload<>(&QWidget::setFocus));
    connect(search_, &QLineEdit::textChanged, this, &HelpWindow::listPages);
    connect(view_, &QTextBrowser::anchorClicked, this, &HelpWindow::follow);
    connect(&Theme::instance(), &Theme::changed, this, &HelpWindow::showPage);
    connect(list_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid() && listed_[index.row()] != page_) {
            page_ = listed_[index.row()];
            anchor_.clear();
            showPage();
        }
    });
    connect(&reader_, &Lane::failed, view_, &QTextEdit::setPlainText);
    reader_.post([this](const auto&) -> Lane::Reply {
        return [this, read = readManual()] {
            pages_ = read;
            listPages();
        };
    });
}

void HelpWindow::visit(const QString& link) {
    page_ = link.startsWith('#') ? page_ : link.section('#', 0, 0);
    anchor_ = link.section('#', 1);
    show();
    raise();
    activateWindow();
    const QSignalBlocker quiet(search_);
    search_->clear();
    listPages();
}

void HelpWindow::listPages() {
    std::vector<TableRow> rows;
    listed_.clear();
    for (const ManualPage& entry : pages_) {
        if (entry.markdown.simplified().contains(search_->text().simplified(), Qt::CaseInsensitive)) {
            rows.push_back({{entry.title}});
            listed_ << entry.file;
        }
    }
    model_->setRows(std::move(rows));
    page_ = listed_.empty() || listed_.contains(page_) ? page_ : listed_.front();
    list_->setCurrentIndex(model_->index(static_cast<int>(listed_.indexOf(page_)), 0));
    showPage();
}

void HelpWindow::showPage() {
    for (const ManualPage& entry : pages_) {
        if (entry.file == page_) {
            view_->setPage(entry.markdown);
            view_->scrollToHeading(anchor_);
            view_->mark(search_->text().simplified());
        }
    }
}

void HelpWindow::follow(const QUrl& link) {
    if (link.scheme() == "https") {
        QDesktopServices::openUrl(link);
    } else if (link.path().endsWith(".html")) {
        QDesktopServices::openUrl(QUrl::fromLocalFile(manualFolder() + '/' + link.path()));
    } else if (link.path().isEmpty() || link.path().endsWith(".md")) {
        visit(link.toString());
    }
}

} // namespace lathe::ui
