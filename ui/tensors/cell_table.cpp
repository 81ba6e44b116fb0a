#include "cell_table.hpp"

#include "../look/controls.hpp"
#include "../look/theme.hpp"
#include "../state/strings.hpp"

#include <lathe/base/units.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>

#include <cstring>

namespace lathe::ui {
namespace {

constexpr std::size_t mostCopied = 1'000'000;
constexpr std::size_t mostPastedBytes = std::size_t{4} << 20U;

Place placeOf(const QModelIndex& index) {
    return {static_cast<std::size_t>(index.row()), static_cast<std::size_t>(index.column())};
}

} // namespace

CellTable::CellTable() : model_(new PlaneModel(this)) {
    setModel(model_);
    withRole(this, "cells");
    setAccessibleName(Tr::tr("The tensor's elements"));
    setTabKeyNavigation(false);
    setSelectionMode(QAbstractItemView::ContiguousSelection);
    setEditTriggers(DoubleClicked | EditKeyPressed | AnyKeyPressed);
    setCornerButtonEnabled(false);
    setWordWrap(false);
    horizontalHeader()->setHighlightSections(false);
    verticalHeader()->setHighlightSections(false);
    verticalHeader()->setSectionResizeMode(QHeaderView::Fixed);
    verticalHeader()->setMinimumSectionSize(1);
    connect(model_, &PlaneModel::typed, this, [this](const QModelIndex& index, const QString& text) {
        // In one cell, a comma parts no columns.
        put(placeOf(index), text, {.delimiter = '\t'});
    });
    connect(&Theme::instance(), &Theme::changed, this, &CellTable::fitCells);
    connect(model_, &QAbstractItemModel::modelReset, this, &CellTable::fitCells);
}

void CellTable::present(const Study& study, Aspect aspect) {
    latest_ = study.evidence.value;
    model_->present(study, aspect);
}

void CellTable::fitCells() {
    // The longest number of each type, in the order of ElementType.
    constexpr std::array lengths{14, 14, 14, 23, 8, 8, 11, 20, 8, 8, 10, 20};
    const QFontMetrics metrics(codeFont(12));
    const auto type = static_cast<std::size_t>(model_->study().evidence.spec.type);
    horizontalHeader()->setDefaultSectionSize(metrics.horizontalAdvance(QString(lengths.at(type), '0')) + scaled(12));
    verticalHeader()->setDefaultSectionSize(metrics.height() + scaled(6));
}

void CellTable::reveal(Place place) {
    if (std::max(place.row, place.column) < PlaneModel::longestSide) {
        setCurrentIndex(model_->index(static_cast<int>(place.row), static_cast<int>(place.column)));
        scrollTo(currentIndex(), PositionAtCenter);
    }
}

void CellTable::commitTyping() {
    if (QWidget* editor = state() == EditingState ? indexWidget(currentIndex()) : nullptr) {
        commitData(editor);
        closeEditor(editor, QAbstractItemDelegate::NoHint);
    }
}

bool CellTable::event(QEvent* event) {
    // The window's own Copy and Paste are the editor's.
    if (const auto* key = event->type() == QEvent::ShortcutOverride ? static_cast<QKeyEvent*>(event) : nullptr;
        key != nullptr && (key->matches(QKeySequence::Copy) || key->matches(QKeySequence::Paste))) {
        event->accept();
        return true;
    }
    return QTableView::event(event);
}

void CellTable::keyPressEvent(QKeyEvent* event) {
    if (event->matches(QKeySequence::Copy)) {
        copy();
    } else if (!event->matches(QKeySequence::Paste)) {
        QTableView::keyPressEvent(event);
    } else if (model_->editable()) {
        const QItemSelection selected = selectionModel()->selection();
        put(selected.empty() ? Place() : placeOf(selected.front().topLeft()), QGuiApplication::clipboard()->text(), {});
    } else {
        emit noticed({"cells", Tr::tr("Only an input of up to %1 elements can be edited.")
                                   .arg(toQt(format_count(PlaneModel::mostEditable)))});
    }
}

void CellTable::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QTableView::currentChanged(current, previous);
    emit pointed(model_->offsetAt(current));
}

