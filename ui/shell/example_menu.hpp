// The examples as a menu, through which the command search finds them too.
#pragma once

#include "../state/lane.hpp"

#include <QMenu>

namespace lathe::ui {

class Document;

class ExampleMenu : public QMenu {
public:
    ExampleMenu(Document& document, QWidget* parent);

private:
    Lane lane_;
};

} // namespace lathe::ui
