#include "example_menu.hpp"

#include "../look/controls.hpp"
#include "../state/document.hpp"
#include "../state/strings.hpp"
#include "gallery.hpp"

namespace lathe::ui {

ExampleMenu::ExampleMenu(Document& document, QWidget* parent) : QMenu(Tr::tr("Open an exa&mple"), parent) {
    setProperty("role", "experiment"); // Its entries are the titles in the files.
    connect(&lane_, &Lane::failed, this,
            [this](const QString& cause) { addAction(plainCaption(cause))->setEnabled(false); });
    lane_.post([this, &document](const auto&) -> Lane::Reply {
        return [this, &document, found = Gallery::examples()] {
            for (const Gallery::Entry& example : found) {
                connect(addAction(plainCaption(example.title)), &QAction::triggered, &document,
                        [&document, path = example.path] { document.open(path); });
            }
        };
    });
}

} // namespace lathe::ui
