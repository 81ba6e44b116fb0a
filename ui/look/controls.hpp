// Stock widgets and layouts, set up for the roles of window.qss.
#pragma once

#include <QBoxLayout>
#include <QLabel>

#include <filesystem>
#include <functional>

class QAbstractItemModel;
class QComboBox;
class QFileDialog;
class QFrame;
class QLineEdit;
class QPushButton;
class QSplitter;
class QToolButton;
class QTreeView;

namespace lathe::ui {

template <typename Widget>
Widget* withRole(Widget* widget, const char* role) {
    widget->setProperty("role", role);
    return widget;
}

/// Never interprets its text as markup, so it is safe for names and messages from users' files.
[[nodiscard]] QLabel* makeLabel(const QString& text = {}, const char* role = "");
/// A label that wraps, and whose text can be selected.
[[nodiscard]] QLabel* makeParagraph(const QString& text = {}, const char* role = "");
/// A label that is cut short where it lacks room, and so never widens the window.
[[nodiscard]] QLabel* makeElidedLabel(const QString& text = {}, const char* role = "");
/// Tool tips guess at markup; this makes them show `text` as it is.
[[nodiscard]] QString plainToolTip(const QString& text);
/// Buttons and tabs take & for a mnemonic; this makes them show it.
[[nodiscard]] QString plainCaption(QString text);

[[nodiscard]] QFrame* makeFrame(const char* role);
[[nodiscard]] QPushButton* makeButton(const QString& text, const char* role = "");
/// Its object name is `text`.
[[nodiscard]] QPushButton* makeCommand(const QString& text, const QIcon& icon, const QString& tip,
                                       const char* role = "");
[[nodiscard]] QToolButton* makeIconButton(const QString& icon, const QString& tip);
/// A checkable button that excludes its siblings.
[[nodiscard]] QToolButton* makeChip(const QString& text);
[[nodiscard]] QComboBox* makePicker(const QString& name, const char* role = "");
/// Its object name and accessible name are `name`. `width` is at a scale of 100%.
[[nodiscard]] QLineEdit* makeSmallField(const QString& name, int width);
[[nodiscard]] QSplitter* makeSplitter(Qt::Orientation orientation, QWidget* first, QWidget* second, int firstPercent);
/// A flat table that shows `whenEmpty` while it has no rows.
[[nodiscard]] QTreeView* makeTable(QAbstractItemModel* model, const QString& whenEmpty);
/// To be shown with open(), which does not hold up the event loop, so that work under way goes on. It deletes itself.
[[nodiscard]] QFileDialog* makeFileDialog(QWidget* window, const QString& title, const std::filesystem::path& folder,
                                          const std::function<void(const std::filesystem::path&)>& chosen);

QHBoxLayout* makeRow(QWidget* parent = nullptr, QMargins margins = {}, int spacing = 8);
QVBoxLayout* makeColumn(QWidget* parent = nullptr, QMargins margins = {}, int spacing = 0);
/// Removes everything from a layout. Widgets are deleted later, so one of them may be the caller.
void clearLayout(QLayout* layout);

} // namespace lathe::ui