void CellTable::copy() {
    const QItemSelection selected = selectionModel()->selection();
    if (selected.empty()) {
        return;
    }
    const Place first = placeOf(selected.front().topLeft());
    const Place last = placeOf(selected.front().bottomRight());
    if ((last.row - first.row + 1) * (last.column - first.column + 1) > mostCopied) {
        emit noticed({"cells", Tr::tr("At most a million cells can be copied. Export the slice instead.")});
        return;
    }
    lane_.post([first, last, study = model_->study(), aspect = model_->aspect()](const auto&) -> Lane::Reply {
        QString text;
        for (std::size_t row = first.row; row <= last.row; ++row) {
            for (std::size_t column = first.column; column <= last.column; ++column) {
                text += study.exactText(aspect, study.plane.offsetAt({row, column}).value());
                text += column == last.column ? '\n' : '\t';
            }
        }
        return [text] { QGuiApplication::clipboard()->setText(text); };
    });
}

void CellTable::put(Place corner, const QString& text, const ReadOptions& options) {
    if (!model_->editable()) {
        return;
    }
    const Plane& plane = model_->study().plane;
    try {
        if (static_cast<std::size_t>(text.size()) > mostPastedBytes) {
            throw Error(ErrorCategory::input,
                        Tr::tr("the text is longer than %1").arg(toQt(format_bytes(mostPastedBytes))).toStdString());
        }
        ReadOptions typed = options;
        typed.type = latest_->type();
        const HostTensor block = parse_table(text.toStdString(), typed);
        // One row and one column both come as a vector, which lies the way the text does unless the table is a column.
        const bool column = text.trimmed().contains('\n') || plane.columns() == 1;
        const std::size_t columns = std::max<std::size_t>(block.shape().size() == 2 ? block.shape()[1]
                                                          : column                  ? 1
                                                                                    : block.size(),
                                                          1);
        const std::size_t rows = block.size() / columns;
        if (corner.row + rows > plane.rows() || corner.column + columns > plane.columns()) {
            throw Error(ErrorCategory::input,
                        Tr::tr("%1×%2 numbers do not fit from row %3, column %4 of a table of %5×%6")
                            .arg(rows)
                            .arg(columns)
                            .arg(corner.row)
                            .arg(corner.column)
                            .arg(plane.rows())
                            .arg(plane.columns())
                            .toStdString());
        }
        const std::size_t width = size_of(block.type());
        latest_ = HostTensor(
            latest_->spec(), Bytes::build(latest_->bytes().size(), [&](std::span<std::byte> to) {
                std::memcpy(to.data(), latest_->bytes().data(), to.size());
                for (std::size_t index = 0; index < block.size(); ++index) {
                    const std::size_t offset =
                        plane.offsetAt({corner.row + index / columns, corner.column + index % columns}).value();
                    std::memcpy(&to[offset * width], block.bytes().data() + index * width, width);
                }
            }));
        emit noticed({"cells"});
        emit edited(HostTensor(*latest_));
    } catch (const AmbiguousFile& doubt) {
        Notice notice{"cells", toSentence(doubt.cause())};
        for (const AmbiguousFile::Choice& choice : doubt.choices()) {
            notice.choices.push_back(
                {toQt(choice.label), [this, corner, text, options, choice, name = model_->study().evidence.name] {
                     ReadOptions settled = options;
                     settled.set(choice.key, choice.value);
                     if (model_->study().evidence.name == name) {
                         put(corner, text, settled);
                     }
                 }});
        }
        emit noticed(notice);
    } catch (const Error& error) {
        emit noticed({"cells", Tr::tr("Nothing was changed. %1").arg(toSentence(error.what()))});
    }
}

} // namespace lathe::ui
