#pragma once

#include <type_traits>

namespace pagefit {

/// Calls visit(std::integral_constant<int, N>) with N = columns, or with N = 0 if there are over `Most`.
template <int Most, class Visit>
void withFixedColumns(int columns, Visit visit)
{
    if constexpr (Most == 0)
        visit(std::integral_constant<int, 0>());
    else if (columns == Most)
        visit(std::integral_constant<int, Most>());
    else
        withFixedColumns<Most - 1>(columns, visit);
}

} // namespace pagefit
