#include "op_browser.hpp"

#include "../devices/support_table.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/runner.hpp"
#include "../state/strings.hpp"

#include <lathe/engine/engine.hpp>

#include <QKeyEvent>
#include <QLineEdit>
#include <QPushButton>
#include <QScrollArea>
#include <QTreeView>

namespace lathe::ui {
namespace {

/// Rich text, in which whatever a plugin says stays plain.
class Page {
public:
    void paragraph(const QString& text, const QString& style) {
        html_ += QString("<p style='margin:0 0 8px 0; %1'>%2</p>").arg(style, text.toHtmlEscaped());
    }

    void table(const QString& heading, const std::vector<std::pair<QString, QString>>& rows) {
        if (rows.empty()) {
            return;
        }
        const QString muted = "color:" + colour(Tone::muted).name();
        html_ += QString("<p style='margin:12px 0 3px 0; font-size:%1px; font-weight:600; %2'>%3</p><table>")
                     .arg(QString::number(scaled(11)), muted, heading);
        for (const auto& row : rows) {
            html_ += QString("<tr><td style='%1; white-space:pre; padding:2px 10px 1px 0'>%2</td>"
                             "<td style='font-size:%3px; padding-top:2px; %4'>%5</td></tr>")
                         .arg(code(12), row.first.toHtmlEscaped(), QString::number(scaled(12)), muted,
                              row.second.toHtmlEscaped());
        }
        html_ += "</table>";
    }

    [[nodiscard]] static QString code(int pixels) {
        return QString("font-family:\"JetBrains Mono\"; font-size:%1px").arg(scaled(pixels));
    }
    [[nodiscard]] const QString& html() const { return html_; }

private:
    QString html_;
};

QString pageOf(const OpInfo& op, const OpCatalog& catalog, const std::vector<Hardware>& devices) {
    Page page;
    page.paragraph(toQt(op.name), QString("font-size:%1px; font-weight:600").arg(scaled(19)));
    for (const QString& equation : toQt(op.formula).split("; ")) {
        page.paragraph(equation, Page::code(13) + "; color:" + colour(Tone::accent).name());
    }
    page.paragraph(toSentence(op.summary), {});
    std::vector<std::pair<QString, QString>> rows;
    for (const auto* operands : {&op.inputs, &op.outputs}) {
        for (const Operand& operand : *operands) {
            rows.emplace_back(toQt(operand.name),
                              toQt(operand.help) + (operand.optional ? ' ' + Tr::tr("(optional)") : ""));
        }
        page.table(operands == &op.inputs ? Tr::tr("INPUTS") : Tr::tr("OUTPUTS"), std::exchange(rows, {}));
    }
    for (const AttributeInfo& attribute : op.attributes) {
        rows.emplace_back(toQt(attribute.name), toQt(attribute.help));
    }
    page.table(Tr::tr("ATTRIBUTES"), std::exchange(rows, {}));
    for (const Hardware& device : devices) {
        const Support support = supportOf(catalog, op.name, device.id());
        rows.emplace_back(toQt(device.id()), support.implementations.empty()
                                                 ? Tr::tr("none")
                                                 : support.implementations.join(", ") + "  ·  " + support.types);
    }
    page.table(Tr::tr("IMPLEMENTATIONS"), rows);
    return page.html();
}

} // namespace

OpBrowser::OpBrowser(Runner& runner, const QString& action)
    : runner_(runner), query_(new QLineEdit),
      model_(new TableModel(
          {{.title = Tr::tr("OP"), .code = true}, {Tr::tr("PLUGIN")}, {.title = Tr::tr("FORMULA"), .code = true}},
          this)),
      table_(makeTable(model_, Tr::tr("No op to show."))), details_(new QLabel),
      choose_(makeButton(action, "primary")) {
    query_->setObjectName(action);
    query_->setPlaceholderText(Tr::tr("Loading the ops…"));
    query_->addAction(themedIcon("search"), QLineEdit::LeadingPosition);
    table_->setFocusPolicy(Qt::NoFocus);
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    details_->setTextFormat(Qt::RichText);
    details_->setWordWrap(true);
    details_->setAlignment(Qt::AlignTop);
    details_->setContentsMargins(0, 0, 6, 0);
    auto* scroller = new QScrollArea;
    scroller->setWidget(withRole(details_, "panel"));
    scroller->setWidgetResizable(true);

    QFrame* left = makeFrame("card");
    QVBoxLayout* listing = makeColumn(left, {8, 8, 8, 8}, 6);
    listing->addWidget(query_);
    listing->addWidget(table_, 1);
    QFrame* right = makeFrame("card");
    QVBoxLayout* about = makeColumn(right, {16, 14, 12, 12}, 10);
    about->addWidget(scroller, 1);
    about->addWidget(choose_);
    QHBoxLayout* layout = makeRow(this, {18, 0, 18, 18}, 12);
    layout->addWidget(left, 3);
    layout->addWidget(right, 2);
    setFocusProxy(query_);

    connect(&runner, &Runner::opsListed, this, &OpBrowser::list);
    connect(&Theme::instance(), &Theme::changed, this, &OpBrowser::describe);
    connect(query_, &QLineEdit::textChanged, this, &OpBrowser::list);
    connect(query_, &QLineEdit::returnPressed, this, &OpBrowser::choose);
    connect(table_, &QTreeView::doubleClicked, this, &OpBrowser::choose);
    connect(choose_, &QPushButton::clicked, this, &OpBrowser::choose);
    connect(table_->selectionModel(), &QItemSelectionModel::currentChanged, this, &OpBrowser::describe);
    describe();
}

void OpBrowser::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    runner_.listOps();
    query_->clear();
    query_->setFocus();
}

