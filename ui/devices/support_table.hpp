// Which implementations of each op every device has, and for which types.
#pragma once

#include <QStringList>

#include <string>
#include <vector>

namespace lathe {
struct Hardware;
struct OpCatalog;
} // namespace lathe

namespace lathe::ui {

class TableModel;

struct Support {
    QStringList implementations; ///< The preferred one first.
    QString types;               ///< Those that any of them takes.
    QString detail;              ///< A line for each.
};

[[nodiscard]] Support supportOf(const OpCatalog& catalog, const std::string& op, const std::string& device);

/// A row for each op and for each plugin that did not load, and two columns for each device.
void fillSupportTable(TableModel& table, const OpCatalog& catalog, const std::vector<Hardware>& devices);

} // namespace lathe::ui
