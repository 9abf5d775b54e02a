#pragma once

#include "compute/examples/noise.h"
#include "compute/pages/batch.h"

#include <cstring>

namespace pagefit {

/// Random matrices as NumPy would hold them, by rows, on a grid of 3 x 5 pages.
struct NumPyArray {
    std::vector<std::byte> bytes;
    ForeignArray array;
    Buffer<Complex> packed; ///< the same, as a Batch holds them

    /// `varying` of the grid's axes are stored, and the others before them repeat.
    NumPyArray(Element element, std::size_t rows, std::size_t columns, int varying)
        : packed(15 * rows * columns)
    {
        array = {nullptr, element, 0, 0, 2, {3, 5}};
        const std::ptrdiff_t part = array.isSingle() ? 4 : 8;
        array.columnStep = array.isComplex() ? 2 * part : part;
        array.rowStep = array.columnStep * static_cast<std::ptrdiff_t>(columns);
        const std::ptrdiff_t page = array.rowStep * static_cast<std::ptrdiff_t>(rows);
        array.steps[1] = varying > 0 ? page : 0;
        array.steps[0] = varying > 1 ? 5 * page : 0;
        bytes.resize(15 * page);
        array.data = bytes.data();

        const std::size_t stored = varying == 2 ? 15 : varying == 1 ? 5 : 1;
        for (std::size_t index = 0; index < packed.size(); ++index) {
            const std::size_t entry = index % (stored * rows * columns);
            Noise noise(columns, entry);
            const std::array<float, 2> parts{static_cast<float>(noise.normal()),
                                             array.isComplex() ? static_cast<float>(noise.normal()) : 0};
            packed[index] = {parts[0], parts[1]};
            const std::size_t place =
                (entry / (rows * columns) * rows + entry % rows) * columns + entry / rows % columns;
            std::memcpy(&bytes[place * array.columnStep],
                        array.isSingle() ? static_cast<const void*>(parts.data()) : &packed[index],
                        array.columnStep);
        }
    }

    /// For doubles whose pages are all stored.
    void set(std::size_t page, std::size_t row, std::size_t column, Complex value)
    {
        const std::size_t rows = array.steps[1] / array.rowStep;
        packed[page * (packed.size() / 15) + column * rows + row] = value;
        std::memcpy(&bytes[page * array.steps[1] + row * array.rowStep + column * array.columnStep], &value,
                    array.columnStep);
    }
};

/// Calls visit(shape, a, b) for each type and each way to repeat A.
template <class Visit>
void forEachNumPyProblem(Visit visit)
{
    for (const Shape shape : {Shape{40, 2, 3, 15}, Shape{50, 11, 1, 15}, Shape{4, 40, 2, 15}})
        for (const Element element :
             {Element::Float32, Element::Float64, Element::Complex64, Element::Complex128})
            for (const int varying : {0, 1, 2})
                visit(shape, NumPyArray(element, shape.rows, shape.columns, varying),
                      NumPyArray(element, shape.rows, shape.outputs, 2));
}

inline Batch packedBatch(Shape shape, const NumPyArray& a, const NumPyArray& b)
{
    Batch batch = describeBatch(shape);
    batch.a = a.packed;
    batch.b = b.packed;
    return batch;
}

} // namespace pagefit
