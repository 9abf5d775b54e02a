#pragma once

#include "compute/findings/residuals.h"
#include "compute/response/bands.h"
#include "ui/reduce/plane_curve.h"
#include "ui/reduce/response_data.h"

namespace pagefit {

/// One entry of a response, in the forms that plots draw. It borrows the data.
class ResponseView {
public:
    /// A quantity for each page, and the edges of its 95% band.
    struct Banded {
        std::shared_ptr<const Trace> value;
        std::shared_ptr<const Trace> upper;
        std::shared_ptr<const Trace> lower;
    };

    /// What plots leave out: bands and curves cover the pages of `cover`, and so do values if `onlyCovered`.
    struct Detail {
        PageCover cover = PageCover::Excited;
        bool bands = false;
        bool onlyCovered = false;
    };

    ResponseView(const ResponseData& data, std::size_t column, std::size_t output, Detail detail);

    [[nodiscard]] const ResponseEntry& entry() const { return m_entry; }
    [[nodiscard]] const PageAxis& axis() const { return *m_axis; }

    [[nodiscard]] Banded magnitude(bool decibels) const;
    [[nodiscard]] Banded phase(bool wrapped) const;
    /// Adds the whole turns that bring this phase nearest to the other's, over the range that both cover.
    void matchTurns(const ResponseView& other);
    /// The same page by page, so that turns which noise added to one of the two do not part them.
    void followTurns(const ResponseView& other);

    /// The covered pages that have an answer, from left to right, and the path through their values.
    [[nodiscard]] std::vector<std::size_t> curvePages() const;
    [[nodiscard]] PlaneCurve curve() const;

private:
    [[nodiscard]] bool covers(std::size_t page) const;
    /// `edge(page, side)` gives the value for side 0, and the edges for 1 and -1.
    template <class Edge>
    [[nodiscard]] Banded banded(Edge edge, Trace::Scale scale) const;

    std::span<const std::uint8_t> m_excited;
    std::shared_ptr<const PageAxis> m_axis;
    Detail m_detail;
    ResponseEntry m_entry;
};

} // namespace pagefit
