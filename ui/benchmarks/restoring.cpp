#include "restoring.hpp"

#include "../state/strings.hpp"
#include "../state/workspace.hpp"

namespace lathe::ui {
namespace {

using Texts = std::map<std::string, std::string>;

/// Gives the earlier texts of the files that changed; empty for one that was not open.
Texts replaceTexts(Document& document, const Texts& texts) {
    Texts earlier;
    for (const auto& [name, text] : texts) {
        const std::vector<TextFile>& files = document.manuscript().files;
        if (const auto file = std::ranges::find(files, name, &TextFile::name); file == files.end()) {
            earlier[name] = "";
            document.addSource(name, text);
        } else if (file->text != text) {
            earlier[name] = file->text;
            document.setText(name, text);
        }
    }
    return earlier;
}

} // namespace

void restoreSource(Workspace& workspace, const Run& run) {
    emit workspace.typingWanted();
    Texts texts = run.sources;
    texts[workspace.document().experimentFile().name] = run.experiment_text;
    const Texts earlier = replaceTexts(workspace.document(), texts);
    if (earlier.empty()) {
        emit workspace.noticed({"restore", Tr::tr("The source is already that of run %1.").arg(run.number), false});
        return;
    }
    const auto undo = [&workspace, earlier] {
        replaceTexts(workspace.document(), earlier);
        emit workspace.noticed({"restore"});
    };
    emit workspace.noticed({"restore",
                            Tr::tr("The source of run %1 is back, as unsaved edits.").arg(run.number),
                            false,
                            {{Tr::tr("Undo"), undo}}});
}

} // namespace lathe::ui
