#pragma once

#include "io/import/pages/layout.h"
#include "io/source/slice.h"

namespace pagefit {

/// All that follows from the names and sizes of a source's arrays, before any number is read.
struct PagePlan {
    Arrangement arrangement;
    ArrayChoice choice;          ///< as asked, with every open choice filled in
    std::vector<Channel> inputs; ///< as the file names them; one only for a Toeplitz A
    std::vector<Channel> outputs;
    Channel axis;
    std::optional<ArrayAsPages> weights; ///< one page for all, or one for each
};

/// Quick, and reads nothing. Throws ChoiceNeeded or InputError.
[[nodiscard]] PagePlan planPages(const Source& source, const ArrayChoice& choice);

/// Copies the ranges back to back, in the layout of a batch. `copied` hears of each number of elements.
void copyPages(const PagedSide& side, const std::vector<PageRange>& ranges, SliceTarget target,
               const std::function<void(std::size_t)>& copied = Slice().copied);

} // namespace pagefit
