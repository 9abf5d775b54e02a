#include "io/import/pages/reversed.h"

#include "io/source/array_names.h"
#include "io/source/lookup.h"
#include "io/source/slice.h"

#include <algorithm>

namespace pagefit {
namespace {

constexpr std::string_view reversedEnding = "_reversed";

class ReversedArray final : public Array {
public:
    explicit ReversedArray(std::shared_ptr<Array> stored) : Array(stored->info), m_stored(std::move(stored))
    {
        info.label = lastNamePart(info.name);
        info.name += reversedEnding;
        std::ranges::reverse(info.shape);
        info.columnMajor = true;
        info.habit = Layout::PagesLast;
        info.mayBeReversed = false;
    }

    void read(std::size_t first, std::span<Complex> values) const override { m_stored->read(first, values); }
    void readReal(std::size_t first, std::span<double> values) const override
    {
        m_stored->readReal(first, values);
    }
    void copySlice(const Slice& slice) const override
    {
        m_stored->copySlice({{slice.axes.rbegin(), slice.axes.rend()}, slice.target, slice.copied});
    }
    [[nodiscard]] bool readsInOrder() const override { return m_stored->readsInOrder(); }
    void finishReading() const override { m_stored->finishReading(); }

private:
    std::shared_ptr<Array> m_stored;
};

} // namespace

std::shared_ptr<Array> findReversed(const Source& source, const std::string& name)
{
    if (!name.ends_with(reversedEnding) || !arraysMeant(source, name).empty())
        return nullptr;
    const auto stored = findArray(source, name.substr(0, name.size() - reversedEnding.size()));
    return stored->info.mayBeReversed ? std::make_shared<ReversedArray>(stored) : nullptr;
}

std::optional<Sides> plausiblyReversed(const Source& source, const Sides& sides, const ArrayChoice& choice)
{
    const auto couldBe = [](const Arrays& side) {
        return side.size() == 1 && side[0]->info.mayBeReversed && side[0]->info.shape.size() == 3;
    };
    if (choice.layout || choice.toeplitz || !couldBe(sides.a) || !couldBe(sides.b))
        return std::nullopt;
    const std::vector<std::size_t>& a = sides.a[0]->info.shape;
    const std::vector<std::size_t>& b = sides.b[0]->info.shape;
    const Arrays axes = choice.axis.empty() ? findAxisCandidates(source, *sides.a[0])
                                            : Arrays{findArray(source, choice.axis)};
    const std::size_t pages = axes.empty() ? std::max(a[0], a[2]) : axes[0]->info.size();
    const bool pagesFirst = a[0] == pages && b[0] == pages && a[2] == b[2] && a[2] > a[1] && a[2] != pages;
    const bool pagesLast = a[2] == pages && b[2] == pages && a[1] == b[1] && a[1] > a[0] && a[0] != pages &&
                           (!axes.empty() || a[2] > a[1]);
    if (!pagesFirst && !pagesLast)
        return std::nullopt;
    return Sides{{std::make_shared<ReversedArray>(sides.a[0])},
                 {std::make_shared<ReversedArray>(sides.b[0])}};
}

} // namespace pagefit
