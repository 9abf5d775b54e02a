#pragma once

#include "compute/solve/kernel/real_values.h"

#include <cstddef>

namespace pagefit {

/// One side of a Product: a value for each term of each item. The steps count bytes.
struct ProductSide {
    const void* first;
    int termStep;
    int itemStep;
    bool single = false; ///< its parts are floats, as only those of pages that a card reads in place can be

    /// Of a matrix whose rows are the terms.
    template <class Value>
    PAGEFIT_KERNEL static ProductSide byRows(const Value* first, int stride)
    {
        return {first, stride * static_cast<int>(sizeof(Value)), sizeof(Value)};
    }

    PAGEFIT_KERNEL const char* at(int term, int item) const
    {
        return static_cast<const char*>(first) + std::ptrdiff_t{term} * termStep +
               std::ptrdiff_t{item} * itemStep;
    }
    PAGEFIT_KERNEL ProductSide from(int term, int item) const
    {
        return {at(term, item), termStep, itemStep, single};
    }
    PAGEFIT_KERNEL ProductSide turned() const { return {first, itemStep, termStep, single}; }

    template <class Value>
    PAGEFIT_KERNEL Value read(int term, int item) const
    {
        if (!single)
            return *reinterpret_cast<const Value*>(at(term, item));
        const auto* parts = reinterpret_cast<const float*>(at(term, item));
        if constexpr (sizeof(Value) == sizeof(double))
            return {parts[0]};
        else
            return {parts[0], parts[1]};
    }
};

/// What becomes of the chain of a Product's terms.
enum class Chain : unsigned char {
    Set,      ///< it starts from 0, and replaces the sum
    Add,      ///< it starts from 0, and is then added to the sum
    Subtract, ///< it starts from the sum, and each term is taken off
};

/// sums(i, j) takes the terms left(l, i) right(l, j), in the order of l and rounded as by plusProduct() and
/// its kin. That fixes every bit, and leaves each processor free to tile the work as suits it.
template <class Value>
struct Product {
    static constexpr int whole = -(1 << 20);

    Value* sums;
    int stride;
    int rows;
    int columns;
    int terms;
    ProductSide left;
    ProductSide right; ///< on the CPU, its items lie side by side
    Chain chain;
    bool conjugatesLeft;
    int diagonal = whole; ///< sums with j < i + diagonal are not needed, and the CPU may spoil them
};

} // namespace pagefit
