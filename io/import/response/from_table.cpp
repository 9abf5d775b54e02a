#include "compute/response/bands.h"
#include "io/files/text.h"
#include "io/import/response/parts.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

namespace pagefit {
namespace {

/// The runs of letters, in lower case: "h", "mag" and "db" for "H1_Mag [dB]".
std::vector<std::string> wordsOfColumn(const ArrayInfo& info)
{
    std::vector<std::string> words(1);
    for (const char letter : lowerCase(info.name + ' ' + info.unit))
        if ((letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0)
            words.back() += letter;
        else if (!words.back().empty())
            words.emplace_back();
    return words;
}

bool columnSays(const ArrayInfo& info, std::initializer_list<std::string_view> any)
{
    const std::vector<std::string> words = wordsOfColumn(info);
    return std::ranges::find_first_of(words, any) != words.end();
}

/// The vectors as long as the frequencies, by what their names say.
struct ResponseColumns {
    using Columns = std::vector<std::shared_ptr<Array>>;
    std::shared_ptr<Array> frequencies;
    Columns complex;
    Columns real;
    Columns imaginary;
    Columns magnitude;
    Columns phase;

    explicit ResponseColumns(const Source& source) : frequencies(frequencyArray(source))
    {
        for (const auto& array : source.arrays) {
            const ArrayInfo& info = array->info;
            if (!frequencies || array == frequencies || info.size() != frequencies->info.size() ||
                std::ranges::max(info.shape) != info.size() ||
                columnSays(info, {"radius", "stderr", "error", "std", "low", "high", "lower", "upper"}))
                continue;
            if (info.complex)
                complex.push_back(array);
            else if (columnSays(info, {"re", "real", "realteil"}))
                real.push_back(array);
            else if (columnSays(info, {"im", "imag", "imaginary", "imaginärteil"}))
                imaginary.push_back(array);
            else if (columnSays(info, {"phase", "angle", "arg", "ph", "pha", "phi", "deg", "degrees", "°"}))
                phase.push_back(array);
            else if (columnSays(info, {"magnitude", "mag", "amplitude", "amp", "ampl", "gain", "abs",
                                       "modulus", "betrag", "db"}))
                magnitude.push_back(array);
        }
    }

    [[nodiscard]] bool hasParts() const { return !real.empty() && real.size() == imaginary.size(); }
    [[nodiscard]] bool isPolar() const { return !phase.empty() && phase.size() == magnitude.size(); }
};

std::vector<double> magnitudesOf(const Array& column, std::vector<std::string>& notes)
{
    std::vector<double> values = valuesOf<double>(column);
    const bool negative = std::ranges::any_of(values, [](double value) { return value < 0; });
    const bool stated = columnSays(column.info, {"db"});
    if (!stated && (negative || column.info.unit.empty()))
        notes.push_back(fmt::format("{} was read {}.", column.info.name,
                                    negative ? "in decibels, since it has negative values"
                                             : "as a ratio. If it is in decibels, add (dB) to its name"));
    if (stated || negative)
        std::ranges::transform(values, values.begin(), fromDecibels);
    return values;
}

double radiansInPhase(const Array& column, std::span<const double> values, std::vector<std::string>& notes)
{
    constexpr double degree = std::numbers::pi / 180;
    if (columnSays(column.info, {"deg", "degree", "degrees", "grad", "°"}))
        return degree;
    if (columnSays(column.info, {"rad", "radian", "radians"}))
        return 1;
    double greatest = 0;
    for (const double value : values)
        greatest = std::fmax(greatest, std::abs(value));
    if (greatest > 3.2 && greatest < 80)
        throw ResponseError(fmt::format("{} may be in degrees or in radians. Add (deg) or (rad) to its name.",
                                        column.info.name));
    notes.push_back(
        fmt::format("By its range, {} is in {}.", column.info.name, greatest > 3.2 ? "degrees" : "radians"));
    return greatest > 3.2 ? degree : 1;
}

/// The column of this name for a lone entry, or none.
std::vector<double> errorColumn(const Source& source, std::string_view word, const Response& response)
{
    const std::shared_ptr<Array> errors = arrayCalled(source, word);
    return errors && errors->info.size() == response.x.size() ? valuesOf<double>(*errors)
                                                              : std::vector<double>();
}

} // namespace

bool isResponseTable(const Source& source)
{
    const ResponseColumns columns(source);
    return !columns.complex.empty() || columns.hasParts() || columns.isPolar();
}

std::optional<Input> readTableResponse(const Source& source)
{
    if (!isResponseTable(source))
        return {};
    const ResponseColumns columns(source);
    std::vector<std::string> notes;
    const ResponseColumns::Columns& entries = !columns.complex.empty() ? columns.complex
                                              : columns.hasParts()     ? columns.real
                                                                       : columns.magnitude;

    std::vector<std::vector<Complex>> values;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        std::vector<Complex>& column = values.emplace_back(valuesOf<Complex>(*entries[index]));
        if (!columns.complex.empty())
            continue;
        const Array& partner = *(columns.hasParts() ? columns.imaginary : columns.phase)[index];
        const std::vector<double> second = valuesOf<double>(partner);
        notes.push_back(fmt::format("Read {} and {} as a finished response.", entries[index]->info.name,
                                    partner.info.name));
        if (columns.hasParts()) {
            std::ranges::transform(column, second, column.begin(),
                                   [](Complex re, double im) { return Complex(re.real(), im); });
            continue;
        }
        const double unit = radiansInPhase(partner, second, notes);
        std::ranges::transform(
            magnitudesOf(*entries[index], notes), second, column.begin(),
            [unit](double size, double phase) { return size * std::exp(Complex(0, unit * phase)); });
    }
    Response response =
        makeResponse(hertzOf(*columns.frequencies, notes), 1, entries.size(), lineByLine(values));
    response.setBands(errorColumn(source, "stderr", response), errorColumn(source, "radius", response));
    if (entries.size() > 1 || !columns.complex.empty())
        for (std::size_t output = 0; output < entries.size(); ++output)
            response.outputs[output].name = entries[output]->info.name;
    markUnusableLines(source, response);
    return inputOf(std::move(response), std::move(notes));
}

} // namespace pagefit
