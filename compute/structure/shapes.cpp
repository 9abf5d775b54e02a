#include "compute/structure/shapes.h"

#include "compute/base/parallel.h"
#include "compute/modal/mac.h"
#include "compute/modal/model.h"
#include "compute/response/units.h"
#include "compute/structure/motion.h"

#include <algorithm>
#include <map>
#include <numbers>
#include <set>

namespace pagefit {
namespace {

/// The inputs or the outputs, as points of the structure.
struct ShapeSide {
    std::vector<Point> points; ///< without their signs
    /// A mode's value for a channel, times its factor and over the pole to its power, is in one unit for all.
    std::vector<double> factors;
    std::vector<int> derivatives;
    bool inSi = true;

    ShapeSide(const std::vector<Channel>& channels, bool ofInputs, bool numbered)
    {
        std::vector<Mechanical> kinds;
        for (const Channel& channel : channels) {
            const auto kind = ofInputs ? asForce(channel) : asMotion(channel);
            inSi = inSi && kind;
            kinds.push_back(kind.value_or(Mechanical()));
        }
        const std::vector<double> common = toCommonUnits(channels);
        for (std::size_t index = 0; index < channels.size(); ++index) {
            const Point point = numbered ? Point{static_cast<int>(index) + 1} : pointOf(channels[index]);
            const double factor = point.sign() * (inSi ? kinds[index].toSi : common[index]);
            points.push_back(point.withoutSign());
            factors.push_back(ofInputs ? 1 / factor : factor);
            derivatives.push_back(inSi ? kinds[index].derivatives : 0);
        }
    }

    [[nodiscard]] Complex displacement(std::size_t index, Complex value, Complex pole) const
    {
        return value * factors[index] / std::pow(pole, derivatives[index]);
    }
};

bool inputsLead(const Response& response)
{
    return response.inputs.size() > response.outputs.size();
}

ShapeSide leadingSide(const Response& response)
{
    const std::vector<Channel>& channels = inputsLead(response) ? response.inputs : response.outputs;
    return {channels, inputsLead(response), !hasPoints(channels)};
}

/// Which channels of a response give which points of its shapes.
struct ShapeLayout {
    ShapeSide leading;
    ShapeSide other;
    std::vector<std::pair<std::size_t, std::size_t>> driving; ///< a channel of each, at one point
    std::map<Point, std::size_t> places;

    explicit ShapeLayout(const Response& response)
        : leading(leadingSide(response)),
          other(inputsLead(response) ? response.outputs : response.inputs, !inputsLead(response), false)
    {
        for (std::size_t index = 0; index < leading.points.size(); ++index)
            places[leading.points[index]] = index;
        // Only forces and motions are each other's counterparts.
        const bool tied = leading.inSi && other.inSi &&
                          hasPoints(inputsLead(response) ? response.inputs : response.outputs) &&
                          response.entries() > 1;
        std::set<Point> seen;
        for (std::size_t index = 0; tied && index < other.points.size(); ++index)
            if (const auto same = places.find(other.points[index]);
                same != places.end() && seen.insert(same->first).second)
                driving.emplace_back(same->second, index);
        // Channels that all name one point name none.
        if (std::ranges::any_of(seen,
                                [&](Point point) { return std::ranges::count(other.points, point) > 1; }))
            driving.clear();
        for (const Point point : other.points)
            if (!driving.empty() && point.node != 0)
                places.try_emplace(point);
        for (std::size_t index = 0; auto& place : places)
            place.second = index++;
    }

