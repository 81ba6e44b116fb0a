#include "window_main.hpp"

#include "shell/main_window.hpp"
#include "tensors/tensor_window.hpp"

#include <QApplication>

#include <list>

namespace lathe::ui {

int runWindow(int& argc, char** argv, const std::vector<std::filesystem::path>& files) {
    const QApplication application(argc, argv);
    prepareApplication();
    std::list<MainWindow> windows;
    for (const std::filesystem::path& file : files.empty() ? std::vector<std::filesystem::path>(1) : files) {
        if (is_tensor_file(file)) {
            TensorWindow::openNew({file});
        } else {
            windows.emplace_back(file).show();
        }
    }
    return QApplication::exec();
}

} // namespace lathe::ui
