#include "ui/inspector/inspected_page.h"

namespace pagefit {

InspectedPage::InspectedPage(Document& document, QObject* parent)
    : QObject(parent), m_document(document), m_reading(&document.activity())
{
    connect(&document, &Document::solutionChanged, this, &InspectedPage::follow);
    connect(&document.view(), &ViewState::selectionChanged, this, &InspectedPage::follow);
}

std::size_t InspectedPage::output() const
{
    return m_output && *m_output < m_solution->fit->shape.outputs
               ? *m_output
               : m_values->worstOutput(m_document.view().row());
}

void InspectedPage::chooseOutput(std::optional<std::size_t> output)
{
    if (std::exchange(m_output, output) != output)
        Q_EMIT changed();
}

void InspectedPage::follow()
{
    const std::optional<std::size_t> page = m_document.view().page();
    if (!m_values || m_solution != m_document.solution() || page != m_page) {
        m_solution = m_document.solution();
        m_page = page.value_or(0);
        m_values.reset();
        m_reading.cancel();
    }
    if (m_solution && page && !m_values) {
        const auto read = [solution = m_solution, page](const Progress&) {
            return PageValues(solution->batch(), *solution->fit, *page);
        };
        // An ordinary page takes microseconds, and a worker would only make the plots flicker.
        constexpr std::size_t quickProducts = 4'000'000;
        const Shape shape = m_solution->fit->shape;
        if (!m_solution->batch().readPages && shape.rows * shape.columns * shape.outputs <= quickProducts)
            m_values = read({});
        else
            m_reading.start("Reading the page", read, [this](PageValues values) {
                m_values = std::move(values);
                Q_EMIT changed();
            });
    }
    Q_EMIT changed();
}

} // namespace pagefit
