// A table of a plane's numbers, which copies to a spreadsheet. A small input's can be typed over, or pasted from one.
#pragma once

#include "../state/notice.hpp"
#include "plane_model.hpp"

#include <QTableView>

namespace lathe {
struct ReadOptions;
}

namespace lathe::ui {

class CellTable : public QTableView {
    Q_OBJECT
public:
    CellTable();

    void present(const Study& study, Aspect aspect);
    /// Selects a cell and scrolls to it.
    void reveal(Place place);
    /// Hands over what the user is still typing.
    void commitTyping();

    [[nodiscard]] const PlaneModel& cells() const { return *model_; }
    [[nodiscard]] bool idle() const { return model_->idle() && lane_.idle(); }

signals:
    /// The whole tensor, with the change.
    void edited(const lathe::HostTensor& tensor);
    void pointed(std::optional<std::size_t> offset);
    void noticed(const lathe::ui::Notice& notice);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;

private:
    void fitCells();
    void copy();
    /// Puts a number, or a table of them, at a cell.
    void put(Place corner, const QString& text, const ReadOptions& options);

    PlaneModel* model_;
    std::optional<HostTensor> latest_; ///< With the edits that the model does not show yet.
    Lane lane_;
};

} // namespace lathe::ui
