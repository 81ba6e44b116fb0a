// The tensor formats as the filters of a file dialog.
#pragma once

#include <lathe/formats/tensor_file.hpp>

#include <QStringList>

namespace lathe::ui {

/// "*.npy *.npz", of one format or of all.
[[nodiscard]] inline QString tensorPatterns(std::span<const TensorFormat> formats = tensor_formats()) {
    QStringList patterns;
    for (const TensorFormat& format : formats) {
        for (const std::string_view extension : format.extensions) {
            patterns << '*' + QString::fromUtf8(extension);
        }
    }
    return patterns.join(' ');
}

[[nodiscard]] inline QStringList writableTensorFilters() {
    QStringList filters;
    for (const TensorFormat& format : tensor_formats()) {
        if (format.writable) {
            filters << QString("%1 (%2)").arg(QString::fromUtf8(format.title), tensorPatterns({&format, 1}));
        }
    }
    return filters;
}

} // namespace lathe::ui
