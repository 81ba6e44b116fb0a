#include "trace_file.hpp"
#include "trace_import.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <zlib.h>

#include <cerrno>
#include <istream>
#include <utility>

namespace lathe {
namespace {

using Json = nlohmann::json;

/// Fills a buffer and says how much it gave, which is nothing at the end.
using Fill = std::function<std::size_t(std::span<char>)>;

/// Hands the text to the parser a block at a time, and enforces the limits of size between blocks.
class Source : public std::streambuf {
public:
    Source(Fill fill, const TraceReading& reading) : fill_(std::move(fill)), reading_(reading) {}

    /// The parser keeps a value whole until it ends, so each one must be reported here.
    void value_ended() { last_value_ = delivered_; }
    [[nodiscard]] bool exhausted() const { return exhausted_; }

protected:
    int_type underflow() override {
        if (reading_.stop.stop_requested()) {
            throw TraceFileError("was not read to its end");
        }
        if (delivered_ - last_value_ > reading_.limits.value_bytes) {
            throw TraceFileError(
                fmt::format("has a value of more than {} bytes, which is the limit", reading_.limits.value_bytes));
        }
        const std::size_t size = fill_(block_);
        delivered_ += size;
        if (delivered_ > reading_.limits.bytes) {
            throw TraceFileError(
                fmt::format("has more than {} bytes of JSON, which is the limit", reading_.limits.bytes));
        }
        exhausted_ = size == 0;
        setg(block_.data(), block_.data(), block_.data() + size);
        return exhausted_ ? traits_type::eof() : traits_type::to_int_type(block_.front());
    }

private:
    Fill fill_;
    const TraceReading& reading_;
    std::vector<char> block_ = std::vector<char>(std::size_t{1} << 16U);
    std::uint64_t delivered_ = 0;
    std::uint64_t last_value_ = 0;
    bool exhausted_ = false;
};

/// Turns the parser's calls into FileEvents. When it is only `sniffing`, it stops once it knows the file for a trace.
class Parser final : public Json::json_sax_t {
public:
    Parser(const Fill& fill, const TraceReading& reading, bool sniffing)
        : source_(fill, reading), reading_(reading), import_(reading.limits), sniffing_(sniffing) {}

    [[nodiscard]] bool parse() {
        std::istream stream(&source_);
        static_cast<void>(Json::sax_parse(stream, this));
        return recognised_;
    }

    [[nodiscard]] Timeline timeline() && {
        if (!listed_) {
            throw TraceFileError(R"(is JSON, but not a trace: it has no list called "traceEvents")");
        }
        std::optional<Timeline> made = std::move(import_).finish(reading_.stop);
        if (!made) {
            throw TraceFileError("was not read to its end");
        }
        return std::move(*made);
    }

    bool null() override { return value({}); }
    bool boolean(bool truth) override { return value(truth ? "true" : "false"); }
    bool number_integer(std::int64_t number) override { return value(std::to_string(number)); }
    bool number_unsigned(std::uint64_t number) override { return value(std::to_string(number)); }
    /// A script that rewrites a trace may turn 7 into 7.0, which is still the same thread or size.
    bool number_float(double /*number*/, const std::string& text) override {
        const std::size_t last = text.find_last_not_of('0');
        return value(std::string_view(text).substr(0, text[last] == '.' ? last : text.size()));
    }
    bool string(std::string& text) override { return value(text); }
    bool binary(Json::binary_t& /*bytes*/) override { return value({}); }
    bool start_object(std::size_t /*size*/) override { return open('{'); }
    bool end_object() override { return close('}'); }
    bool start_array(std::size_t /*size*/) override { return open('['); }
    bool end_array() override { return close(']'); }

    bool key(std::string& name) override {
        source_.value_ended();
        switch (places_.back()) {
        case Place::file:
            section_ = name;
            recognised_ =
                recognised_ || name == "traceEvents" || name == "displayTimeUnit" || name == "deviceProperties";
            break;
        case Place::arguments:
            if (event_.arguments.size() < most_arguments) {
                event_.arguments.push_back({std::string(shortened(name))});
                argument_ = &event_.arguments.back().value;
            } else {
                argument_ = &spare_;
            }
            break;
        case Place::argument:
            spell(name);
            spell(": ", false);
            break;
        default:
            field_ = name;
            recognised_ = recognised_ || (places_.back() == Place::event && name == "ph");
        }
        return !(sniffing_ && recognised_);
    }

    bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
        if (!source_.exhausted()) {
            // Such as "[json.exception.parse_error.101] parse error at line 1, column 2: syntax error ...; last read:
            // ..."
            std::string_view cause = error.what();
            cause = cause.substr(0, cause.find("; last read"));
            const std::size_t place = cause.find("at line");
            throw TraceFileError(fmt::format("is not valid JSON{} {:.200}", place == cause.npos ? ":" : "",
                                             cause.substr(place == cause.npos ? cause.find(' ') + 1 : place)));
        }
        // The format lets a bare list stay open, for programs that cannot finish it.
        if (places_ == std::vector{Place::events} && import_.count() > 0) {
            import_.note("The file's list of events is not closed, so its end may be missing.");
            return false;
        }
        throw TraceFileError(places_.empty()
                                 ? (listed_ ? "has stray text after its events" : "holds no JSON object or list")
                                 : fmt::format("is cut short after {} whole event{}: it may still be being written",
                                               import_.count(), import_.count() == 1 ? "" : "s"));
    }

private:
    static constexpr std::size_t longest_text = 2048;
    static constexpr std::size_t most_arguments = 64;

    /// What a list or an object is.
    enum class Place : std::uint8_t { file, events, event, arguments, argument, notes, devices, device, other };

    /// Cuts between characters.
    static std::string_view shortened(std::string_view text, std::size_t size = longest_text) {
        while (size > 0 && size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U) {
            --size;
        }
        return text.substr(0, size);
    }

    /// Adds to the spelling of an argument that is a list or an object.
    void spell(std::string_view text, bool element = true) {
        if (argument_->size() < longest_text) {
            const bool first = argument_->empty() || std::string_view("[{ ").find(argument_->back()) != text.npos;
            argument_->append(element && !first ? ", " : "").append(shortened(text));
        }
    }

    [[noreturn]] void refuse_element() const {
        throw TraceFileError(import_.count() == 0
                                 ? "is JSON, but not a trace: the elements of its list are not objects"
                                 : fmt::format("has a fault in event {}: it is not an object", import_.count() + 1));
    }

    std::string* field() {
        return field_ == "ph"     ? &event_.phase
               : field_ == "name" ? &event_.name
               : field_ == "cat"  ? &event_.category
               : field_ == "pid"  ? &event_.process
               : field_ == "tid"  ? &event_.thread
               : field_ == "ts"   ? &event_.time
               : field_ == "dur"  ? &event_.duration
               : field_ == "id"   ? &event_.id
               : field_ == "bp"   ? &event_.binding
                                  : &spare_;
    }

    void file_value(std::string_view text) {
        const std::string whole(shortened(text));
        own_ = own_ || (section_ == "generator" && text == "Lathe");
        format_ = section_ == "format" ? std::strtoull(whole.c_str(), nullptr, 10) : format_;
        if (own_ && format_ > trace_format && !sniffing_) {
            throw TraceFileError(
                fmt::format("has format {}, and this version of Lathe reads up to {}", format_, trace_format));
        }
        if (section_ == "dropped") {
            import_.set_dropped(std::strtoull(whole.c_str(), nullptr, 10));
        }
    }

    bool value(std::string_view text) {
        source_.value_ended();
        switch (places_.empty() ? Place::other : places_.back()) {
        case Place::file:
            file_value(text);
            break;
        case Place::events:
            refuse_element();
        case Place::event:
        case Place::device:
            *field() = shortened(text);
            break;
        case Place::arguments:
            *argument_ = shortened(text);
            break;
        case Place::argument:
            spell(text.empty() ? "\"\"" : text);
            break;
        case Place::notes:
            if (++notes_ <= most_arguments) {
                import_.note(std::string(shortened(text)));
            }
            break;
        default:
            break;
        }
        return true;
    }

    [[nodiscard]] Place inner_place(bool list) const {
        if (places_.empty()) {
            return list ? Place::events : Place::file;
        }
        switch (places_.back()) {
        case Place::file:
            return !list                            ? Place::other
                   : section_ == "traceEvents"      ? Place::events
                   : section_ == "notes"            ? Place::notes
                   : section_ == "deviceProperties" ? Place::devices
                                                    : Place::other;
        case Place::events:
            if (list) {
                refuse_element();
            }
            return Place::event;
        case Place::devices:
            return list ? Place::other : Place::device;
        case Place::event:
            return field_ == "args" && !list ? Place::arguments : Place::other;
        case Place::arguments:
        case Place::argument:
            return Place::argument;
        default:
            return Place::other;
        }
    }

