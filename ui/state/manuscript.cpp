#include "manuscript.hpp"

#include "strings.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/experiment/experiment_edit.hpp>
#include <lathe/experiment/guess.hpp>

#include <algorithm>
#include <chrono>

namespace lathe::ui {
namespace fs = std::filesystem;
namespace {

bool isInside(const fs::path& path, const fs::path& folder) {
    const fs::path relative = path.lexically_normal().lexically_relative(folder.lexically_normal());
    return !relative.empty() && *relative.begin() != "..";
}

fs::path untitledDirectory() {
    return data_directory() / "untitled";
}

std::vector<Formula> tensorFilesOf(const Experiment& experiment) {
    std::vector<Formula> files;
    for (const auto& tensor : experiment.tensors) {
        if (tensor.value.file) {
            files.push_back(*tensor.value.file);
        }
    }
    for (const Check& check : experiment.checks) {
        if (check.file) {
            files.push_back(*check.file);
        }
    }
    return files;
}

/// The tensor files of an experiment that lie in referencesDirectory(), by name. Its text then names them as beside it.
std::map<std::string, Bytes> takeKeptFiles(std::string& text) {
    std::map<std::string, Bytes> kept;
    try {
        for (const Formula& file : tensorFilesOf(parse_experiment(text, {}))) {
            if (isInside(file.value, referencesDirectory())) {
                const std::string name = fs::path(file.value).filename();
                kept[name] = read_file(file.value);
                text = set_value(text, file.path, toml_string(name));
            }
        }
    } catch (const ExperimentError&) {
        // A half-typed experiment is saved as it is.
    }
    return kept;
}

void markSaved(TextFile& file) {
    file.pristine = file.text;
    file.onDisk = file.text;
}

} // namespace

Manuscript Manuscript::read(const fs::path& path) {
    const Project opened = Project::open(path);
    Manuscript result{opened.path, {{opened.experiment_path().filename(), opened.text, opened.text, opened.text}}};
    std::map<std::string, std::string> sources;
    if (opened.is_bare()) {
        result.files.front().onDisk.reset();
    }
    try {
        sources = opened.bundle(false).sources;
    } catch (const ExperimentError&) {
        // It opens all the same, so that the mistake can be seen and mended in the editor.
    }
    for (const auto& source : sources) {
        result.files.push_back({source.first, source.second, source.second, source.second});
    }
    return result;
}

Manuscript Manuscript::blank() {
    Manuscript result = fromText("untitled", bare_experiment("kernel.cl"));
    result.files.push_back({"kernel.cl"});
    return result;
}

Manuscript Manuscript::fromText(const std::string& name, const std::string& text) {
    const std::string folder = std::to_string(std::chrono::system_clock::now().time_since_epoch().count());
    const std::string file = fs::path(name + std::string(experiment_suffix)).filename();
    return {untitledDirectory() / folder / file, {{file, text, text}}};
}

Manuscript Manuscript::imported(const Project& project) {
    std::string text = project.text;
    for (const Formula& file : tensorFilesOf(project.parse())) {
        if (const auto made = project.unsaved.find(bundle_path(file.value)); made != project.unsaved.end()) {
            const fs::path kept =
                referencesDirectory() / ("tensor-" + content_id(Bytes(made->second).view()).substr(0, 10) + ".npy");
            write_file(kept, {made->second});
            text = set_value(text, file.path, toml_string(kept.string()));
        }
    }
    Manuscript result{project.path, {{project.path.filename(), text}}};
    for (const auto& source : project.bundle(false).sources) {
        const auto present = readIfPresent(project.directory() / source.first);
        result.files.push_back({source.first, source.second, present.value_or(""), present});
    }
    return result;
}

Project Manuscript::project() const {
    Project result{path, files.front().text};
    for (std::size_t index = 1; index < files.size(); ++index) {
        result.unsaved[files[index].name] = files[index].text;
    }
    return result;
}

TextFile* Manuscript::find(const std::string& name) {
    const auto found =
        std::find_if(files.begin(), files.end(), [&](const TextFile& file) { return file.name == name; });
    return found == files.end() ? nullptr : &*found;
}

bool Manuscript::modified() const {
    return std::any_of(files.begin(), files.end(), [](const TextFile& file) { return file.modified(); });
}

bool Manuscript::untitled() const {
    return isInside(path, untitledDirectory());
}

fs::path Manuscript::nameFor(const fs::path& file) const {
    return isInside(file, path.parent_path()) ? file.lexically_relative(path.parent_path()) : file;
}

bool Manuscript::savesInPlace() const {
    return !untitled() && !isInside(path, examplesDirectory()) && !isInside(path, shared_directory() / "lessons");
}

std::vector<std::string> Manuscript::conflicts() const {
    std::vector<std::string> names;
    for (const TextFile& file : files) {
        const auto present = file.modified() ? readIfPresent(path.parent_path() / file.name) : std::nullopt;
        if (present && present != file.onDisk && present != file.text) {
            names.push_back(file.name);
        }
    }
    return names;
}

Manuscript Manuscript::save() const {
    Manuscript result = *this;
    for (const auto& copy : takeKeptFiles(result.files.front().text)) {
        // They are named by their content, so one that is there already is the same.
        if (!fs::exists(path.parent_path() / copy.first)) {
            write_file(path.parent_path() / copy.first, {copy.second.text()});
        }
    }
    for (TextFile& file : result.files) {
        if (file.modified() || (file.onDisk && !fs::exists(path.parent_path() / file.name))) {
            write_file(path.parent_path() / file.name, {file.text});
            markSaved(file);
        }
    }
    if (result.files.front().onDisk) {
        result.path = project().experiment_path();
    }
    return result;
}

Manuscript Manuscript::saveAs(fs::path target) const {
    if (!target.string().ends_with(experiment_suffix)) {
        target += experiment_suffix;
        if (fs::exists(target)) {
            throw Error(ErrorCategory::storage,
                        Tr::tr("cannot save: %1 exists already").arg(toQt(target.string())).toStdString());
        }
    }
    Manuscript result{fs::absolute(target).lexically_normal(), files};
    if (!result.savesInPlace()) {
        throw Error(ErrorCategory::storage,
                    Tr::tr("cannot save among the examples: choose a folder of your own").toStdString());
    }
    TextFile& experiment = result.files.front();
    experiment.name = target.filename();

    std::map<std::string, Bytes> copies = project().bundle().data;
    copies.merge(takeKeptFiles(experiment.text));
    for (std::size_t index = 1; index < files.size(); ++index) {
        copies[files[index].name] = Bytes(files[index].text);
    }

    std::vector<std::pair<fs::path, Bytes>> writes;
    for (const auto& copy : copies) {
        const fs::path to = (result.path.parent_path() / copy.first).lexically_normal();
        const auto present = readIfPresent(to);
        if (present == copy.second.text()) {
            continue;
        }
        const TextFile* open = result.find(copy.first);
        const bool ownFile =
            open != nullptr && open->onDisk == present && to == (path.parent_path() / copy.first).lexically_normal();
        if (present && !ownFile) {
            throw Error(ErrorCategory::storage,
                        Tr::tr("cannot save: that would replace %1, which differs; choose another folder")
                            .arg(toQt(to.string()))
                            .toStdString());
        }
        writes.emplace_back(to, copy.second);
    }
    for (const auto& write : writes) {
        write_file(write.first, {write.second.text()});
    }
    write_file(result.path, {experiment.text});
    std::for_each(result.files.begin(), result.files.end(), markSaved);
    return result;
}

std::optional<std::string> readIfPresent(const fs::path& path) {
    return fs::exists(path) ? std::optional(std::string(read_file(path).text())) : std::nullopt;
}

fs::path examplesDirectory() {
    return shared_directory() / "examples";
}

fs::path firstExample() {
    return examplesDirectory() / "transpose" / "transpose.lathe.toml";
}

fs::path referencesDirectory() {
    return data_directory() / "references";
}

} // namespace lathe::ui
