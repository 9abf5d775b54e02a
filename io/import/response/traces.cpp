#include "io/import/response/traces.h"

#include "io/files/input_file.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/import/pages/roles.h"
#include "io/source/array_names.h"
#include "io/source/lookup.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace pagefit {
namespace {

/// Of a matrix, whose longer side is the lines; nothing for other shapes.
std::optional<ResponseAxes> matrixAxesOf(const ArrayInfo& info)
{
    return info.shape.empty() || info.shape.size() > 2 ? std::nullopt
                                                       : ResponseAxes::of(info, std::ranges::max(info.shape));
}

bool suitsAsAxis(const ArrayInfo& axis, const ArrayInfo& values)
{
    return &axis != &values && !axis.complex && isVector(axis) && ResponseAxes::of(values, axis.size());
}

/// A struct array whose elements have their own frequencies is a response for each, and no stack.
Arrays seriesIn(const Source& source)
{
    std::set<std::filesystem::path> tabled;
    for (const auto& column : source.columns)
        tabled.insert(column->info.file);
    std::set<std::string_view> apart;
    for (const auto& array : source.arrays)
        if (const auto [scope, leaf] = splitScope(array->info.name);
            !array->info.elements.empty() &&
            (array->info.elements[0]->info.spectrum ||
             (array->info.elements[0]->info.size() > 1 && frequencyNameRank(leaf))))
            apart.insert(scope);
    Arrays found = source.columns;
    std::set<const Array*> seen;
    for (const auto& array : source.arrays) {
        const ArrayInfo& info = array->info;
        const bool split = !info.elements.empty() && apart.contains(splitScope(info.name).scope);
        for (const auto& each : split ? info.elements : Arrays{array})
            if (!tabled.contains(info.file) && each->info.size() > 1 &&
                (each->info.spectrum || !each->info.step) && seen.insert(each.get()).second)
                found.push_back(each);
    }
    return found;
}

Sequence seriesOf(const SharedArray& array)
{
    const ArrayInfo& info = array->info;
    const std::string name = nameWithinFile(info);
    const std::string_view leaf = lastNamePart(name);
    // An frd is typed without its field.
    const bool whole = info.spectrum && lowerCase(info.name).ends_with(".responsedata");
    return {array, readHeading(info.table || !info.label.empty() ? info.label : leaf, info.unit),
            info.table.value_or(name.substr(0, leaf.data() - name.data())), nullptr,
            whole ? info.name.substr(0, info.name.rfind('.')) : info.name};
}

/// Of the frequencies that suit, the plainest name; and of those, the last before the series.
const Sequence* nearestAxis(const std::vector<std::pair<std::size_t, const Sequence*>>& axes,
                            std::size_t place, const Sequence& series)
{
    const Sequence* best = nullptr;
    for (const auto& [at, axis] : axes)
        if (suitsAsAxis(axis->info(), series.info()) &&
            (best == nullptr || axis->heading.weight > best->heading.weight ||
             (axis->heading.weight == best->heading.weight && at < place && series.info().table)))
            best = axis;
    return best;
}

} // namespace

bool startsLikeAxis(const Array& array)
{
    constexpr std::size_t fewest = 4;
    constexpr std::size_t most = 16;
    const std::optional<ResponseAxes> axes = matrixAxesOf(array.info);
    if (!axes || axes->counts[0] < fewest || axes->counts[2] > maxColumns)
        return false;
    const std::size_t lines = std::min(axes->counts[0], most);
    std::vector<Complex> values(axes->place(lines - 1, 0, 0) + 1);
    try {
        array.read(0, values);
    } catch (const InputError&) {
        return false;
    }
    std::ptrdiff_t rises = 0;
    for (std::size_t line = 0; line < lines; ++line) {
        const Complex value = values[axes->place(line, 0, 0)];
        const double step = value.real() - values[axes->place(line - (line > 0 ? 1 : 0), 0, 0)].real();
        if (value.imag() != 0 || !(value.real() >= 0))
            return false;
        rises += step > 0 ? 1 : step < 0 ? -1 : 0;
    }
    return static_cast<std::size_t>(std::abs(rises)) + 1 == lines;
}

