#include "compute/pages/narrow_pages.h"

#include "compute/base/parallel.h"

namespace pagefit {
namespace {

ForeignArray roomInType(Buffer<std::byte>& memory, Shape shape, std::size_t columns, Element element,
                        bool shared)
{
    memory.resize((shared ? 1 : shape.pages) * shape.rows * columns * bytesOf(element));
    const Matrices packed =
        Matrices::packed(memory.data(), shared ? 0 : shape.rows * columns, shape.rows, element);
    return {packed.first, element, packed.rowStep, packed.columnStep, 1, {shape.pages}, {packed.pageStep}};
}

} // namespace

NarrowPages::NarrowPages(Shape shape, std::array<Element, 2> elements, bool oneA)
    : m_view{shape, roomInType(m_memory->front(), shape, shape.columns, elements[0], oneA),
             roomInType(m_memory->back(), shape, shape.outputs, elements[1], false)}
{
}

void NarrowPages::store(std::span<const Complex> a, std::span<const Complex> b)
{
    const auto storeSide = [&](std::span<const Complex> values, Element element, std::byte* target) {
        parallelFor(values.size(), std::size_t{1} << 14, [&](std::size_t begin, std::size_t end) {
            withElement(element, [&]<class Stored>(Stored) {
                for (std::size_t index = begin; index < end; ++index)
                    reinterpret_cast<Stored*>(target)[index] = narrowed<Stored>(values[index]);
            });
        });
    };
    storeSide(a, m_view.a.element, memory(0).data());
    storeSide(b, m_view.b.element, memory(1).data());
}

void NarrowPages::handTo(Pages& pages) const
{
    pages.a = Buffer<Complex>();
    pages.b = Buffer<Complex>();
    pages.view = m_view;
    pages.owner = m_memory;
}

} // namespace pagefit
