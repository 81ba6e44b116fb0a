#include "samples.hpp"
#include "support/sandbox.hpp"
#include "support/text.hpp"

#include <lathe/base/process.hpp>
#include <lathe/formats/tensor_summary.hpp>

#include <fmt/core.h>
#include <rapidcheck.h>

#include <unistd.h>

#include <cmath>
#include <limits>

namespace lathe {
namespace {

using namespace std::string_literals;
using namespace test;
using Values = std::vector<double>;

std::string fixture(const std::string& name) {
    return test::text_of(test_file("fuzz/seeds/" + name));
}

std::string safetensors(const std::string& header, const std::string& data) {
    const std::uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

HostTensor described(std::string_view description, const std::string& data) {
    return decoded("m.safetensors", safetensors(fmt::format(R"({{"w":{}}})", description), data));
}

TensorSpec any_spec(std::size_t least_rank, std::size_t most_rank, std::size_t least_extent) {
    const auto rank = *rc::gen::inRange(least_rank, most_rank + 1);
    return {*rc::gen::elementOf(std::vector(all_element_types().begin(), all_element_types().end())),
            *rc::gen::container<Shape>(rank, rc::gen::inRange<std::size_t>(least_extent, 5))};
}

HostTensor without_bf16(const HostTensor& tensor) {
    return tensor.type() == ElementType::bf16 ? tensor.converted(ElementType::f32) : tensor;
}

/// A file that is cut short must not pass for a whole one.
void assert_prefix_refused(const std::string& name, const std::string& file) {
    const std::string prefix = file.substr(0, *rc::gen::inRange<std::size_t>(1, file.size()));
    RC_ASSERT(static_cast<bool>(refuses([&] { decoded(name, prefix); }, "truncated")));
}

TEST(TensorAddress, SplitsAfterAKnownExtension) {
    const auto parts = [](const char* text) {
        const TensorAddress address = TensorAddress::parse(text);
        return address.file.string() + " | " + address.name;
    };
    EXPECT_EQ(parts("12:30/m.NPZ:a/b.npy:0"), "12:30/m.NPZ | a/b.npy:0");
    EXPECT_EQ(parts("run 12:30.npy"), "run 12:30.npy | ");
    EXPECT_TRUE(is_tensor_file("m.safetensors:h.0.weight"));
    EXPECT_FALSE(is_tensor_file("x[1:2]"));
    EXPECT_REFUSED(read_tensor("model.pt"), "model.pt: it is pickled");
    EXPECT_REFUSED(decoded("m.safetensors", "version https://git-lfs.github.com/spec/v1\n"), "git lfs pull");
}

TEST(Container, AnyTensorsSurviveAndAnyPrefixIsRefused) {
    EXPECT_TRUE(rc::check([](std::uint64_t seed, bool zip) {
        const std::string name = zip ? "m.npz" : "m.safetensors";
        std::vector<NamedTensor> tensors;
        for (int count = *rc::gen::inRange(0, 5); count-- > 0;) {
            tensors.push_back({fmt::format("{} \"é\"/a:b", count), any_tensor(any_spec(0, 4, 0), seed)});
        }
        const std::string contents = encoded(name, tensors);
        const TensorFile file(Bytes(contents), name);
        RC_ASSERT(file.entries().size() == tensors.size());
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            RC_ASSERT(file.find(tensors[index].name) == index);
            RC_ASSERT(identical(file.read(index), zip ? without_bf16(tensors[index].tensor) : tensors[index].tensor));
        }
        assert_prefix_refused(name, contents);
    }));
}

TEST(Container, NamesAreNeededAndSuggested) {
    const HostTensor one = any_tensor({ElementType::u8, {1}}, 1);
    const std::string file = encoded("m.npz", {{"weight", one}, {"bias", one}});
    EXPECT_REFUSED(decoded("m.npz", file), "it holds 'weight', 'bias'; name one as m.npz:NAME");
    EXPECT_REFUSED(decoded("m.npz:wieght", file), "did you mean 'weight'");
    EXPECT_REFUSED(decoded("a.npy:b", encoded("a.npy", one)), "one tensor, which has no name");
    EXPECT_REFUSED(encoded("m.npz", {{"a", one}, {"a", one}}), "two tensors are named 'a'");
    EXPECT_REFUSED(encoded("m.npy", {{"a", one}, {"b", one}}), "it holds one tensor, not 2");
    EXPECT_REFUSED(encoded("m.safetensors", {NamedTensor{"__metadata__", one}}), "reserved");
}

TEST(Container, WritingOneNameLosesNoOther) {
    const ScratchDirectory folder;
    const std::string file = folder.path() / "m.npz";
    const HostTensor one = any_tensor({ElementType::u8, {1}}, 1);
    write_addressed(std::vector<NamedTensor>{{file + ":a", one}, {file + ":b", one}});
    EXPECT_REFUSED(write_tensor(file + ":a", one), "its tensor 'b' would be lost");
    EXPECT_EQ(TensorFile(file).entries().size(), 2U);
    EXPECT_REFUSED(require_writable({"a.npy:x"}), "only .npz and .safetensors name");
    EXPECT_REFUSED(require_writable({"a.jpg"}), "tensors are saved as");
}

TEST(Container, ALargeFileIsMappedAndNotCopied) {
    const ScratchDirectory folder;
    const HostTensor large({ElementType::u8, {least_mapped_bytes}}, Bytes(std::string(least_mapped_bytes, 'x')));
    for (const char* name : {"m.npy", "m.npz", "m.safetensors", "m.raw"}) {
        write_tensor(folder.path() / name, large);
        const Bytes contents = load_tensor_bytes(folder.path() / name);
        const HostTensor tensor = decode_tensor(contents, name, {.type = ElementType::u8});
        EXPECT_TRUE(tensor.bytes().data() >= contents.data() && tensor.bytes().data() < contents.data() + 1024) << name;
        EXPECT_TRUE(identical(tensor, large)) << name;
        EXPECT_CONTAINS(run_program({"cat", fmt::format("/proc/{}/maps", getpid())}).text,
                        (folder.path() / name).string());
    }
}

TEST(Npz, APickleHidesNoOtherArray) {
    // numpy.savez_compressed(name, a=numpy.arange(6, dtype=">i2").reshape(3, 2).T, o=numpy.array([None]))
    const TensorFile file(Bytes(fixture("npz/deflated.npz")), "m.npz");
    EXPECT_EQ(values_of(file.read("a")), (Values{0, 2, 4, 1, 3, 5}));
    EXPECT_CONTAINS(file.entries()[1].problem, "pickled");
    EXPECT_REFUSED(file.read("o"), "m.npz:o: it holds pickled");
}

TEST(Npz, ListingReadsNoElementsAndReadingChecksThem) {
    std::string contents = encoded("m.npz", HostTensor({ElementType::u8, {4}}, Bytes("abcd")));
    contents[contents.find("abcd")] = 'x';
    const TensorFile file(Bytes(contents), "m.npz");
    EXPECT_EQ(to_string(file.entries()[0].spec), "u8[4]");
    EXPECT_REFUSED(file.read(), "its checksum is wrong");
    contents.replace(contents.find("(4,), }      "), 13, "(999999999,)}");
    EXPECT_REFUSED(decoded("m.npz", contents), "takes 999,999,999 bytes, and it holds 4");
}

TEST(Safetensors, NarrowTypesAreWidened) {
    const auto values = [](std::string_view type, const std::string& data) {
        return values_of(described(fmt::format(R"({{"dtype":"{}","shape":[3],"data_offsets":[0,3]}})", type), data));
    };
    EXPECT_EQ(values("BOOL", "\1\0\1"s), (Values{1, 0, 1}));
    EXPECT_EQ(values("F8_E4M3", "\x01\x7e\xb8"), (Values{0x1p-9, 448, -1}));
    EXPECT_EQ(values("F8_E5M2", "\x01\x7b\xfc"), (Values{0x1p-16, 57344, -std::numeric_limits<double>::infinity()}));
    EXPECT_REFUSED(values("F4", "abc"), "m.safetensors:w: its type 'F4' cannot be read");
}

TEST(Safetensors, NamesWhatIsWrong) {
    EXPECT_REFUSED(described(R"({"dtype":"U8","shape":[1000000000000],"data_offsets":[0,1000000000000]})", "ab"),
                   "truncated: 'w' ends at byte 1,000,000,000,000 of the data, and it holds 2");
    EXPECT_REFUSED(described(R"({"dtype":"F32","shape":[2],"data_offsets":[0,2]})", "ab"),
                   "takes 8 bytes, but it is given 2");
    EXPECT_REFUSED(described(R"({"dtype":"U8","shape":[-2],"data_offsets":[0,2]})", "ab"), "'w' has no valid shape");
    EXPECT_REFUSED(described(R"({"dtype":"U8","shape":[2]})", "ab"), "'w' has no valid data_offsets");
    EXPECT_REFUSED(described(R"({"dtype":"U8","shape":[1],"data_offsets":[0,1]})", "ab"), "1 byte that no tensor has");
    const std::string two = R"({"dtype":"U8","shape":[2],"data_offsets":[0,2]})";
    EXPECT_REFUSED(described(two + R"(,"v":)" + two, "ab"), "overlaps another tensor");
    EXPECT_REFUSED(described(R"({"x":)" + std::string(100000, '['), ""), "nests more than 16 deep");
    EXPECT_REFUSED(described("{,}", ""), "not JSON at byte 15");
    EXPECT_REFUSED(decoded("m.safetensors", "PK\3\4 and so on"), "pickled");
}

TEST(Raw, AnyTensorSurvivesInEitherByteOrderAfterAnyHeader) {
    EXPECT_TRUE(rc::check([](std::uint64_t seed, std::uint8_t offset, bool big) {
        const HostTensor tensor = any_tensor(any_spec(0, 4, 0), seed);
        std::string file = encoded("x.bin", tensor);
        for (std::size_t at = 0; big && at < file.size(); at += size_of(tensor.type())) {
            std::reverse(file.data() + at, file.data() + at + size_of(tensor.type()));
        }
        file.insert(0, offset, 'h');
        RC_ASSERT(identical(decoded("x.bin:" + to_string(tensor.spec()), file, {.offset = offset, .big_endian = big}),
                            tensor));
    }));
}

TEST(Raw, TheSizeMustFit) {
    EXPECT_EQ(to_string(decoded("x.raw:u16", "abcd").spec()), "u16[2]");
    EXPECT_EQ(to_string(decoded("x.dat", "abcd", {ElementType::u8, parse_shape("2x2")}).spec()), "u8[2, 2]");
    EXPECT_REFUSED(decoded("x.dat", "abcd", {ElementType::u8}), "needs a type and a shape");
    EXPECT_REFUSED(decoded("x.raw", "abcd"), "give its type");
    EXPECT_REFUSED(decoded("x.raw:f64", "abcd"), "no whole number of f64");
    EXPECT_REFUSED(decoded("x.raw:u8[5]", "abcd"), "takes 5 bytes, and it holds 4");
    EXPECT_REFUSED(decoded("x.raw:u8[3]", "abcd"), "offset=1");
    EXPECT_REFUSED(decoded("x.raw:u8", "abcd", {.offset = 5}), "past its 4 bytes");
    EXPECT_REFUSED(decoded("x.raw:u8", "abcd", {ElementType::i8}), "another type or shape");
    for (const char* shape : {"", "2,,3", "-1", "[2", "2.5", "1e3"}) {
        EXPECT_REFUSED(parse_shape(shape), "is not a shape") << shape;
    }
}

TEST(Image, AnyPictureSurvivesAndAnyPrefixIsRefused) {
    EXPECT_TRUE(rc::check([](std::uint64_t seed, bool png) {
        TensorSpec spec = any_spec(2, png ? 3 : 4, 2);
        spec.type = !png ? spec.type : seed % 2 == 0 ? ElementType::u8 : ElementType::u16;
        const std::string name = png ? "p.png" : "p.tiff";
        const HostTensor tensor = any_tensor(spec, seed);
        const std::string file = encoded(name, tensor);
        RC_ASSERT(identical(decoded(name, file), without_bf16(tensor)));
        assert_prefix_refused(name, file);
    }));
}

TEST(Image, PngTakesOnlyWhatItCanHold) {
    const auto saved = [](const Values& values) {
        return decoded("p.png", encoded("p.png", HostTensor::from<double>({1, 2}, values)));
    };
    EXPECT_EQ(saved({0, 255}).type(), ElementType::u8);
    EXPECT_EQ(values_of(saved({0, 256})), (Values{0, 256}));
    EXPECT_REFUSED(saved({0, 0.5}), "0.5 at [0, 1]; TIFF holds any");
    EXPECT_REFUSED(encoded("p.png", any_tensor({ElementType::u8, {3, 8, 8}}, 1)), "[height, width, channels]");
}

TEST(Image, TilesAndPlanesOfTiffArePutInPlace) {
    // 20 by 18 pixels of three i16, counting up, in deflated tiles of 16 by 16, a channel at a time, big-endian.
    const HostTensor tensor = decoded("p.tif", fixture("image/tiles.tif"));
    ASSERT_EQ(to_string(tensor.spec()), "i16[18, 20, 3]");
    for (std::size_t offset = 0; offset < tensor.size(); ++offset) {
        ASSERT_EQ(tensor.values<std::int16_t>()[offset], offset);
    }
}

TEST(Image, JpegIsReadWholeOrNotAtAll) {
    for (const char* name : {"image/baseline.jpg", "image/progressive.jpg"}) {
        // 16 by 8 pixels, all (200, 100, 50).
        std::string file = fixture(name);
        const HostTensor tensor = decoded("p.jpg", file);
        ASSERT_EQ(to_string(tensor.spec()), "u8[8, 16, 3]");
        for (std::size_t offset = 0; offset < tensor.size(); ++offset) {
            EXPECT_NEAR(tensor.values<std::uint8_t>()[offset], 200 >> offset % 3, 2);
        }
        for (std::size_t size = 1; size < file.size(); ++size) {
            EXPECT_REFUSED(decoded("p.jpg", file.substr(0, size)), "truncated") << size;
        }
        file.replace(file.find("\x08\0\x08\0\x10"s) + 1, 4, "\x20\0\x20\0"s);
        EXPECT_REFUSED(decoded("p.jpg", file), "cannot hold 8192×8192 pixels");
    }
}

TEST(TensorFile, AnyChangedByteGivesTheListedTensorOrAnInputError) {
    EXPECT_TRUE(rc::check([](char byte) {
        for (const std::string name :
             {"npz/deflated.npz", "npz/stored.npz", "safetensors/mixed.safetensors", "image/tiles.tif",
              "image/progressive.jpg", "image/palette.png", "csv/german.csv"}) {
            std::string contents = fixture(name);
            contents[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, contents.size()))] = byte;
            try {
                const TensorFile file(Bytes(contents), name);
                RC_ASSERT(file.entries().empty() || file.read(0).spec() == file.entries()[0].spec);
            } catch (const Error& error) {
                RC_ASSERT(error.category() == ErrorCategory::input && std::string(error.what()).starts_with(name));
            }
        }
    }));
}

TEST(TensorSummary, CountsWhatIsNotFiniteApartAndIsExact) {
    constexpr double most = std::numeric_limits<double>::max();
    const TensorSummary reals =
        summarize(HostTensor::from<double>({5}, Values{most, most, -most / 2, std::nan(""), HUGE_VAL}));
    EXPECT_EQ(reals.min, Scalar(-most / 2));
    EXPECT_EQ(reals.max, Scalar(most));
    EXPECT_EQ(reals.mean, most / 2);
    EXPECT_EQ(std::pair(reals.nans, reals.infinities), std::pair(std::size_t{1}, std::size_t{1}));
    EXPECT_EQ(summarize(parse_table("9007199254740993 1")).max, Scalar(std::int64_t{9007199254740993}));
    EXPECT_FALSE(summarize(HostTensor()).mean);
}

} // namespace
} // namespace lathe
