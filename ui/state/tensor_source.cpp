#include "tensor_source.hpp"

#include <lathe/formats/tensor_file.hpp>

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>
#include <QUrl>

namespace lathe::ui {

std::optional<TensorSource> TensorSource::of(const QMimeData& data) {
    if (const QUrl url = data.urls().value(0); url.isLocalFile()) {
        // toLocalFile() would replace the bytes of a name that is not UTF-8.
        return TensorSource{.file =
                                QByteArray::fromPercentEncoding(url.path(QUrl::FullyEncoded).toLatin1()).toStdString()};
    }
    return data.text().trimmed().isEmpty() ? std::nullopt
                                           : std::optional(TensorSource{.text = data.text().toStdString()});
}

TensorSource TensorSource::ofClipboard() {
    const QMimeData* data = QGuiApplication::clipboard()->mimeData();
    return (data != nullptr ? of(*data) : std::nullopt).value_or(TensorSource());
}

bool TensorSource::raw() const {
    const TensorFormat* format = find_tensor_format(file);
    return !file.empty() && (format == nullptr || format->kind == TensorFormat::Kind::raw);
}

ReadOptions TensorSource::options() const {
    ReadOptions result{type, shape};
    for (const auto& setting : settings) {
        result.set(setting.first, setting.second);
    }
    return result;
}

} // namespace lathe::ui
