// The tensors of a container, with a field that narrows the list.
#pragma once

#include <lathe/formats/tensor_file.hpp>

#include <QWidget>

class QLineEdit;
class QSortFilterProxyModel;
class QTreeView;

namespace lathe::ui {

class TableModel;

class EntryList : public QWidget {
    Q_OBJECT
public:
    EntryList();

    /// Chooses the one of that name, or else the first that is a picture.
    void present(const std::vector<TensorEntry>& entries, const std::string& name);
    void step(int places);

signals:
    /// An index into the entries.
    void chosen(std::size_t entry);

private:
    std::vector<std::size_t> order_; ///< The entry of each row.
    QLineEdit* query_;
    TableModel* model_;
    QSortFilterProxyModel* matches_;
    QTreeView* table_;
};

} // namespace lathe::ui
