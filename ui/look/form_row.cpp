#include "form_row.hpp"

namespace lathe::ui {

FormField formButton(const QString& id, const QString& text, const QString& icon, const QString& tip,
                     const std::function<void()>& act) {
    return {.id = id,
            .value = text,
            .change = [act](const std::string&) { act(); },
            .stretch = 0,
            .kind = FormField::Kind::button,
            .tip = tip,
            .icon = icon};
}

void addWrapped(std::vector<FormRow>& rows, const QString& section, const std::vector<FormField>& fields,
                std::size_t across) {
    // Blanks fill a last row, so that its fields are as wide as those above them.
    const std::size_t places = fields.size() > across ? (fields.size() + across - 1) / across * across : fields.size();
    for (std::size_t index = 0; index < places; ++index) {
        if (index % across == 0) {
            rows.push_back({section});
        }
        FormField& field = rows.back().fields.emplace_back(
            index < fields.size() ? fields[index] : FormField{.kind = FormField::Kind::remark});
        // Captions are in figures of one width, so padding lines up the columns.
        for (std::size_t other = index % across; other < fields.size(); other += across) {
            field.caption = field.caption.rightJustified(fields[other].caption.size());
        }
    }
}

} // namespace lathe::ui
