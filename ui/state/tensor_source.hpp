// Where a tensor comes from: a file or pasted text, with the user's answers on how to read it.
#pragma once

#include <lathe/formats/read_options.hpp>

#include <filesystem>
#include <map>

class QMimeData;

namespace lathe::ui {

struct TensorSource {
    std::filesystem::path file; ///< Empty for pasted text.
    std::string text;
    std::string name;                ///< Of one tensor among a container's.
    std::optional<ElementType> type; ///< For a raw file or for text, like `shape`.
    std::optional<Shape> shape;
    std::map<std::string, std::string> settings; ///< For ReadOptions::set().

    /// The first file of what was dropped or pasted, or else its text.
    [[nodiscard]] static std::optional<TensorSource> of(const QMimeData& data);

    /// With no text, when the clipboard holds neither.
    [[nodiscard]] static TensorSource ofClipboard();

    /// Whether it says nothing of its own type and shape.
    [[nodiscard]] bool raw() const;
    /// Throws an input Error for a setting that makes no sense.
    [[nodiscard]] ReadOptions options() const;
};

} // namespace lathe::ui
