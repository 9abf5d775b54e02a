#include "compute/solve/cuda/launcher.h"

#include "compute/solve/kernel/page_offsets.h"

extern "C" const unsigned char pagefit_small_fit_kernels[];
extern "C" const unsigned char pagefit_fit_kernels[];
extern "C" const unsigned char pagefit_general_fit_kernels[];
extern "C" const unsigned char pagefit_search_kernels[];

namespace pagefit {
namespace {

KernelName kernelFor(const Plan& plan, bool inSharedMemory)
{
    const auto variant = [&](int mostFixed) {
        return inSharedMemory ? std::to_string(plan.columns <= mostFixed ? plan.columns : 0) : "InOverflow";
    };
    if (plan.parts == 1)
        return {pagefit_general_fit_kernels, "pageFitReal"};
    if (plan.family == KernelFamily::SmallFit)
        return {pagefit_small_fit_kernels, "smallFit" + variant(maxSmallColumns)};
    if (plan.family == KernelFamily::PageSearch)
        return {pagefit_search_kernels, "search" + variant(maxFixedSearchColumns)};
    if (plan.family == KernelFamily::WideFit)
        return {pagefit_general_fit_kernels, "wideFit" + variant(0)};
    if (inSharedMemory && plan.order.threads() == maxTeamThreads && plan.columns > maxEliminatedColumns / 2 &&
        plan.columns <= maxEliminatedColumns)
        return {pagefit_general_fit_kernels, "pageFitEliminating"};
    const bool fixed = inSharedMemory && plan.columns <= maxFixedColumns;
    return {fixed ? pagefit_fit_kernels : pagefit_general_fit_kernels, "pageFit" + variant(maxFixedColumns)};
}

} // namespace

template <class Results>
void Launcher::launch(const Plan& plan, const PageArrays& pages, const Results& results,
                      const Progress& progress)
{
    const LaunchPlan launches = planLaunches(plan, m_limits);
    const KernelName kernel = kernelFor(plan, launches.inSharedMemory);
    for (std::size_t first = 0; first < pages.pages; first += launches.pagesPerLaunch) {
        if (first > 0) {
            // A display gets its turn between launches.
            m_card.wait(m_stream);
            progress.report("Fitting", static_cast<double>(first) / static_cast<double>(pages.pages));
        }
        PageArrays part = pagesFrom(plan, pages, first);
        part.pages = std::min(part.pages, launches.pagesPerLaunch);
        const std::size_t blocks = (part.pages - 1) / launches.pagesPerBlock + 1;
        if (!launches.inSharedMemory)
            m_overflow.growTo(blocks * launches.bytesPerBlock / sizeof(double), m_card);
        m_card.launch(kernel,
                      {blocks, launches.threads, launches.inSharedMemory ? launches.bytesPerBlock : 0},
                      m_stream, plan, part, resultsFrom(plan, results, first), m_overflow.data());
    }
}

void Launcher::fit(const Plan& plan, PageArrays pages, const FitArrays& results, const Progress& progress)
{
    if (sharesFactor(plan, pages)) {
        if (!m_factorIsKnown) {
            PageArrays first = pages;
            first.pages = 1;
            FitArrays keeping = results;
            keeping.factor = m_factor.growTo(plan.factorSize(), m_card);
            launch(plan, first, keeping, {});
            m_factorIsKnown = true;
        }
        pages.factor = m_factor.data();
    }
    launch(plan, pages, results, progress);
}

void Launcher::search(const Plan& plan, const PageArrays& pages, const SearchArrays& results)
{
    launch(plan, pages, results, {});
}

} // namespace pagefit
