#include "io/import/answer.h"

#include "io/import/pages/plan.h"
#include "io/run/adjust.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>

namespace pagefit {
namespace {

/// What an X must look like.
class AnswerPattern {
public:
    AnswerPattern(const Source& measurement, const Input& imported)
        : m_shape(imported.batch.shape), m_allPages(m_shape.pages)
    {
        if (const auto& recording = imported.settings.recording) {
            if (recording->spectrum.segment)
                m_allPages = *recording->spectrum.segment / 2 + 1;
        } else if (!measurement.arrays.empty()) {
            m_measured = planPages(measurement, imported.settings.arrays).arrangement;
            m_allPages = m_measured.shape.pages;
        }
    }

    [[nodiscard]] std::size_t allPages() const { return m_allPages; }

    [[nodiscard]] bool isMeasured(const std::shared_ptr<Array>& array) const
    {
        return std::ranges::count(m_measured.a, array, &ArrayAsPages::array) > 0 ||
               std::ranges::count(m_measured.b, array, &ArrayAsPages::array) > 0;
    }

    /// Tries first the layout in which A and B were read, if the array comes from a format like theirs.
    [[nodiscard]] std::optional<ArrayAsPages> match(const std::shared_ptr<Array>& array) const
    {
        const Layout habit = array->info.habit;
        const bool alike = !m_measured.a.empty() && m_measured.a.front().array->info.habit == habit;
        for (const std::size_t pages : {m_allPages, m_shape.pages})
            for (const Layout layout :
                 {alike ? m_measured.layout : habit, habit, Layout::PagesFirst, Layout::PagesLast})
                for (const bool paged : {true, false})
                    if (const ArrayAsPages x = seeAsPages(array, layout, paged);
                        x.count(AxisRole::Page) == pages && x.count(AxisRole::Row) == m_shape.columns &&
                        x.count(AxisRole::Column) == m_shape.outputs)
                        return x;
        return {};
    }

private:
    Shape m_shape;
    std::size_t m_allPages;
    Arrangement m_measured; ///< empty for a recording and for simulated pages
};

} // namespace

std::vector<std::shared_ptr<Array>> answerCandidates(const Source& source, const Source& measurement,
                                                     const Input& imported)
{
    const AnswerPattern pattern(measurement, imported);
    std::vector<std::shared_ptr<Array>> candidates;
    std::ranges::copy_if(source.arrays, std::back_inserter(candidates), [&](const auto& array) {
        return !pattern.isMeasured(array) && pattern.match(array);
    });
    return candidates;
}

Buffer<Complex> importAnswer(const Source& source, const std::string& name, const Source& measurement,
                             const Input& imported)
{
    const std::shared_ptr<Array> array = findArray(source, name);
    const Shape shape = imported.batch.shape;
    const AnswerPattern pattern(measurement, imported);
    const std::optional<ArrayAsPages> x = pattern.match(array);
    if (!x)
        throw InputError(fmt::format("{}: {} cannot be the X of these pages. It must hold {} pages of {}×{}.",
                                     filesText(source), listArrays({array}), pattern.allPages(),
                                     shape.columns, shape.outputs));

    const std::size_t stored = x->count(AxisRole::Page);
    const std::vector<PageRange> ranges = stored == shape.pages
                                              ? std::vector{PageRange{0, stored}}
                                              : chosenPages(imported.settings.pages, stored);
    Buffer<Complex> answer(shape.pages * shape.columns * shape.outputs);
    copyPages({*x}, ranges, answer.data());
    array->finishReading();
    return answer;
}

} // namespace pagefit
