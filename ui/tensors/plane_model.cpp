#include "plane_model.hpp"

#include "../look/theme.hpp"

namespace lathe::ui {
namespace {

constexpr int pageRows = 64;
constexpr int pageColumns = 16;
constexpr std::size_t mostPages = 256;

} // namespace

PlaneModel::PlaneModel(QObject* parent) : QAbstractTableModel(parent) {
    connect(&Theme::instance(), &Theme::changed, this, [this] { present(study_, aspect_); });
}

void PlaneModel::present(const Study& study, Aspect aspect) {
    const bool reshaped = study.has(aspect) != study_.has(aspect_) || study.plane.down != study_.plane.down ||
                          study.plane.across != study_.plane.across || study.evidence.name != study_.evidence.name;
    for (auto& page : pages_) {
        page.second.asked = false;
    }
    lane_.forget(0);
    if (reshaped) {
        beginResetModel();
        pages_.clear();
    }
    study_ = study;
    aspect_ = aspect;
    colours_ = ColourMap(study.ramp(aspect));
    if (reshaped) {
        endResetModel();
    } else if (rowCount() > 0) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
    }
}

bool PlaneModel::editable() const {
    return study_.evidence.initial && aspect_ == outputAspect && study_.has(aspect_) &&
           study_.evidence.spec.size() <= mostEditable;
}

std::optional<std::size_t> PlaneModel::offsetAt(const QModelIndex& index) const {
    return index.isValid() ? study_.plane.offsetAt(
                                 {static_cast<std::size_t>(index.row()), static_cast<std::size_t>(index.column())})
                           : std::nullopt;
}

int PlaneModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() || !study_.has(aspect_) ? 0 : static_cast<int>(std::min(study_.plane.rows(), longestSide));
}

int PlaneModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() || !study_.has(aspect_) ? 0
                                                    : static_cast<int>(std::min(study_.plane.columns(), longestSide));
}

void PlaneModel::ask(Corner corner) const {
    const QModelIndex first = index(corner.first, corner.second);
    const QModelIndex last = index(std::min(corner.first + pageRows, rowCount()) - 1,
                                   std::min(corner.second + pageColumns, columnCount()) - 1);
    // Asking is no change to what the model shows; the answer is.
    auto* self = const_cast<PlaneModel*>(this);
    lane_.post(0, [self, corner, first, last, study = study_, aspect = aspect_](const auto&) -> Lane::Reply {
        std::vector<Entry> entries(std::size_t{pageRows} * pageColumns);
        // An output's wrong cells are marked as the error's are.
        Reader judge = study.reader(aspect == outputAspect && study.has(errorAspect) ? errorAspect : aspect);
        Reader reader = study.reader(aspect);
        const Shading shading = study.shading(aspect);
        for (std::size_t place = 0; place < entries.size(); ++place) {
            const Place cell{corner.first + place / pageColumns, corner.second + place % pageColumns};
            if (const std::optional<std::size_t> offset = study.plane.offsetAt(cell)) {
                const Reader::Batch batch = reader.run(*offset, 1, 1);
                entries[place] = {study.exactText(aspect, *offset),
                                  {shading.shadeOf(batch.values.front()),
                                   std::max(batch.marks.front(), judge.run(*offset, 1, 1).marks.front())}};
            }
        }
        return [self, corner, first, last, entries] {
            self->pages_[corner].entries = entries;
            emit self->dataChanged(first, last);
        };
    });
}

QVariant PlaneModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) {
        return {};
    }
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    }
    const Corner corner(index.row() / pageRows * pageRows, index.column() / pageColumns * pageColumns);
    if (pages_.size() >= mostPages && !pages_.contains(corner)) {
        pages_.clear();
    }
    Page& page = pages_[corner];
    if (!std::exchange(page.asked, true)) {
        ask(corner);
    }
    if (page.entries.empty()) {
        return {};
    }
    const int place = index.row() % pageRows * pageColumns + index.column() % pageColumns;
    const Entry& entry = page.entries[place];
    if (role == Qt::DisplayRole || role == Qt::EditRole) {
        return entry.text;
    }
    if (role == Qt::BackgroundRole) {
        QColor ground = entry.look.mark == Mark::wrong ? colour(Tone::bad) : QColor(colours_.at(entry.look));
        ground.setAlpha(entry.look.mark == Mark::value ? 50 : 110);
        return ground;
    }
    return {};
}

QVariant PlaneModel::headerData(int section, Qt::Orientation orientation, int role) const {
    if (role == Qt::TextAlignmentRole) {
        return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
    }
    const bool indexed = (orientation == Qt::Horizontal ? study_.plane.arrangement.columns
                                                        : study_.plane.arrangement.rows) != Arrangement::none;
    return role != Qt::DisplayRole ? QVariant() : indexed ? QString::number(section) : QString();
}

Qt::ItemFlags PlaneModel::flags(const QModelIndex& index) const {
    return QAbstractTableModel::flags(index) | (index.isValid() && editable() ? Qt::ItemIsEditable : Qt::NoItemFlags);
}

bool PlaneModel::setData(const QModelIndex& index, const QVariant& value, int role) {
    if (!index.isValid() || role != Qt::EditRole || !editable()) {
        return false;
    }
    if (value != data(index, role)) {
        emit typed(index, value.toString());
    }
    return true;
}

} // namespace lathe::ui
