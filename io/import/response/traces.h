#pragma once

#include "io/import/response/parts.h"
#include "io/source/headings.h"

#include <deque>
#include <map>

/// Finds what in a source may be a finished response, by names, units and sizes.
namespace pagefit {

/// An array or a column of a table.
struct Sequence {
    SharedArray array;
    Heading heading;
    std::string scope; ///< its struct, group or table
    SharedArray axis;  ///< its frequencies, or null
    std::string name;  ///< as --response takes it

    [[nodiscard]] const ArrayInfo& info() const { return array->info; }
};

/// Complex values over frequency, in one series or as the parts in two.
struct Trace {
    const Sequence* first = nullptr;
    const Sequence* second = nullptr;
    Standing standing = Standing::Plain;

    [[nodiscard]] std::string name() const
    {
        return first->name + (second != nullptr ? ',' + second->name : "");
    }
    /// For an output. It may be empty.
    [[nodiscard]] std::string title() const;
    [[nodiscard]] bool isPolar() const
    {
        return second != nullptr && (first->heading.quantity == Quantity::Magnitude ||
                                     second->heading.quantity == Quantity::Phase);
    }
};

class Survey {
public:
    /// `axis` names the frequencies, or is empty to find them. Throws InputError.
    Survey(const Source& source, const std::string& axis);
    Survey(const Survey&) = delete;
    Survey& operator=(const Survey&) = delete;

    /// The arrays and columns of more than one value, in the order of their files.
    [[nodiscard]] const std::deque<Sequence>& series() const { return m_series; }
    /// Each has an axis.
    [[nodiscard]] const std::vector<Trace>& traces() const { return m_traces; }
    /// The traces that the names in --response mean, with or without an axis. Throws InputError.
    [[nodiscard]] std::vector<Trace> tracesNamed(const std::string& names);

private:
    [[nodiscard]] const Sequence* find(const std::string& name);
    [[nodiscard]] std::vector<Trace> tracesTitled(const std::string& name) const;
    [[nodiscard]] std::vector<Trace> pairInOrder(std::vector<const Sequence*> named);
    const Sequence& addPart(const Sequence& whole, std::size_t first, std::size_t count);
    void findAxes();
    void shareEqualAxes();

    Source m_view; ///< with the series as its arrays
    std::deque<Sequence> m_series;
    std::deque<Sequence> m_parts; ///< columns of matrices
    SharedArray m_namedAxis;
    std::vector<Trace> m_traces;
};

/// Pairs the parts among series that share an axis, by their names, and gives each trace its standing.
[[nodiscard]] std::vector<Trace> tracesAmong(const std::vector<const Sequence*>& series);

/// Those of the best standing, in real and imaginary parts if there are such.
[[nodiscard]] std::vector<Trace> likeliestTraces(std::span<const Trace> traces);

/// Whether a vector, or the first column of a matrix, starts as frequencies do: real, and rising or falling.
[[nodiscard]] bool startsLikeAxis(const Array& array);

} // namespace pagefit