void OpBrowser::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Up || event->key() == Qt::Key_Down) {
        const QModelIndex next = model_->index(table_->currentIndex().row() + (event->key() == Qt::Key_Up ? -1 : 1), 0);
        table_->setCurrentIndex(next.isValid() ? next : table_->currentIndex());
    } else {
        QWidget::keyPressEvent(event);
    }
}

void OpBrowser::list() {
    if (!runner_.catalog()) {
        return;
    }
    query_->setPlaceholderText(Tr::plural("Search %1 op(s)", runner_.catalog()->ops.size()));
    const QString query = query_->text().trimmed();
    const QStringList words = query.split(' ', Qt::SkipEmptyParts);
    listed_.clear();
    for (const OpInfo& op : runner_.catalog()->ops) {
        const QString text = toQt(op.name + ' ' + op.plugin + ' ' + op.summary);
        if (std::all_of(words.begin(), words.end(),
                        [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); })) {
            listed_.push_back(&op);
        }
    }
    const auto rank = [&](const OpInfo* op) {
        return std::pair(!toQt(op->name).startsWith(query, Qt::CaseInsensitive), query.isEmpty() ? op->plugin : "");
    };
    std::stable_sort(listed_.begin(), listed_.end(),
                     [&](const OpInfo* a, const OpInfo* b) { return rank(a) < rank(b); });
    std::vector<TableRow> rows;
    rows.reserve(listed_.size());
    for (const OpInfo* op : listed_) {
        rows.push_back({{toQt(op->name)}, {toQt(op->plugin), Tone::muted}, {toQt(op->formula), Tone::muted}});
    }
    model_->setRows(std::move(rows));
    table_->setCurrentIndex(model_->index(0, 0));
    describe();
}

const OpInfo* OpBrowser::current() const {
    const auto row = static_cast<std::size_t>(table_->currentIndex().row());
    return row < listed_.size() ? listed_[row] : nullptr;
}

void OpBrowser::describe() {
    const OpInfo* op = current();
    details_->setText(op == nullptr ? QString() : pageOf(*op, *runner_.catalog(), runner_.hardware().devices));
    choose_->setEnabled(op != nullptr);
}

void OpBrowser::choose() {
    if (const OpInfo* op = current()) {
        emit chosen(*op);
    }
}

} // namespace lathe::ui
