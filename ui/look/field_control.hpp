// The widget that stands for one field of a form.
#pragma once

#include "form_row.hpp"

class QObject;
class QWidget;

namespace lathe::ui {

struct FieldEvents {
    QObject* receiver;             ///< Nothing is called once it is gone.
    std::function<void()> typed;   ///< Typing has ended.
    std::function<void()> pressed; ///< For a button or a line.
    std::function<void(const QString&)> chosen;
};

/// It shows no value until showField().
[[nodiscard]] QWidget* makeFieldControl(const FormField& field, const FieldEvents& events);
/// Leaves alone what the user is typing or dragging.
void showField(QWidget* control, const FormField& field);

} // namespace lathe::ui
