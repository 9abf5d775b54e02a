#include "compute/solve/cuda/launcher.h"

#include "compute/solve/kernel/page_offsets.h"

extern "C" const unsigned char pagefit_small_fit_kernels[];
extern "C" const unsigned char pagefit_square_fit_kernels[];
extern "C" const unsigned char pagefit_fit_kernels[];
extern "C" const unsigned char pagefit_real_fit_kernels[];
extern "C" const unsigned char pagefit_general_fit_kernels[];
extern "C" const unsigned char pagefit_search_kernels[];

namespace pagefit {
namespace {

KernelName kernelFor(const Plan& plan, bool inSharedMemory, bool onTensors)
{
    const auto variant = [&](int mostFixed) {
        return (plan.parts == 1 ? "Real" : "") +
               (!inSharedMemory        ? "InOverflow"
                : onTensors            ? "OnTensors"
                : plan.suitsProducts() ? "ByProducts"
                                       : std::to_string(plan.columns <= mostFixed ? plan.columns : 0));
    };
    if (plan.family == KernelFamily::SmallFit)
        return {pagefit_small_fit_kernels, "smallFit" + variant(maxSmallColumns)};
    if (plan.family == KernelFamily::SquareFit)
        return {pagefit_square_fit_kernels, (plan.parts == 1 ? "squareFitReal" : "squareFit") +
                                                std::to_string(plan.columns + plan.columns % 2)};
    if (plan.family == KernelFamily::PageSearch)
        return {pagefit_search_kernels, "search" + variant(maxFixedSearchColumns)};
    if (plan.family == KernelFamily::WideFit)
        return {pagefit_general_fit_kernels, "wideFit" + variant(0)};
    const bool fixed = inSharedMemory && !plan.suitsProducts() && plan.columns <= maxFixedColumns;
    return {!fixed            ? pagefit_general_fit_kernels
            : plan.parts == 1 ? pagefit_real_fit_kernels
                              : pagefit_fit_kernels,
            "pageFit" + variant(maxFixedColumns)};
}

} // namespace

template <class Results>
void Launcher::launch(const Plan& plan, const PageArrays& pages, const Results& results,
                      const Progress& progress)
{
    const LaunchPlan launches = planLaunches(plan, m_limits);
    const KernelName kernel =
        kernelFor(plan, launches.inSharedMemory, plan.suitsTensorCores() && hasTensorCores());
    for (std::size_t first = 0; first < pages.pages; first += launches.pagesPerLaunch) {
        pauseBefore(first, pages.pages, progress);
        PageArrays part = pagesFrom(plan, pages, first);
        part.pages = std::min(part.pages, launches.pagesPerLaunch);
        const std::size_t blocks = (part.pages - 1) / launches.pagesPerBlock + 1;
        m_card.launch(
            kernel, {blocks, launches.threads, launches.inSharedMemory ? launches.bytesPerBlock : 0},
            m_stream, plan, part, resultsFrom(plan, results, first),
            overflow(launches.inSharedMemory ? 0 : blocks * launches.bytesPerBlock / sizeof(double)));
    }
}

double* Launcher::overflow(std::size_t doubles)
{
    if (doubles > m_overflow.size() && m_overflow.size() > 0)
        m_card.wait(m_stream);
    return m_overflow.growTo(doubles, m_card);
}

bool Launcher::hasTensorCores()
{
    return m_limits.tensorCores && m_card.tensorCoresSumInOrder(m_stream);
}

void Launcher::pauseBefore(std::size_t page, std::size_t pages, const Progress& progress)
{
    if (page == 0)
        return;
    m_card.wait(m_stream);
    progress.report("Fitting", static_cast<double>(page) / static_cast<double>(pages));
}

void Launcher::launchTiles(const Plan& plan, const PageArrays& pages, const FitArrays& results,
                           const Progress& progress)
{
    for (std::size_t first = 0; first < pages.pages;) {
        pauseBefore(first, pages.pages, progress);
        PageArrays part = pagesFrom(plan, pages, first);
        auto [crews, threads, sharedBytes, count] =
            planTileLaunch(plan, part.pages, m_limits, suitsThreads(plan, part, m_limits));
        part.pages = count;
        const bool together = crews.teams > 1;
        const std::size_t blocks = static_cast<std::size_t>(crews.count) * crews.teams;
        const std::size_t mailboxes = together ? crews.count * sizeof(Mailbox) / sizeof(double) : 0;
        const std::size_t rooms = crews.count * crews.perCrew + blocks * crews.perTeam;
        crews.mailboxes = reinterpret_cast<Mailbox*>(overflow(mailboxes + rooms));
        crews.memory = m_overflow.data() + mailboxes;
        crews.tensorCores = hasTensorCores();
        crews.streams = crews.tensorCores && canStream(plan, pages);
        if (together)
            m_card.call("clear memory", cudaDriver().clear, addressOf(crews.mailboxes), std::uint8_t{0},
                        mailboxes * sizeof(double), m_stream);
        m_card.launch({pagefit_tiled_fit_kernels, plan.parts == 1 ? "tiledFitReal" : "tiledFit"},
                      {blocks, threads, sharedBytes, together}, m_stream, plan, part,
                      resultsFrom(plan, results, first), crews);
        first += count;
    }
}

void Launcher::startFit(const Plan& plan, const PageArrays& pages, const FitArrays& results,
                        const Progress& progress)
{
    if (plan.family == KernelFamily::TiledFit)
        launchTiles(plan, pages, results, progress);
    else
        launch(plan, pages, results, progress);
}

void Launcher::fit(Shape shape, PageArrays pages, const FitArrays& results, const Progress& progress)
{
    const Plan plan = planOnCard(shape, pages, m_limits);
    if (sharesFactor(plan, pages)) {
        if (!m_factorIsKnown) {
            PageArrays first = pages;
            first.pages = 1;
            FitArrays keeping = results;
            keeping.factor = m_factor.growTo(plan.factorSize(), m_card);
            startFit(plan, first, keeping, {});
            m_factorIsKnown = true;
        }
        pages.factor = m_factor.data();
    }
    startFit(plan, pages, results, progress);
}

void Launcher::search(const Plan& plan, const PageArrays& pages, const SearchArrays& results)
{
    launch(plan, pages, results, {});
}

} // namespace pagefit
