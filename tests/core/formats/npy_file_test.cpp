#include "samples.hpp"
#include "support/sandbox.hpp"

#include <fmt/core.h>
#include <rapidcheck.h>

namespace lathe {
namespace {

using namespace std::string_literals;
using test::values_of;

std::string npy(const std::string& dictionary, const std::string& data = {}, char version = 1) {
    std::string length(version == 1 ? 2 : 4, '\0');
    length[0] = static_cast<char>(dictionary.size() % 256);
    length[1] = static_cast<char>(dictionary.size() / 256);
    return "\x93NUMPY"s + version + '\0' + length + dictionary + data;
}

std::string header(std::string_view descr, std::string_view shape, bool fortran = false) {
    return fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}\n", descr, fortran ? "True" : "False",
                       shape);
}

HostTensor decode(const std::string& file) {
    return decode_tensor(Bytes(file), "x.npy");
}

TEST(Npy, ReadsAndWritesWhatNumPyWrites) {
    // numpy.save(name, numpy.arange(6, dtype="float32").reshape(2, 3) / 2)
    const auto fixture = test::test_file("core/formats/fixtures/halves.npy");
    const HostTensor tensor = read_tensor(fixture);
    EXPECT_EQ(to_string(tensor.spec()), "f32[2, 3]");
    EXPECT_EQ(values_of(tensor), (std::vector<double>{0, 0.5, 1, 1.5, 2, 2.5}));
    const ScratchDirectory folder;
    write_tensor(folder.path() / "copy.npy", tensor);
    EXPECT_EQ(read_file(folder.path() / "copy.npy").text(), read_file(fixture).text());
}

TEST(Npy, ReadsEveryHeaderVersionAndOldSpellings) {
    for (const char version : {'\1', '\2', '\3'}) {
        EXPECT_EQ(values_of(decode(npy(header("'|u1'", "(2L,)"), "\1\2", version))), (std::vector<double>{1, 2}));
    }
    EXPECT_EQ(decode(npy(R"({"shape":(1,1),"fortran_order":False,u'descr':'i1'})", "\xff")).values<std::int8_t>()[0],
              -1);
}

TEST(Npy, ReadsBooleansScalarsAndEmptyArrays) {
    EXPECT_EQ(to_string(decode(npy(header("'|b1'", "(2,)"), "\1\0"s)).spec()), "u8[2]");
    EXPECT_EQ(values_of(decode(npy(header("'>f2'", "()", true), "\x3e\0"s))), std::vector<double>{1.5});
    EXPECT_EQ(to_string(decode(npy(header("'>f8'", "(3, 0)", true))).spec()), "f64[3, 0]");
}

TEST(Npy, ReadsBigEndianFortranOrder) {
    std::string data;
    for (char value = 0; value < 12; ++value) {
        data += {'\1', value};
    }
    std::vector<double> expected;
    for (const int stored : {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}) {
        expected.push_back(256 + stored);
    }
    EXPECT_EQ(values_of(decode(npy(header("'>i2'", "(2, 3, 2)", true), data))), expected);
}

TEST(Npy, ComplexNumbersAddALastDimension) {
    // 1+2i, 3+4i in the first column and 5+6i, 7+8i in the second, with the high byte first.
    std::string data;
    for (const char* high :
         {"\x3f\x80", "\x40\x00", "\x40\x40", "\x40\x80", "\x40\xa0", "\x40\xc0", "\x40\xe0", "\x41\x00"}) {
        data.append(high, 2).append(2, '\0');
    }
    const TensorFile file(Bytes(npy(header("'>c8'", "(2, 2)", true), data)), "z.npy");
    EXPECT_EQ(to_string(file.entries()[0].spec), "f32[2, 2, 2]");
    EXPECT_CONTAINS(file.entries()[0].note, "complex");
    EXPECT_EQ(values_of(file.read()), (std::vector<double>{1, 2, 5, 6, 3, 4, 7, 8}));
}

TEST(Npy, SaysWhatFollowsTheArray) {
    const std::string first = npy(header("'|u1'", "(2,)"), "\1\2");
    const auto note = [](const std::string& file) { return TensorFile(Bytes(file), "x.npy").entries()[0].note; };
    EXPECT_EQ(note(first), "");
    EXPECT_CONTAINS(note(first + first), "the first of several arrays");
    EXPECT_EQ(note(npy(header("'|b1'", "(1,)"), "\1\1\1")), "stored as bool; 2 bytes after the array left out");
    EXPECT_EQ(values_of(decode(first + first)), (std::vector<double>{1, 2}));
}

