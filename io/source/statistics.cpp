#include "io/source/statistics.h"

#include "io/source/array_names.h"

#include <algorithm>
#include <cmath>

namespace pagefit {

double meanAbs(const Array& array, const Progress& progress)
{
    const std::size_t size = array.info.size();
    Buffer<Complex> piece(std::min<std::size_t>(size, 16384));
    double mean = 0;
    for (std::size_t first = 0; first < size; first += piece.size()) {
        progress.report("Reading", static_cast<double>(first) / static_cast<double>(size));
        const auto values = std::span(piece).first(std::min(piece.size(), size - first));
        array.read(first, values);
        double sum = 0;
        for (const Complex value : values)
            sum += array.info.complex ? std::abs(value) : std::abs(value.real());
        mean += sum / static_cast<double>(size);
    }
    array.finishReading();
    return mean;
}

std::optional<double> evenStep(const Array& array)
{
    const ArrayInfo& info = array.info;
    if (info.step)
        return info.step;
    const std::string_view leaf = splitScope(info.name).leaf;
    if (info.complex || info.size() < 2 ||
        *std::max_element(info.shape.begin(), info.shape.end()) != info.size() ||
        !(isTimeName(leaf) || frequencyNameRank(leaf)))
        return std::nullopt;
    Buffer<double> values(info.size());
    array.readReal(0, values);
    array.finishReading();
    const double step = (values.back() - values.front()) / static_cast<double>(values.size() - 1);
    // The tolerance allows for an axis that was rounded when it was written.
    for (std::size_t i = 0; i < values.size(); ++i)
        if (!(std::abs(values[i] - values.front() - step * static_cast<double>(i)) < 0.01 * std::abs(step)))
            return std::nullopt;
    return step;
}

} // namespace pagefit
