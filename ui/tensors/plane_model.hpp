// A study's plane as a table of exact numbers. Cells are read on a lane, a page at a time, as views ask for them.
#pragma once

#include "../state/lane.hpp"
#include "study.hpp"

#include <QAbstractTableModel>

namespace lathe::ui {

class PlaneModel : public QAbstractTableModel {
    Q_OBJECT
public:
    /// Qt's headers keep a record for each row, so longer planes are cut off.
    static constexpr std::size_t longestSide = 1'000'000;
    static constexpr std::size_t mostEditable = 65'536;

    explicit PlaneModel(QObject* parent);

    void present(const Study& study, Aspect aspect);
    [[nodiscard]] const Study& study() const { return study_; }
    [[nodiscard]] Aspect aspect() const { return aspect_; }
    [[nodiscard]] bool editable() const;
    [[nodiscard]] std::optional<std::size_t> offsetAt(const QModelIndex& index) const;
    [[nodiscard]] bool idle() const { return lane_.idle(); }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    [[nodiscard]] Qt::ItemFlags flags(const QModelIndex& index) const override;
    /// Answers with typed(), and changes nothing.
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void typed(const QModelIndex& index, const QString& text);

private:
    struct Entry {
        QString text;
        Cell look;
    };
    struct Page {
        std::vector<Entry> entries; ///< Empty until they are read. They outlast a change, until they are replaced.
        bool asked = false;
    };
    using Corner = std::pair<int, int>;

    void ask(Corner corner) const;

    Study study_;
    Aspect aspect_ = outputAspect;
    ColourMap colours_{Ramp::grey};
    mutable std::map<Corner, Page> pages_;
    mutable Lane lane_;
};

} // namespace lathe::ui