std::string Trace::title() const
{
    const ArrayInfo& info = first->info();
    if (!info.table && second == nullptr)
        return info.label.empty() ? first->name : info.label;
    return first->heading.title.empty() && second != nullptr ? second->heading.title : first->heading.title;
}

Survey::Survey(const Source& source, const std::string& axis)
    : m_view{.files = source.files, .arrays = seriesIn(source), .skipped = source.skipped}
{
    for (const auto& array : m_view.arrays)
        m_series.push_back(seriesOf(array));
    if (!axis.empty()) {
        const Sequence* named = find(axis);
        m_namedAxis = named != nullptr ? named->array : findArray(m_view, axis);
        if (m_namedAxis->info.complex || !isVector(m_namedAxis->info))
            throw ResponseError(fmt::format("{} is no real vector, so it holds no frequencies.", axis));
    }
    findAxes();
    shareEqualAxes();

    std::vector<std::vector<const Sequence*>> groups;
    std::map<const Array*, std::size_t> places;
    for (const Sequence& series : m_series) {
        const Sequence* member = &series;
        // A function stored as [frequency, value].
        if (const ArrayInfo& info = series.info();
            info.complex && !info.spectrum && !isVector(info) && startsLikeAxis(*series.array))
            member = &addPart(series, 1, std::ranges::min(info.shape) - 1);
        if (member->axis) {
            const auto [place, isNew] = places.emplace(member->axis.get(), groups.size());
            (isNew ? groups.emplace_back() : groups[place->second]).push_back(member);
        }
    }
    for (const auto& group : groups)
        std::ranges::copy(tracesAmong(group), std::back_inserter(m_traces));
}

void Survey::findAxes()
{
    // So many frequency vectors in one place are no response, and each would be tried on each series.
    constexpr std::size_t mostAxes = 256;
    using PlacedAxes = std::vector<std::pair<std::size_t, const Sequence*>>;
    std::map<std::pair<std::filesystem::path, std::string>, PlacedAxes> byScope;
    PlacedAxes loose;
    for (std::size_t place = 0; const Sequence& series : m_series) {
        if (series.heading.quantity == Quantity::Frequency && !series.info().spectrum)
            for (PlacedAxes* axes : {&byScope[{series.info().file, series.scope}], &loose})
                if (axes->size() < mostAxes)
                    axes->emplace_back(place, &series);
        ++place;
    }
    std::map<std::tuple<double, double, std::size_t, std::string>, SharedArray> stepped;
    for (std::size_t place = 0; place < m_series.size(); ++place) {
        Sequence& series = m_series[place];
        const ArrayInfo& info = series.info();
        if (m_namedAxis) {
            series.axis = suitsAsAxis(m_namedAxis->info, info) ? m_namedAxis : nullptr;
        } else if (const SharedArray own = ownAxisOf(info)) {
            series.axis =
                info.step
                    ? stepped.try_emplace({info.start, *info.step, own->info.size(), own->info.unit}, own)
                          .first->second
                    : own;
        } else if (info.complex || series.heading.quantity != Quantity::Frequency) {
            const auto beside = byScope.find({info.file, series.scope});
            const Sequence* axis =
                beside != byScope.end() ? nearestAxis(beside->second, place, series) : nullptr;
            if (axis == nullptr && !info.table)
                axis = nearestAxis(loose, place, series);
            series.axis = axis != nullptr ? axis->array : nullptr;
        }
    }
}

