// Joins the tensor viewer to the workspace: what it shows and compares, and what its edits and the form's drops change.
#pragma once

#include "../state/record.hpp"

#include <QObject>

namespace lathe::ui {

class TensorView;
class Workspace;
struct TensorSource;

/// The view owns it.
class TensorFeed : public QObject {
public:
    TensorFeed(Workspace& workspace, TensorView& view);

private:
    void showTensors();
    void listRivals();

    void offer(const std::string& tensor, const TensorSource& source);

    Workspace& workspace_;
    TensorView& view_;
    SharedRecord rival_;
};

} // namespace lathe::ui
