#include "errands.hpp"

#include "strings.hpp"
#include "workspace.hpp"

#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/program_export.hpp>
#include <lathe/formats/tensor_file.hpp>

namespace lathe::ui {

Errands::Errands(Workspace& workspace) : workspace_(workspace) {
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) { emit workspace_.noticed({"errand", cause}); });
}

void Errands::makeReference(const std::string& tensor) {
    const SharedRecord& record = workspace_.shown();
    if (!record) {
        return;
    }
    const auto found = std::find_if(record->tensors.begin(), record->tensors.end(),
                                    [&](const Evidence& evidence) { return evidence.name == tensor; });
    if (found == record->tensors.end() || !found->value) {
        return;
    }
    const Manuscript& manuscript = workspace_.document().manuscript();
    lane_.post([this, tensor, value = *found->value, path = manuscript.path,
                inPlace = manuscript.savesInPlace()](const auto&) -> Lane::Reply {
        // Named by content, so that it never replaces a reference that another experiment, or Undo, still needs.
        const std::string id = content_id(to_string(value.spec()) + content_id(value.bytes().view()));
        const std::string name = "reference-" + id.substr(0, 10) + ".npy";
        const std::filesystem::path file = (inPlace ? path.parent_path() : referencesDirectory()) / name;
        write_tensor(file, value);
        return [this, tensor, path, named = inPlace ? name : file.string()] {
            if (workspace_.document().manuscript().path == path) {
                workspace_.editExperiment([&](const auto& text) { return set_reference_file(text, tensor, named); });
                emit workspace_.noticed(
                    {"errand", Tr::tr("From now on %1 is checked against this output.").arg(toQt(tensor)), false});
            }
        };
    });
}

bool Errands::canExport() const {
    const SharedRecord& record = workspace_.shown();
    return record && (record->run.passed() || record->run.status == Status::wrong);
}

void Errands::exportProgram(const std::filesystem::path& directory) {
    if (!canExport()) {
        return;
    }
    lane_.post([this, directory, record = workspace_.shown(),
                path = workspace_.document().manuscript().path](const auto&) -> Lane::Reply {
        export_program({path, record->run.experiment_text, record->run.sources}, record->run, directory);
        return [this, directory] {
            emit workspace_.noticed(
                {"errand", Tr::tr("The program was written to %1.").arg(toQt(directory.string())), false});
        };
    });
}

} // namespace lathe::ui