/// Tables that repeat one column of frequencies share it, so their columns can go together.
void Survey::shareEqualAxes()
{
    std::map<const Array*, SharedArray> same;
    for (const Sequence& series : m_series)
        if (series.axis && series.info().table)
            same[series.axis.get()] = series.axis;
    if (same.size() < 2)
        return;
    std::map<std::string, SharedArray> byValues;
    for (const Sequence& series : m_series)
        try {
            if (const auto axis = same.find(series.array.get()); axis != same.end()) {
                const std::vector<double> values = valuesOf<double>(*series.array);
                axis->second = byValues
                                   .try_emplace(series.heading.unit +
                                                    std::string(asText(std::as_bytes(std::span(values)))),
                                                series.array)
                                   .first->second;
            }
        } catch (const InputError&) {
            // It is refused when it is needed.
        }
    for (Sequence& series : m_series)
        if (const auto axis = same.find(series.axis.get()); axis != same.end())
            series.axis = axis->second;
}

/// Some columns of a matrix. Where its first is not among them and looks the part, that is their axis.
const Sequence& Survey::addPart(const Sequence& whole, std::size_t first, std::size_t count)
{
    const ResponseAxes axes = matrixAxesOf(whole.info()).value();
    const auto columnsOfWhole = [&](std::size_t from, std::size_t columns, bool complex) {
        const ArrayInfo info{.name = columns > 1 ? whole.name : fmt::format("{}[{}]", whole.name, from + 1),
                             .shape = {axes.counts[0], columns},
                             .complex = complex,
                             .file = whole.info().file};
        return makeArray(info, [array = whole.array, axes, from,
                                columns]<class Value>(std::size_t at, std::span<Value> values) {
            const std::vector<Complex> stored = valuesOf<Complex>(*array);
            for (Value& value : values) {
                const Complex found = stored[axes.place(at / columns, 0, from + at % columns)];
                if constexpr (std::is_same_v<Value, Complex>)
                    value = found;
                else
                    value = found.real();
                ++at;
            }
        });
    };
    const bool led = startsLikeAxis(*whole.array);
    Sequence part{columnsOfWhole(first, count, whole.info().complex && !(led && first == 0)),
                  {.words = whole.heading.words},
                  whole.scope,
                  whole.axis};
    part.name = whole.info().complex && first == 1 && count + 1 == axes.counts[2] && led ? whole.name
                                                                                         : part.info().name;
    if (led && first > 0 && !m_namedAxis)
        part.axis = columnsOfWhole(0, 1, false);
    return m_parts.emplace_back(std::move(part));
}

const Sequence* Survey::find(const std::string& name)
{
    const auto firstThat = [&](const auto& test) {
        const auto found = std::ranges::find_if(m_series, test);
        return found != m_series.end() ? &*found : nullptr;
    };
    if (const Sequence* exact = firstThat(
            [&](const Sequence& series) { return series.name == name || series.info().name == name; }))
        return exact;
    // `info` lists a column without its unit.
    if (const Sequence* column = firstThat([&](const Sequence& series) {
            const ArrayInfo& info = series.info();
            return info.table && !info.columns.empty() &&
                   (info.columns[0].name == name || *info.table + info.columns[0].name == name);
        }))
        return column;
    if (const std::size_t open = name.rfind('[');
        name.ends_with(']') && open != std::string::npos && open > 0)
        if (const auto column = parseCount(name.substr(open + 1, name.size() - open - 2)))
            if (const Sequence* whole = find(name.substr(0, open))) {
                if (const auto axes = matrixAxesOf(whole->info());
                    !axes || *column < 1 || *column > axes->counts[2])
                    throw ResponseError(fmt::format("{} is {}, so it has no column {}.", whole->name,
                                                    sizesText(whole->info().shape), *column));
                return &addPart(*whole, *column - 1, 1);
            }
    const Arrays meant = arraysMeant(m_view, name);
    return meant.size() == 1 ? firstThat([&](const Sequence& series) { return series.array == meant[0]; })
                             : nullptr;
}

