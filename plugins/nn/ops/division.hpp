// The host's side of parts.h: how a kernel that holds lines in registers shares them out.
#pragma once

#include <lathe/authoring/shape_rules.hpp>
#include <lathe/compute/backend.hpp>

namespace lathe::nn {

class Division {
public:
    /// Offers the knobs GROUP and PER_ITEM; and PACKED, which moves 16 bytes at once, where the kernels `use_packs` and
    /// the lines allow it.
    Division(const Backend& backend, ElementType type, const authoring::Lines& lines, bool use_packs = true);

    /// Whether a group holds a whole line.
    [[nodiscard]] bool is_whole() const { return pieces_ == 1; }
    [[nodiscard]] std::size_t piece_length() const { return lanes_ * per_item_; }

    /// With REAL, GROUP, PER_ITEM and PACK defined.
    [[nodiscard]] Program program(const Backend& backend, const std::string& file) const;
    /// Room for the four numbers of each line, or of each piece.
    [[nodiscard]] Buffer line_summaries(const Backend& backend) const;
    [[nodiscard]] Buffer piece_summaries(const Backend& backend) const;

    /// For a kernel whose parameters end in DIVISION.
    void launch(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const;
    /// For one that combines each line's pieces, and whose parameters end in lines, lanes and pieces.
    void launch_combining(const Queue& queue, Kernel& kernel, std::vector<Argument> arguments) const;

private:
    ElementType type_;
    authoring::Lines lines_;
    std::size_t group_;
    std::size_t per_item_; ///< Elements that an item holds in registers.
    std::size_t pack_ = 1; ///< Of those, how many are neighbours that it moves at once.
    std::size_t lanes_;    ///< Items that share a piece of a line.
    std::size_t pieces_;   ///< For each line.
};

} // namespace lathe::nn