    [[nodiscard]] std::vector<Point> points() const
    {
        std::vector<Point> all;
        all.reserve(places.size());
        for (const auto& place : places)
            all.push_back(place.first);
        return all;
    }
};

Complex greatestOf(std::span<const Complex> values)
{
    Complex greatest;
    for (const Complex value : values)
        if (std::norm(value) > std::norm(greatest))
            greatest = value;
    return greatest;
}

void divideBy(Complex divisor, std::span<Complex> values)
{
    for (Complex& value : values)
        value /= divisor == 0.0 ? 1 : divisor;
}

/// With a unit modal mass, the residue of the receptance is φ φᵀ / (2i Im λ).
ModeShape shapeOf(const ShapeLayout& layout, const Mode& mode, bool byInputs, bool trusted)
{
    const std::vector<Complex>& leading = byInputs ? mode.participation : mode.shape;
    const std::vector<Complex>& other = byInputs ? mode.shape : mode.participation;
    ModeShape shape{mode.frequency, mode.damping, std::vector<Complex>(layout.places.size(), {NAN, NAN})};
    shape.physical = !mode.isReal() && mode.isPhysical();
    std::vector<Complex> here;
    std::vector<Complex> there;
    Complex ratio;
    double weight = 0;
    for (const auto& [own, partner] : layout.driving) {
        here.push_back(layout.leading.displacement(own, leading[own], mode.pole));
        there.push_back(layout.other.displacement(partner, other[partner], mode.pole));
        if (std::isfinite(std::norm(here.back() * there.back()))) {
            ratio += there.back() * std::conj(here.back());
            weight += std::norm(here.back());
        }
    }
    ratio /= weight;
    for (std::size_t index = 0; index < other.size() && !here.empty(); ++index)
        if (const auto place = layout.places.find(layout.other.points[index]); place != layout.places.end())
            shape.values[place->second] = layout.other.displacement(index, other[index], mode.pole) / ratio;
    for (std::size_t index = 0; index < leading.size(); ++index)
        shape.values[layout.places.at(layout.leading.points[index])] =
            layout.leading.displacement(index, leading[index], mode.pole);
    const Complex greatest = greatestOf(shape.values);
    // A mode that hardly moves at any driving point has no scale: an error of 1% in it would be 20% there.
    shape.massNormalised =
        trusted && shape.physical && weight > std::norm(0.05 * greatest) && mac(here, there) > 0.9;
    if (!shape.massNormalised) {
        divideBy(greatest, shape.values);
        return shape;
    }
    const Complex scale = std::sqrt(Complex(0, 2 * mode.pole.imag()) * ratio);
    divideBy(((scale * greatest).real() < 0 ? -1.0 : 1.0) / scale, shape.values);
    return shape;
}

} // namespace

double ModeShape::complexity() const
{
    std::vector<Complex> mirrored(values.size());
    std::ranges::transform(values, mirrored.begin(), [](Complex value) { return std::conj(value); });
    return std::max(1 - mac(values, mirrored), 0.0);
}

std::vector<Point> pointsOf(const Response& response)
{
    return ShapeLayout(response).points();
}

Shapes shapesOf(const Response& response, const Model& model)
{
    const ShapeLayout layout(response);
    const bool trusted = std::ranges::none_of(response.findings, [](const Finding& finding) {
        return finding.kind == FindingKind::FlippedDirection || finding.kind == FindingKind::NoDrivingPoint ||
               finding.kind == FindingKind::NotReciprocal;
    });
    Shapes shapes{layout.points()};
    for (const Mode& mode : model.modes)
        shapes.modes.push_back(shapeOf(layout, mode, inputsLead(response), trusted));
    return shapes;
}

std::pair<Shapes, std::string> deflectionAt(const Response& response, std::size_t line)
{
    const ShapeSide side = leadingSide(response);
    const std::vector<Channel>& references = inputsLead(response) ? response.outputs : response.inputs;
    const std::vector<double> units = toCommonUnits(references);
    const Complex s(0, 2 * std::numbers::pi * response.hertz[line]);
    std::map<Point, std::size_t> order;
    for (std::size_t index = 0; index < side.points.size(); ++index)
        order[side.points[index]] = index;
    std::pair<Shapes, std::string> strongest{{{}, {ModeShape{response.hertz[line]}}}, {}};
    double greatest = -1;
    for (std::size_t reference = 0; reference < references.size(); ++reference) {
        std::vector<Complex> values;
        values.reserve(order.size());
        for (const auto& [point, index] : order)
            values.push_back(
                side.displacement(index,
                                  response.x[inputsLead(response) ? response.entry(line, index, reference)
                                                                  : response.entry(line, reference, index)],
                                  s));
        const double size =
            std::abs(greatestOf(values)) * (inputsLead(response) ? units[reference] : 1 / units[reference]);
        if (size > greatest) {
            greatest = size;
            divideBy(greatestOf(values), values);
            strongest.first.modes.front().values = std::move(values);
            strongest.second = references[reference].name;
        }
    }
    for (const auto& [point, index] : order)
        strongest.first.points.push_back(point);
    return strongest;
}

std::vector<double> macMatrix(const Shapes& rows, const Shapes& columns)
{
    std::map<std::pair<int, std::size_t>, std::size_t> theirs;
    for (std::size_t index = 0; index < columns.points.size(); ++index)
        theirs[{columns.points[index].node, columns.points[index].axis()}] = index;
    std::vector<std::pair<std::size_t, std::size_t>> shared;
    for (std::size_t index = 0; index < rows.points.size(); ++index)
        if (const auto same = theirs.find({rows.points[index].node, rows.points[index].axis()});
            same != theirs.end())
            shared.emplace_back(index, same->second);
    std::vector<double> matrix(rows.modes.size() * columns.modes.size(), NAN);
    parallelFor(shared.size() < 2 ? 0 : columns.modes.size(), 1, [&](std::size_t begin, std::size_t end) {
        for (std::size_t column = begin; column < end; ++column) {
            std::vector<Complex> aligned(rows.points.size(), NAN);
            for (const auto& [own, other] : shared)
                aligned[own] = columns.modes[column].values[other];
            for (std::size_t row = 0; row < rows.modes.size(); ++row)
                matrix[column * rows.modes.size() + row] = mac(rows.modes[row].values, aligned);
        }
    });
    return matrix;
}

} // namespace pagefit
