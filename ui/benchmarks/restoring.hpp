// Brings an old run's source back into the editor.
#pragma once

namespace lathe {
struct Run;
}

namespace lathe::ui {

class Workspace;

/// As unsaved edits, with a notice that offers to undo them all. Each editor's own Undo works too.
void restoreSource(Workspace& workspace, const Run& run);

} // namespace lathe::ui
