// A lesson as its folder states it: text, hints, goals, an experiment, and sources in each language.
#pragma once

#include <lathe/experiment/experiment.hpp>
#include <lathe/source/source.hpp>

namespace lathe::lessons {

inline constexpr int lesson_format = 1;
inline constexpr std::string_view lesson_file = "lesson.toml";
inline constexpr std::string_view experiment_file = "experiment.lathe.toml";

/// Of goals, of hints, and of the sizes of one goal.
inline constexpr std::size_t max_lesson_entries = 32;
/// Of a lesson's text, its diagram, and any source, a student's included.
inline constexpr std::size_t max_text_bytes = std::size_t{1} << 20U;

/// Expressions for some of the experiment's sizes. Empty for the experiment as it stands.
using Sizes = std::vector<Named<std::string>>;

struct Goal {
    enum class Kind : std::uint8_t {
        correct, ///< The experiment's checks pass.
        safe,    ///< The inspector finds no error.
        count,   ///< A count lies within limits.
    };

    Kind kind = Kind::correct;
    std::string title;
    std::string advice;       ///< Shown when it is missed.
    std::vector<Sizes> sizes; ///< It must hold at each. Never empty.
    std::string count;        ///< These three are expressions; either limit may be empty.
    std::string at_least;
    std::string at_most;
    std::string unit; ///< "sectors per request".
};

/// A parameter of the experiment whose value is the student's #define of that name.
struct Setting {
    std::string name;
    std::vector<std::string> values;
};

struct Edition {
    Language language = Language::cuda;
    std::string starter;
    std::string solution; ///< Empty when the teacher has kept it back.
};

struct Lesson {
    std::filesystem::path folder; ///< Canonical.
    std::string name;             ///< The folder's, without the number that orders it: "map" for 01-map.
    std::string title;
    std::string summary;
    std::string text;    ///< Markdown. It, the hints and the goals' words go through in_language().
    std::string diagram; ///< SVG; may be empty.
    std::vector<std::string> hints;
    std::vector<Goal> goals;
    std::vector<Setting> settings;
    std::string experiment;
    std::vector<Edition> editions; ///< CUDA first. Never empty.

    /// Null when it has no starter in that language.
    [[nodiscard]] const Edition* find(Language language) const;
    /// Throws an input Error instead.
    [[nodiscard]] const Edition& edition(Language language) const;
    /// What the student's file is called: "map.cu".
    [[nodiscard]] std::string source_name(Language language) const;
};

/// Reads a lesson's folder, and runs nothing. Throws an input Error, with the file and line where there is one.
[[nodiscard]] Lesson read_lesson(const std::filesystem::path& folder);
/// Lesson::name for a folder.
[[nodiscard]] std::string lesson_name(const std::filesystem::path& folder);
/// A text file without its byte order mark and carriage returns. Throws an input Error when it is too large or no text.
[[nodiscard]] std::string read_text(const std::filesystem::path& file);

/// "cuda" or "opencl", as in files and on the command line.
[[nodiscard]] std::string key_of(Language language);
/// "CUDA" or "OpenCL".
[[nodiscard]] std::string name_of(Language language);
/// ".cu" or ".cl".
[[nodiscard]] std::string extension_of(Language language);
/// The reverse of key_of(), in any case. Throws an input Error.
[[nodiscard]] Language parse_language(std::string key);

/// Keeps one side of each {{CUDA's words|OpenCL's words}}, and drops code blocks that are marked as the other language.
[[nodiscard]] std::string in_language(std::string_view text, Language language);

/// "rows = 3, columns = 70".
[[nodiscard]] std::string to_string(const Sizes& sizes);
/// Whether a step's keys name the starter, in whose place the student's file runs.
[[nodiscard]] bool names_starter(const StepKeys& keys);

} // namespace lathe::lessons
