#include "space_rows.hpp"

#include "../bench/value_field.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"

#include <lathe/experiment/experiment_edit.hpp>

#include <cmath>

namespace lathe::ui {
namespace {

using Kind = FormField::Kind;
using Edit = std::function<std::string(const std::string& text, const std::string& typed)>;

/// A field that stays empty, and adds what is typed into it. What the experiment could not hold is refused.
FormField adder(Workspace& workspace, const QString& id, const QString& hint, const Edit& edit) {
    return {.id = id, .hint = hint, .change = [&workspace, edit](const std::string& typed) {
                workspace.editExperiment([&](const std::string& text) {
                    std::string changed = edit(text, typed);
                    static_cast<void>(parse_experiment(changed, workspace.document().experimentFile().name));
                    return changed;
                });
            }};
}

FormField remover(Workspace& workspace, const KeyPath& path) {
    return formButton(idOf(path / "remove"), {}, "close", Tr::tr("Remove it"), [&workspace, path] {
        workspace.editExperiment([&](const std::string& text) { return remove_value(text, path); });
    });
}

/// Values may be a list without its brackets, or an expression that gives one.
std::string tomlValues(const std::string& typed) {
    return typed.starts_with("range(") || typed.starts_with("list(") ? toml_string(typed) : tomlList(typed);
}

void addParameters(std::vector<FormRow>& rows, Workspace& workspace, const Tuning& tuning) {
    for (const auto& parameter : workspace.experiment().params) {
        const Formula& list = parameter.value.values;
        FormField values = valueField(workspace, parameter.name, withoutBrackets(list.value), list.path, tomlValues);
        values.id = "space." + toQt(parameter.name);
        values.tip = values.value + '\n' + Tr::tr("The first value is the default.");
        rows.push_back({Tr::tr("PARAMETERS"), {values, remover(workspace, {"params", parameter.name})}});
    }
    rows.push_back({Tr::tr("PARAMETERS"),
                    {adder(workspace, "new parameter", Tr::tr("Add one, such as UNROLL = 1, 2, 4"),
                           [](const std::string& text, const std::string& typed) {
                               const QString values = toQt(typed).section('=', 1).trimmed();
                               if (values.isEmpty()) {
                                   throw Error(ErrorCategory::input,
                                               Tr::tr("write a name, an equals sign and the values").toStdString());
                               }
                               return set_value(text,
                                                {"params", toQt(typed).section('=', 0, 0).trimmed().toStdString()},
                                                tomlValues(values.toStdString()));
                           })}});
    for (const OfferedParameter& offer : tuning.space().offers) {
        QStringList values;
        for (const std::int64_t value : offer.values) {
            values << QString::number(value);
        }
        rows.push_back({Tr::tr("THE KERNEL OFFERS"),
                        {formButton("offer." + toQt(offer.name), toQt(offer.name), "plus",
                                    Tr::tr("Tune it over %1").arg(values.join(", ")),
                                    [&workspace, offer] {
                                        workspace.editExperiment(
                                            [&](const std::string& text) { return add_parameter(text, offer); });
                                    }),
                         {.id = "origin." + toQt(offer.name),
                          .value = toQt(offer.origin),
                          .kind = Kind::remark,
                          .tip = toQt(offer.origin)}}});
    }
}

void addRestrictions(std::vector<FormRow>& rows, Workspace& workspace) {
    const std::vector<Formula>& restrictions = workspace.experiment().restrictions;
    for (const Formula& restriction : restrictions) {
        const FormField remove = remover(workspace, restriction.path);
        FormField text = valueField(workspace, {}, restriction.value, restriction.path, toml_string);
        text.kind = Kind::paragraph;
        text.change = [set = text.change, clear = remove.change](const std::string& typed) {
            (typed.empty() ? clear : set)(typed);
        };
        rows.push_back({Tr::tr("RESTRICTIONS"), {text, remove}});
    }
    rows.push_back({Tr::tr("RESTRICTIONS"),
                    {adder(workspace, "new restriction", Tr::tr("Add one, such as A * B <= 256"),
                           [count = restrictions.size()](const std::string& text, const std::string& typed) {
                               return count == 0 ? set_value(text, {"restrictions"}, toml_array({toml_string(typed)}))
                                                 : set_value(text, {"restrictions", count}, toml_string(typed));
                           })}});
}

void addRecording(std::vector<FormRow>& rows, Tuning& tuning) {
    rows.push_back(
        {Tr::tr("RECORDING"),
         {{.id = "recording", .value = tuning.recordingName(), .kind = Kind::note, .tip = tuning.recordingName()},
          formButton("Close the recording", {}, "close", Tr::tr("Close it, and go back to the experiment"),
                     [&tuning] { tuning.closeRecording(); })}});
    for (const Findings::Dimension& dimension : tuning.recording()->dimensions) {
        const QString values = dimension.labels.join(", ");
        rows.push_back({Tr::tr("PARAMETERS"),
                        {{.id = "recorded." + dimension.name,
                          .caption = dimension.name.left(28),
                          .value = values,
                          .kind = Kind::note,
                          .tip = values}}});
    }
}

/// Only where the chosen device has twins.
void addDevices(std::vector<FormRow>& rows, Tuning& tuning) {
    const QStringList twins = toQtList(tuning.twins());
    if (twins.isEmpty() || tuning.recording()) {
        return;
    }
    FormField menu{.id = "devices",
                   .caption = Tr::tr("devices"),
                   .kind = Kind::menu,
                   .options = {Tr::tr("the chosen one"), Tr::tr("all %1 that are alike").arg(twins.size() + 1)},
                   .tip =
                       Tr::tr("The search can be shared with %1. The final is on one device.").arg(twins.join(", "))};
    menu.value = menu.options[tuning.settings().spread ? 1 : 0];
    menu.change = [&tuning, all = menu.options.back()](const std::string& choice) {
        Tuning::Settings changed = tuning.settings();
        changed.spread = toQt(choice) == all;
        tuning.setSettings(changed);
    };
    rows.push_back({Tr::tr("SEARCH"), {menu}});
}

void addSearch(std::vector<FormRow>& rows, Workspace& workspace, Tuning& tuning) {
    const Tuning::Settings& settings = tuning.settings();
    FormField strategy{.id = "strategy", .caption = Tr::tr("strategy"), .kind = Kind::menu};
    strategy.options << toQtList(tuning::strategy_names());
    strategy.value = strategy.options[static_cast<int>(settings.search.strategy)];
    strategy.change = [&tuning](const std::string& name) {
        Tuning::Settings changed = tuning.settings();
        changed.search.strategy = tuning::parse_strategy(name);
        tuning.setSettings(changed);
    };
    rows.push_back({Tr::tr("SEARCH"), {strategy}});

    const auto number = [&](const QString& id, const QString& name, double value, const QString& hint,
                            const QString& tip, bool whole, void (*set)(Tuning::Settings&, double)) {
        const auto change = [&workspace, &tuning, name, whole, set](const std::string& typed) {
            bool read = true;
            const double given = typed.empty() ? 0 : toQt(typed).toDouble(&read);
            Tuning::Settings changed = tuning.settings();
            const bool fits = read && given >= 0 && given < 1e15 && (!whole || given == std::floor(given));
            if (fits) {
                set(changed, given);
            }
            const QString refusal = (whole ? Tr::tr("%1 takes a whole number from 0 to 10^15.")
                                           : Tr::tr("%1 takes a number from 0 to 10^15."))
                                        .arg(name);
            emit workspace.noticed({"edit", fits ? "" : refusal});
            tuning.setSettings(changed);
        };
        rows.push_back({Tr::tr("SEARCH"),
                        {{.id = id,
                          .caption = name,
                          .value = value > 0 ? QString::number(value, 'g', 16) : "",
                          .hint = hint,
                          .change = change,
                          .tip = tip}}});
    };
    number("budget", Tr::tr("budget"), static_cast<double>(settings.search.budget), Tr::tr("automatic"),
           Tr::tr("How many configurations to try, the stored and the failed ones included"), true,
           [](Tuning::Settings& to, double value) { to.search.budget = static_cast<std::uint64_t>(value); });
    if (!tuning.recording()) {
        number("seconds", Tr::tr("seconds"), settings.seconds, Tr::tr("no limit"),
               Tr::tr("No new configuration starts after this time"), false,
               [](Tuning::Settings& to, double value) { to.seconds = value; });
    }
    number("seed", Tr::tr("seed"), static_cast<double>(settings.search.seed), "0",
           Tr::tr("Changes the search's random choices"), true,
           [](Tuning::Settings& to, double value) { to.search.seed = static_cast<std::uint64_t>(value); });
}

} // namespace

std::vector<FormRow> spaceRowsOf(Workspace& workspace, Tuning& tuning) {
    std::vector<FormRow> rows;
    if (tuning.recording()) {
        addRecording(rows, tuning);
    } else {
        addParameters(rows, workspace, tuning);
        addRestrictions(rows, workspace);
    }
    addSearch(rows, workspace, tuning);
    addDevices(rows, tuning);
    rows.push_back({Tr::tr("OTHER TUNERS"),
                    {formButton("open tuning file", Tr::tr("Open T1, T4 or a cache…"), "folder",
                                Tr::tr("A T1 problem, T4 results or a Kernel Tuner cache"),
                                [&tuning] { emit tuning.fileWanted(); })}});
    return rows;
}

} // namespace lathe::ui
