#pragma once

#include "compute/findings/page_values.h"
#include "ui/document/document.h"

namespace pagefit {

/// The values of the selected page, and the output of it that the inspector shows.
class InspectedPage : public QObject {
    Q_OBJECT
public:
    explicit InspectedPage(Document& document, QObject* parent = nullptr);

    /// Whether the rest may be called.
    [[nodiscard]] bool isReady() const { return m_values.has_value(); }
    [[nodiscard]] const Solution& solution() const { return *m_solution; }
    [[nodiscard]] std::size_t page() const { return m_page; }
    [[nodiscard]] const PageValues& values() const { return *m_values; }
    [[nodiscard]] std::size_t output() const;

    /// Without one, it is the output that fits worst: in the selected experiment, if there is one.
    void chooseOutput(std::optional<std::size_t> output);

signals:
    void changed();

private:
    void follow();

    Document& m_document;
    std::shared_ptr<const Solution> m_solution;
    std::size_t m_page = 0;
    std::optional<PageValues> m_values;
    std::optional<std::size_t> m_output;
    JobRunner m_reading;
};

} // namespace pagefit
