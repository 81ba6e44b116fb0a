// What a form shows, and what each of its fields changes. No widgets.
#pragma once

#include <QStringList>

#include <functional>
#include <vector>

class QMimeData;

namespace lathe::ui {

struct FormField {
    enum class Kind : std::uint8_t {
        text,
        paragraph, ///< Text that wraps.
        menu,
        chips,
        slider, ///< Over the options.
        note,
        remark, ///< A muted note.
        button, ///< With `value` as its text, or with only `icon`.
        line,   ///< A whole line of code that can be clicked, after `icon`.
    };

    QString id; ///< "tensors.x.shape".
    QString caption;
    QString value;
    QString hint; ///< Shown while it is empty.
    std::function<void(const std::string&)> change;
    int stretch = 1;
    Kind kind = Kind::text;
    QStringList options;
    QString tip;
    QString icon;
    bool enabled = true;
    /// Takes a file that is dropped on the field, or a table that is pasted into it.
    std::function<void(const QMimeData&)> receive;
};

struct FormRow {
    QString section;
    std::vector<FormField> fields;
    bool grouped = false; ///< Such rows, which follow each other, share a tinted ground.
};

[[nodiscard]] FormField formButton(const QString& id, const QString& text, const QString& icon, const QString& tip,
                                   const std::function<void()>& act);
/// Adds rows of up to `across` fields.
void addWrapped(std::vector<FormRow>& rows, const QString& section, const std::vector<FormField>& fields,
                std::size_t across);

} // namespace lathe::ui
