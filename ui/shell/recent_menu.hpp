// The experiments that were open lately, as a menu.
#pragma once

#include "../state/lane.hpp"

#include <QMenu>

namespace lathe::ui {

class Document;

class RecentMenu : public QMenu {
public:
    RecentMenu(Document& document, QWidget* parent);

private:
    void refresh();

    Document& document_;
    Lane lane_;
};

} // namespace lathe::ui