TEST(Npy, NamesWhatItCannotRead) {
    EXPECT_REFUSED(decode(npy(header("'|O'", "(1,)"))), "x.npy: it holds pickled");
    EXPECT_REFUSED(decode(npy(header("[('a', '<f4')]", "(1,)"))), "structured");
    EXPECT_REFUSED(decode(npy(header("'<U3'", "(1,)"))), "text");
    EXPECT_REFUSED(decode(npy(header("'<f4'", "(-1,)"))), "expected a dimension's size");
    EXPECT_REFUSED(decode(npy("{'descr': '<f4', 'fortran_order': False}")), "expected 'shape'");
    EXPECT_REFUSED(decode(npy(header("'<f4'", "()"), "1234", 4)), "version 4.0");
    EXPECT_REFUSED(decode("PK\3\4"), "zip archive");
    EXPECT_REFUSED(decode("1,2,3\n"), "not a .npy file");
    EXPECT_REFUSED(decode(""), "empty");
    EXPECT_REFUSED(decode_tensor(Bytes("1"), "x.doc"), "ends in .npy, .npz");
}

TEST(Npy, RefusesAHeaderThatPromisesTooMuch) {
    EXPECT_REFUSED(decode(npy(header("'>f8'", "(1000000, 1000000)", true), "abc")),
                   "8,000,000,000,000 bytes, and it holds 3");
    EXPECT_REFUSED(decode(npy(header("'<f8'", "(4294967296, 4294967296)"))), "elements");
    std::string ones = "(";
    for (std::size_t i = 0; i <= max_rank; ++i) {
        ones += "1,";
    }
    EXPECT_REFUSED(decode(npy(header("'|u1'", ones + ")"), "1")), "more than 32 dimensions");
}

TEST(Npy, WidensBf16AndWritesNoUnknownFormat) {
    const ScratchDirectory folder;
    const HostTensor tensor = random_uniform({ElementType::bf16, {5}}, -1, 1, 1);
    write_tensor(folder.path() / "x.NPY", tensor);
    EXPECT_EQ(read_tensor(folder.path() / "x.NPY").type(), ElementType::f32);
    EXPECT_EQ(values_of(read_tensor(folder.path() / "x.NPY")), values_of(tensor));
    EXPECT_REFUSED(write_tensor(folder.path() / "x.doc", tensor), "saved as .npy");
    EXPECT_FALSE(exists(folder.path() / "x.doc"));
}

TEST(Npy, AnyTensorSurvivesAndAnyPrefixIsRefused) {
    const ScratchDirectory folder;
    EXPECT_TRUE(rc::check([&](std::uint64_t seed) {
        TensorSpec spec{
            all_element_types()[seed % all_element_types().size()],
            *rc::gen::container<Shape>(*rc::gen::inRange<std::size_t>(0, 5), rc::gen::inRange<std::size_t>(0, 6))};
        spec.type = spec.type == ElementType::bf16 ? ElementType::f16 : spec.type;
        const HostTensor tensor = test::any_tensor(spec, seed);
        write_tensor(folder.path() / "x.npy", tensor);
        const std::string file(read_file(folder.path() / "x.npy").text());
        RC_ASSERT(to_string(decode(file).spec()) == to_string(spec));
        RC_ASSERT(std::string(decode(file).bytes().text()) == std::string(tensor.bytes().text()));
        const std::string prefix = file.substr(0, *rc::gen::inRange<std::size_t>(1, file.size()));
        RC_ASSERT(static_cast<bool>(test::refuses([&] { decode(prefix); }, "truncated")));
    }));
}

TEST(Npy, AnyChangedByteGivesATensorWithinTheFileOrAnInputError) {
    const std::string intact = npy(header("'>i2'", "(2, 3)", true), std::string(12, 'x'));
    for (std::size_t offset = 0; offset < intact.size(); ++offset) {
        for (const char byte : "\0\xff'\"(),:{}[9- L") {
            std::string file = intact;
            file[offset] = byte;
            try {
                EXPECT_LE(decode(file).bytes().size(), 13U);
            } catch (const Error& error) {
                EXPECT_EQ(error.category(), ErrorCategory::input);
            }
        }
    }
}

} // namespace
} // namespace lathe