/// "Z" for the columns Re(Z) and Im(Z), and a struct's or a table's name for what it holds.
std::vector<Trace> Survey::tracesTitled(const std::string& name) const
{
    std::vector<Trace> found;
    std::ranges::copy_if(m_traces, std::back_inserter(found), [&](const Trace& trace) {
        const std::string& scope = trace.first->scope;
        return trace.title() == name || scope + trace.title() == name || scope.starts_with(name + '.') ||
               scope.starts_with(name + '/') || scope.starts_with('/' + name + '/');
    });
    return likeliestTraces(found);
}

/// A complex series is a trace, and so are two real ones.
std::vector<Trace> Survey::pairInOrder(std::vector<const Sequence*> named)
{
    std::vector<Trace> traces;
    for (std::size_t index = 0; index < named.size(); ++index) {
        const Sequence* series = named[index];
        const ArrayInfo& info = series->info();
        const Sequence* next = index + 1 < named.size() ? named[index + 1] : nullptr;
        const std::size_t columns = info.spectrum ? 1 : matrixAxesOf(info).value_or(ResponseAxes()).counts[2];
        const std::size_t lead =
            columns > 1 && (info.complex || columns % 2 == 1) && startsLikeAxis(*series->array) ? 1 : 0;
        if (info.complex || (next == nullptr && info.functionType == responseFunction)) {
            traces.push_back({lead > 0 ? &addPart(*series, 1, columns - 1) : series});
        } else if (next != nullptr && !next->info().complex && next->info().shape == info.shape) {
            const auto leads = [](const Sequence* one, const Sequence* other) {
                return one->heading.quantity == Quantity::Real ||
                       one->heading.quantity == Quantity::Magnitude ||
                       other->heading.quantity == Quantity::Imaginary ||
                       other->heading.quantity == Quantity::Phase;
            };
            traces.push_back(leads(next, series) && !leads(series, next) ? Trace{next, series}
                                                                         : Trace{series, next});
            ++index;
        } else if ((columns - lead) % 2 == 0) {
            for (std::size_t column = lead; column < columns; column += 2)
                traces.push_back({&addPart(*series, column, 1), &addPart(*series, column + 1, 1)});
        } else {
            throw ResponseError(
                fmt::format("{} is real, so its imaginary part or its phase must be named too, as in RE,IM.",
                            series->name));
        }
    }
    return traces;
}

std::vector<Trace> Survey::tracesNamed(const std::string& names)
{
    std::vector<Trace> traces;
    std::vector<const Sequence*> waiting;
    const auto pairWaiting = [&] {
        std::ranges::copy(pairInOrder(std::exchange(waiting, {})), std::back_inserter(traces));
    };
    for (std::size_t start = 0; start < names.size();) {
        // A name may hold commas itself.
        std::size_t end = std::min(names.find(',', start), names.size());
        for (const Sequence& series : m_series)
            if (const std::size_t stop = start + series.name.size();
                stop > end && stop <= names.size() &&
                names.compare(start, series.name.size(), series.name) == 0 &&
                (stop == names.size() || names[stop] == ','))
                end = stop;
        const std::string name(trimmed(std::string_view(names).substr(start, end - start)));
        const std::vector<Trace> titled = tracesTitled(name);
        const bool exact = std::ranges::any_of(m_series, [&](const Sequence& series) {
            return series.name == name ||
                   (!series.info().columns.empty() && series.info().columns[0].name == name);
        });
        const bool alone = start == 0 && end == names.size();
        start = end + 1;
        if (!titled.empty() && (alone || !exact)) {
            pairWaiting();
            traces.insert(traces.end(), titled.begin(), titled.end());
        } else if (const Sequence* series = find(name)) {
            waiting.push_back(series);
        } else {
            std::ignore = findArray(m_view, name); // refuses, with the names that exist
        }
    }
    pairWaiting();
    if (traces.empty())
        throw ResponseError(fmt::format("'{}' names no response.", names));
    return traces;
}

} // namespace pagefit
