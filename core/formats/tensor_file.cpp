#include "tensor_file.hpp"

#include "codec.hpp"

#include <lathe/base/files.hpp>
#include <lathe/base/suggestion.hpp>
#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace lathe {
namespace fs = std::filesystem;
namespace {

using codec::refuse;
using Kind = TensorFormat::Kind;

struct Codec {
    TensorFormat format;
    codec::Listing (*list)(const Bytes&, const ReadOptions&);
    codec::Encoded (*encode)(std::span<const NamedTensor>);
};

template <codec::TableOrigin Origin>
codec::Listing list_table(const Bytes& contents, const ReadOptions& options) {
    return codec::list_table(contents.text(), options, Origin);
}

template <char Delimiter>
codec::Encoded encode_table(std::span<const NamedTensor> tensors) {
    return codec::encode_table(tensors[0].tensor, Delimiter);
}

codec::Encoded encode_raw(std::span<const NamedTensor> tensors) {
    return {{}, tensors[0].tensor.bytes()};
}

const std::vector<Codec>& codecs() {
    using codec::TableOrigin;
    static const std::vector<Codec> all{
        {{"NumPy array", {".npy"}, Kind::array}, codec::list_npy, codec::encode_npy},
        {{"NumPy archive", {".npz"}, Kind::container}, codec::list_npz, codec::encode_npz},
        {{"Safetensors", {".safetensors"}, Kind::container}, codec::list_safetensors, codec::encode_safetensors},
        {{"Comma-separated table", {".csv"}, Kind::table}, list_table<TableOrigin::csv>, encode_table<','>},
        {{"Tab-separated table", {".tsv", ".tab"}, Kind::table}, list_table<TableOrigin::tsv>, encode_table<'\t'>},
        {{"Text table", {".txt"}, Kind::table}, list_table<TableOrigin::text>, encode_table<' '>},
        {{"Raw elements", {".raw", ".bin"}, Kind::raw}, codec::list_raw, encode_raw},
        {{"PNG image", {".png"}, Kind::image}, codec::list_png, codec::encode_png},
        {{"TIFF image", {".tif", ".tiff"}, Kind::image}, codec::list_tiff, codec::encode_tiff},
        {{"JPEG image", {".jpg", ".jpeg"}, Kind::image, false}, codec::list_jpeg, nullptr},
    };
    return all;
}

/// From the last dot on, in lower case.
std::string extension_of(std::string_view name) {
    return lower_case(name.substr(std::min(name.rfind('.'), name.size())));
}

const Codec* find_codec(std::string_view name) {
    const std::string extension = extension_of(name);
    for (const Codec& known : codecs()) {
        if (std::ranges::count(known.format.extensions, extension) > 0) {
            return &known;
        }
    }
    return nullptr;
}

std::string usual_extensions(bool writable) {
    std::vector<std::string_view> extensions;
    for (const Codec& known : codecs()) {
        if (known.format.writable || !writable) {
            extensions.push_back(known.format.extensions[0]);
        }
    }
    return fmt::format("{} or {}", fmt::join(extensions.begin(), extensions.end() - 1, ", "), extensions.back());
}

/// Starts the messages of `action` with `context`. A shape past a tensor's limits is the file's fault here.
template <typename Action>
auto within(const std::string& context, const Action& action) {
    try {
        return action();
    } catch (const AmbiguousFile& doubt) {
        throw AmbiguousFile(fmt::format("{}: {}", context, doubt.cause()), doubt.choices());
    } catch (const Error& error) {
        throw Error(ErrorCategory::input, error.what()).within(context);
    } catch (const std::bad_alloc&) {
        throw Error(ErrorCategory::input, "there is not enough memory for it").within(context);
    }
}

const Codec& reader_for(const fs::path& name, const ReadOptions& options) {
    if (const Codec* const known = find_codec(name.native())) {
        return *known;
    }
    static const std::set<std::string> pickles{".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".joblib"};
    if (pickles.contains(extension_of(name.native()))) {
        refuse(name.string() + ": it is pickled, and could run code when loaded; save it as .safetensors or .npz");
    }
    if (!options.type || !options.shape) {
        refuse(
            fmt::format("{}: a tensor file's name ends in {}; any other needs a type and a shape, and is read as raw",
                        name.string(), usual_extensions(false)));
    }
    return *find_codec(".raw");
}

const Codec& writer_for(const TensorAddress& address) {
    const Codec* const known = find_codec(address.file.native());
    if (known == nullptr || !known->format.writable) {
        refuse(fmt::format("cannot write {}: tensors are saved as {}", address.file.string(), usual_extensions(true)));
    }
    if (!address.name.empty() && known->format.kind != Kind::container) {
        refuse(fmt::format("cannot write {}:{}: only .npz and .safetensors name their tensors", address.file.string(),
                           address.name));
    }
    return *known;
}

/// Refuses an unknown kind of file before reading any of it.
Bytes load_known(const fs::path& path, const ReadOptions& options) {
    reader_for(path, options);
    return load_tensor_bytes(path);
}

void apply_options(TensorEntry& entry, const ReadOptions& options) {
    if (options.shape && element_count(*options.shape) != entry.spec.size()) {
        entry.problem = fmt::format("it holds {}, which cannot take the shape {}", to_string(entry.spec),
                                    to_string(*options.shape));
        return;
    }
    if (options.type && options.type != entry.spec.type && entry.note.empty()) {
        entry.note = fmt::format("stored as {}", to_string(entry.spec.type));
    }
    entry.spec = {options.type.value_or(entry.spec.type), options.shape.value_or(entry.spec.shape)};
}

HostTensor as_described(const HostTensor& stored, const TensorEntry& entry) {
    if (const auto offset = codec::first_misfit(stored, entry.spec.type)) {
        refuse(fmt::format("it has {} at {}, which does not fit {}", format_scalar(stored.at(*offset), stored.type()),
                           to_string(unravel(*offset, stored.shape())), to_string(entry.spec.type)));
    }
    return stored.converted(entry.spec.type).reshaped(entry.spec.shape);
}

void require_distinct(std::set<std::string_view>& names, std::string_view name) {
    if (!names.insert(name).second) {
        refuse(fmt::format("two tensors are named {}", codec::shown(name)));
    }
}

struct Target {
    std::vector<NamedTensor> tensors;
    bool by_name = false; ///< Whether FILE:NAME led here, which does not ask to replace any other name.
};

void require_no_loss(const fs::path& file, const Target& target) {
    if (std::error_code error; !target.by_name || !fs::exists(file, error) || fs::is_empty(file, error)) {
        return;
    }
    const TensorFile old(file);
    for (const TensorEntry& entry : old.entries()) {
        if (std::ranges::count(target.tensors, entry.name, &NamedTensor::name) == 0) {
            refuse(fmt::format("cannot write {}: the file is replaced as a whole, and its tensor {} would be lost",
                               file.string(), codec::shown(entry.name)));
        }
    }
}

std::map<fs::path, Target> plan_writes(std::span<const NamedTensor> tensors) {
    std::map<fs::path, Target> targets;
    for (const NamedTensor& tensor : tensors) {
        const TensorAddress address = TensorAddress::parse(tensor.name);
        const std::string name = address.name.empty() ? address.file.stem().string() : address.name;
        writer_for(address);
        Target& target = targets[address.file.lexically_normal()];
        if (std::ranges::count(target.tensors, name, &NamedTensor::name) > 0) {
            refuse(tensor.name + " is given for two outputs");
        }
        target.tensors.push_back({name, tensor.tensor});
        target.by_name = target.by_name || !address.name.empty();
    }
    for (const auto& [file, target] : targets) {
        require_no_loss(file, target);
    }
    return targets;
}

} // namespace

std::span<const TensorFormat> tensor_formats() {
    static const std::vector<TensorFormat> all = [] {
        std::vector<TensorFormat> formats;
        std::ranges::transform(codecs(), std::back_inserter(formats), &Codec::format);
        return formats;
    }();
    return all;
}

const TensorFormat* find_tensor_format(const fs::path& name) {
    const Codec* const known = find_codec(TensorAddress::parse(name).file.native());
    return known == nullptr ? nullptr : &tensor_formats()[known - codecs().data()];
}

bool is_tensor_file(const fs::path& name) {
    return find_tensor_format(name) != nullptr;
}

TensorAddress TensorAddress::parse(const fs::path& address) {
    const std::string_view text = address.native();
    for (std::size_t colon = text.find(':'); colon != std::string_view::npos; colon = text.find(':', colon + 1)) {
        if (find_codec(text.substr(0, colon)) != nullptr) {
            return {text.substr(0, colon), std::string(text.substr(colon + 1))};
        }
    }
    return {address, {}};
}

ReadOptions TensorAddress::take_options(ReadOptions options) {
    const TensorFormat* const format = name.empty() ? nullptr : find_tensor_format(file);
    if (format != nullptr && format->kind == Kind::table) {
        options.columns = std::exchange(name, {});
    } else if (format != nullptr && format->kind == Kind::raw) {
        within(fmt::format("{}:{}", file.string(), name), [&] {
            const std::size_t bracket = name.find('[');
            const ElementType type = parse_element_type(name.substr(0, bracket));
            const auto shape = bracket == std::string::npos ? options.shape : parse_shape(name.substr(bracket));
            if (options.type.value_or(type) != type || (options.shape && options.shape != shape)) {
                refuse("another type or shape is given for it as well");
            }
            options.type = type;
            options.shape = shape;
        });
        name.clear();
    }
    return options;
}

TensorFile::TensorFile(const fs::path& path, const ReadOptions& options)
    : TensorFile(load_known(path, options), path, options) {}

TensorFile::TensorFile(const Bytes& contents, const fs::path& name, const ReadOptions& options) : name_(name.string()) {
    const Codec& reader = reader_for(name, options);
    format_ = &tensor_formats()[&reader - codecs().data()];
    within(name_, [&] {
        if (contents.size() == 0 && (format_->kind != Kind::raw || !options.shape)) {
            refuse("the file is empty");
        }
        if (contents.text().starts_with("version https://git-lfs")) {
            refuse("it is only Git LFS's pointer to the file; fetch that with git lfs pull");
        }
        for (codec::StoredTensor& stored : reader.list(contents, options)) {
            if (stored.entry.problem.empty()) {
                apply_options(stored.entry, options);
            }
            entries_.push_back(std::move(stored.entry));
            readers_.push_back(std::move(stored.read));
        }
        std::set<std::string_view> names;
        for (const TensorEntry& entry : entries_) {
            require_distinct(names, entry.name);
        }
        if (format_->kind != Kind::container) {
            entries_[0].name = name.stem().string();
            if (!entries_[0].problem.empty()) {
                refuse(entries_[0].problem);
            }
        }
    });
}

std::size_t TensorFile::find(std::string_view name) const {
    const auto found = std::ranges::find(entries_, name, &TensorEntry::name);
    if (found != entries_.end() || (name.empty() && entries_.size() == 1)) {
        return found != entries_.end() ? static_cast<std::size_t>(found - entries_.begin()) : 0;
    }
    if (format_->kind != Kind::container || entries_.empty()) {
        refuse(
            fmt::format("{}: it holds {}", name_, entries_.empty() ? "no tensors" : "one tensor, which has no name"));
    }
    constexpr std::size_t most_shown = 6;
    std::string names;
    for (std::size_t index = 0; index < std::min(entries_.size(), most_shown); ++index) {
        names += fmt::format("{}{}", index == 0 ? "" : ", ", codec::shown(entries_[index].name));
    }
    names +=
        entries_.size() > most_shown ? fmt::format(" and {} more", format_count(entries_.size() - most_shown)) : "";
    if (name.empty()) {
        refuse(fmt::format("{0}: it holds {1}; name one as {0}:NAME", name_, names));
    }
    const std::string hint = suggestion_from_names(name, entries_);
    refuse(fmt::format("{}: it has no tensor {}{}", name_, codec::shown(name),
                       hint.ends_with('?') ? hint : "; it holds " + names));
}

HostTensor TensorFile::read(std::size_t index) const {
    const TensorEntry& entry = entries_.at(index);
    return within(format_->kind == Kind::container ? fmt::format("{}:{}", name_, entry.name) : name_, [&] {
        if (!entry.problem.empty()) {
            refuse(entry.problem);
        }
        return as_described(readers_[index](), entry);
    });
}

Bytes load_tensor_bytes(const fs::path& path) {
    std::error_code unreadable; // Reading the file reports this.
    const std::uintmax_t size = fs::file_size(path, unreadable);
    return !unreadable && size >= least_mapped_bytes ? map_file(path) : read_file(path);
}

HostTensor read_tensor(const fs::path& address, const ReadOptions& options) {
    return decode_tensor(load_known(TensorAddress::parse(address).file, options), address, options);
}

HostTensor decode_tensor(const Bytes& contents, const fs::path& address, const ReadOptions& options) {
    TensorAddress parts = TensorAddress::parse(address);
    const TensorFile file(contents, parts.file, parts.take_options(options));
    return file.read(parts.name);
}

HostTensor parse_table(std::string_view text, const ReadOptions& options) {
    codec::StoredTensor stored = codec::list_table(text, options, codec::TableOrigin::pasted)[0];
    apply_options(stored.entry, options);
    if (!stored.entry.problem.empty()) {
        refuse(stored.entry.problem);
    }
    return as_described(stored.read(), stored.entry);
}

void write_tensor(const fs::path& address, const HostTensor& tensor) {
    const NamedTensor addressed{address, tensor};
    write_addressed({&addressed, 1});
}

void write_tensors(const fs::path& path, std::span<const NamedTensor> tensors) {
    const Codec& writer = writer_for({path, {}});
    const codec::Encoded encoded = within("cannot write " + path.string(), [&] {
        if (tensors.size() != 1 && writer.format.kind != Kind::container) {
            refuse(fmt::format("it holds one tensor, not {}; .npz and .safetensors hold any number", tensors.size()));
        }
        std::set<std::string_view> names;
        for (const NamedTensor& tensor : tensors) {
            require_distinct(names, tensor.name);
        }
        return writer.encode(tensors);
    });
    write_file(path, {encoded.head, encoded.body.text()});
}

void write_addressed(std::span<const NamedTensor> tensors) {
    for (const auto& [file, target] : plan_writes(tensors)) {
        write_tensors(file, target.tensors);
    }
}

void require_writable(const std::vector<std::string>& addresses) {
    std::vector<NamedTensor> tensors;
    tensors.reserve(addresses.size());
    for (const std::string& address : addresses) {
        tensors.push_back({address, {}});
    }
    plan_writes(tensors);
}

} // namespace lathe
