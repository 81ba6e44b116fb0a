#include "support_table.hpp"

#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"

#include <lathe/engine/engine.hpp>

#include <set>

namespace lathe::ui {
namespace {

template <typename Types>
QString namesOf(const Types& types) {
    if (types.size() == all_element_types().size()) {
        return Tr::tr("every type");
    }
    QStringList names;
    for (const ElementType type : types) {
        names << toQt(to_string(type));
    }
    return names.join(' ');
}

} // namespace

Support supportOf(const OpCatalog& catalog, const std::string& op, const std::string& device) {
    Support result;
    std::set<ElementType> types;
    for (const OpSupport& support : catalog.support) {
        if (support.op == op && support.device == device) {
            result.implementations << toQt(support.implementation);
            result.detail += toQt(support.implementation) + ": " + namesOf(support.types) + '\n';
            types.insert(support.types.begin(), support.types.end());
        }
    }
    result.types = namesOf(types);
    result.detail.chop(1);
    return result;
}

void fillSupportTable(TableModel& table, const OpCatalog& catalog, const std::vector<Hardware>& devices) {
    std::vector<TableColumn> columns{{.title = Tr::tr("OP"), .code = true}, {Tr::tr("PLUGIN")}};
    for (const Hardware& device : devices) {
        columns.push_back({toQt(device.id()).toUpper()});
        columns.push_back({.title = "", .code = true});
    }
    std::vector<TableRow> rows;
    for (const OpInfo& op : catalog.ops) {
        TableRow row{{.text = toQt(op.name), .tip = toQt(op.summary)}, {toQt(op.plugin), Tone::muted}};
        for (const Hardware& device : devices) {
            const Support support = supportOf(catalog, op.name, device.id());
            row.push_back(support.implementations.empty()
                              ? TableCell{Tr::tr("none"), Tone::muted, themedIcon("unchecked")}
                              : TableCell{support.implementations.join(", "), Tone::text, iconOf(Status::correct),
                                          support.detail});
            row.push_back({support.types, Tone::muted, {}, support.detail});
        }
        rows.push_back(std::move(row));
    }
    for (const ModuleFailure& failure : catalog.failures) {
        TableRow row{{toQt(std::filesystem::path(failure.file).filename().string())},
                     {Tr::tr("did not load"), Tone::warning, iconOf(Severity::warning), toQt(failure.reason)}};
        row.resize(columns.size());
        row.back() = devices.empty() ? row.back() : TableCell{toQt(failure.reason), Tone::muted};
        rows.push_back(std::move(row));
    }
    table.setTable(std::move(columns), std::move(rows));
}

} // namespace lathe::ui
