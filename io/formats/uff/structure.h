#pragma once

#include "io/formats/uff/lines.h"
#include "io/source/source.h"

#include <climits>

namespace pagefit {

/// Gathers the nodes (datasets 15 and 2411), coordinate systems (2420), lines (82), elements (2412) and
/// shapes (55) of one file.
class UffStructure {
public:
    /// Of the values of all shapes: 1.6 GB.
    static constexpr std::size_t mostValues = 100'000'000;

    UffStructure(const InputFile& file, UffLines& lines) : m_file(file), m_lines(lines) {}

    [[nodiscard]] static bool reads(std::string_view dataset);
    /// From after its number to its closing line. A damaged dataset throws, and adds nothing.
    void read(std::string_view dataset);
    void finish(const std::string& lengthUnit, Source& source);

private:
    struct System {
        bool cylindrical = false;
        Axes axes{};
        Position origin{};
    };

    /// The next `count` numbers, from as many lines as they take. None at the end of the dataset, if it
    /// `mayEnd`.
    [[nodiscard]] std::vector<double> record(std::size_t count, std::initializer_list<std::size_t> widths,
                                             bool mayEnd = false);
    [[nodiscard]] int whole(double number, int most = INT_MAX) const;
    void readNodes(bool onOneLine, Geometry& part);
    void readSystems();
    void applySystems();
    void readTrace(Geometry& part);
    void readElements(Geometry& part);
    void readShape();

    const InputFile& m_file;
    UffLines& m_lines;
    Geometry m_geometry;
    std::map<int, System> m_systems;
    std::map<int, std::pair<int, int>> m_systemsOfNodes; ///< of its place, and of its motion
    std::map<Point, std::size_t>
        m_points; ///< their places in the values, in the order in which they appeared
    std::vector<ModeShape> m_modes;
};

} // namespace pagefit
