// Op::shape_class and Op::workloads for the kinds of op that many share.
#pragma once

#include "shape_rules.hpp"

namespace lathe::authoring {

/// "large" for a first input that a cache is unlikely to hold, and else "small".
[[nodiscard]] std::string size_class(const OpCall& call);

/// Op::workloads for an op whose `inputs` are vectors of one length.
[[nodiscard]] decltype(Op::workloads) vector_workloads(std::size_t inputs);

/// For an op that works along lines: "large, rows of up to 512". Each class takes lines 4 times as long as the last.
[[nodiscard]] std::string line_class(const OpCall& call, const Lines& lines);
/// For each class of rows, a matrix of about so many elements with the longest rows in it.
[[nodiscard]] std::vector<Shape> row_workloads(std::size_t elements);

/// The side of a square matrix of about so many elements: a power of two.
[[nodiscard]] std::size_t square_side(std::size_t elements);
/// [images, 64, 112, 112], of about so many elements.
[[nodiscard]] Shape image_workload(std::size_t elements);

} // namespace lathe::authoring