    bool open(char bracket) {
        if (places_.size() >= reading_.limits.nesting) {
            throw TraceFileError(fmt::format("is nested more than {} deep, which is the limit", places_.size()));
        }
        const Place place = places_.emplace_back(inner_place(bracket == '['));
        listed_ = listed_ || place == Place::events;
        if (place == Place::event || place == Place::device) {
            for (std::string* text : {&event_.phase, &event_.name, &event_.category, &event_.process, &event_.thread,
                                      &event_.time, &event_.duration, &event_.id, &event_.binding, &field_}) {
                text->clear();
            }
            event_.arguments.clear();
        } else if (place == Place::argument) {
            spell({&bracket, 1});
        }
        return true;
    }

    bool close(char bracket) {
        const Place place = places_.back();
        places_.pop_back();
        // Some programs end their list with an empty object, to follow the last comma.
        if (place == Place::event && !field_.empty()) {
            import_.add(event_);
        } else if (place == Place::device && ++devices_ <= most_arguments) {
            import_.describe_device("cuda:" + event_.id, event_.name);
        } else if (place == Place::argument) {
            spell({&bracket, 1}, false);
        }
        return true;
    }

    Source source_;
    const TraceReading& reading_;
    TraceImport import_;
    bool sniffing_;
    bool recognised_ = false;
    bool listed_ = false;
    bool own_ = false;
    std::uint64_t format_ = 0;
    std::size_t notes_ = 0;
    std::size_t devices_ = 0;
    std::vector<Place> places_;
    std::string section_; ///< The last key of the file's object.
    std::string field_;   ///< The last key of the event's.
    FileEvent event_;
    std::string spare_; ///< Takes what is not kept.
    std::string* argument_ = &spare_;
};

Fill open_file(const std::filesystem::path& path, const std::function<void(double)>& progress) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    gzFile opened = error ? nullptr : gzopen(path.c_str(), "rbe");
    if (opened == nullptr) {
        throw TraceFileError("cannot be read: " +
                             (error ? error : std::error_code(errno, std::generic_category())).message());
    }
    return [file = std::shared_ptr<gzFile_s>(opened, gzclose), size, progress](std::span<char> block) {
        const int got = gzread(file.get(), block.data(), static_cast<unsigned>(block.size()));
        int code = Z_OK;
        const std::string_view cause = gzerror(file.get(), &code);
        if (got <= 0 && code != Z_OK) {
            // zlib puts the file's name before its message.
            throw TraceFileError(
                code == Z_BUF_ERROR
                    ? "is cut short: its gzip data ends early"
                    : fmt::format("cannot be read{}", cause.substr(std::min(cause.rfind(':'), cause.size()))));
        }
        if (progress && size > 0) {
            progress(std::min(static_cast<double>(gzoffset(file.get())) / static_cast<double>(size), 1.0));
        }
        return static_cast<std::size_t>(got);
    };
}

Timeline read_named(const std::string& name, const std::function<Fill()>& open, const TraceReading& reading) {
    try {
        Parser parser(open(), reading, false);
        static_cast<void>(parser.parse());
        return std::move(parser).timeline();
    } catch (const TraceFileError& error) {
        throw TraceFileError(fmt::format("{} {}", name, error.what()));
    }
}

} // namespace

Timeline read_trace_file(const std::filesystem::path& path, const TraceReading& reading) {
    return read_named(
        path.filename().string(), [&] { return open_file(path, reading.progress); }, reading);
}

Timeline parse_trace(std::string_view json, const std::string& name, const TraceReading& reading) {
    const auto fill = [&json](std::span<char> block) {
        const std::size_t size = json.copy(block.data(), block.size());
        json.remove_prefix(size);
        return size;
    };
    return read_named(
        name, [&] { return Fill(fill); }, reading);
}

bool is_trace_file(const std::filesystem::path& path) {
    try {
        const TraceReading beginning{{.bytes = std::uint64_t{4} << 20U}};
        return Parser(open_file(path, {}), beginning, true).parse();
    } catch (const TraceFileError&) {
        return false;
    }
}

} // namespace lathe
