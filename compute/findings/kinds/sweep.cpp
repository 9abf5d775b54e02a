#include "compute/findings/examination.h"
#include "compute/findings/page_sample.h"

#include <fmt/core.h>

namespace pagefit {

/// Each line is carried by a few rows.
void findSweep(Examination& exam)
{
    if (exam.sample().pages.size() < leastPooledPages)
        return;
    std::vector<std::size_t> pages = exam.sample().pagesOnFewRows();
    // In a sweep those rows move on with the line. An input that is simply driven in few rows is measured
    // soundly.
    std::set<Eigen::Index> strongest;
    for (const SampledPage& page : pages.empty() ? std::span<const SampledPage>() : exam.sample().pages)
        strongest.insert(std::ranges::max_element(page.leverage) - page.leverage.begin());
    // A sweep over no more rows than one line lies in is as good as whole.
    constexpr std::size_t rowsOfOneLine = 4;
    if (strongest.size() <= rowsOfOneLine)
        return;
    const std::string seen =
        fmt::format("On {:.0f}% of the lines, the input lies in fewer than four experiments",
                    100 * shareOf(pages.size(), exam.sample().pages.size()));
    if (exam.method() == nullptr)
        exam.add(
            {FindingKind::Sweep,
             Severity::Caution,
             "A few experiments carry each line.",
             seen + ", as when a sweep is cut into segments. The others add only noise, so the bands are too "
                    "narrow. Open the recording itself, if you have it.",
             {.pages = std::move(pages)}});
    else
        exam.add(
            {FindingKind::Sweep,
             Severity::Fault,
             "The segments do not suit a sweep.",
             seen + ": the test signal is a swept or stepped sine. Segments smear its peaks, and their bands "
                    "are too narrow. Use the method for that signal.",
             {.pages = std::move(pages)},
             exam.method()->automatic ? std::nullopt
                                      : std::optional(exam.usingMethod("Use its method", "auto"))});
}

} // namespace pagefit
