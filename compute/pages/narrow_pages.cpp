#include "compute/pages/narrow_pages.h"

#include "compute/base/parallel.h"

#include <atomic>

namespace pagefit {
namespace {

ForeignArray roomInType(Buffer<std::byte>& memory, Shape shape, std::size_t columns, Element element)
{
    memory.resize(shape.pages * shape.rows * columns * bytesOf(element));
    const Matrices packed = Matrices::packed(memory.data(), shape.rows * columns, shape.rows, element);
    return {packed.first, element, packed.rowStep, packed.columnStep, 1, {shape.pages}, {packed.pageStep}};
}

template <class Stored>
bool narrowValues(std::span<const Complex> values, Stored* target)
{
    const auto same = [](double given, double kept) { return given == kept || std::isnan(given); };
    bool exact = true;
    for (const Complex& value : values) {
        if constexpr (std::is_floating_point_v<Stored>)
            *target = static_cast<Stored>(value.real());
        else
            *target = Stored(value);
        const Complex kept = *target++;
        exact = exact && same(value.real(), kept.real()) &&
                (std::is_floating_point_v<Stored> ? value.imag() == 0 : same(value.imag(), kept.imag()));
    }
    return exact;
}

} // namespace

NarrowPages::NarrowPages(Shape shape, std::array<Element, 2> elements)
    : m_view{shape, roomInType(m_memory->front(), shape, shape.columns, elements[0]),
             roomInType(m_memory->back(), shape, shape.outputs, elements[1])}
{
}

bool NarrowPages::store(std::size_t first, std::span<const Complex> a, std::span<const Complex> b)
{
    std::atomic<bool> exact = true;
    const auto storeSide = [&](std::span<const Complex> values, const ForeignArray& array,
                               Buffer<std::byte>& memory) {
        parallelFor(values.size(), std::size_t{1} << 14, [&](std::size_t begin, std::size_t end) {
            withElement(array.element, [&]<class Stored>(Stored) {
                auto* const target = reinterpret_cast<Stored*>(&memory[first * array.steps[0]]);
                if (!narrowValues(values.subspan(begin, end - begin), target + begin))
                    exact = false;
            });
        });
    };
    storeSide(a, m_view.a, m_memory->front());
    storeSide(b, m_view.b, m_memory->back());
    return exact;
}

void NarrowPages::handTo(Pages& pages) const
{
    pages.a = Buffer<Complex>();
    pages.b = Buffer<Complex>();
    pages.view = m_view;
    pages.owner = m_memory;
}

} // namespace pagefit
