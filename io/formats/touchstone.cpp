// Touchstone 1 and 2: an option line, perhaps keywords in brackets, and then for each frequency a matrix of
// pairs of numbers, on as many lines as it takes.
#include "compute/response/bands.h"
#include "compute/response/units.h"
#include "io/files/paths.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/csv/records.h"
#include "io/formats/format.h"

#include <fmt/core.h>

#include <cmath>
#include <numbers>

namespace pagefit {
namespace {

/// Comments before the option line are searched this far.
constexpr std::uint64_t longestTouchstoneHead = 1 << 20;

struct TouchstoneOptions {
    std::string unit = "GHz";
    std::string parameter = "S";
    std::string form = "ma";
    double resistance = 50;
    std::size_t stated = 0; ///< how many of these the line gives
};

/// Takes the next line off the text, without its comment.
std::string_view takeTouchstoneLine(std::string_view& text)
{
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(
        std::min(text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    const std::string_view kept = line.substr(0, line.find('!'));
    return trimmed(kept.substr(kept.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

std::optional<TouchstoneOptions> parseTouchstoneOptions(std::string_view line)
{
    std::vector<std::string_view> words;
    splitCsvCells(line.substr(1), ' ', words);
    std::erase(words, "");
    TouchstoneOptions options;
    for (std::size_t at = 0; at < words.size(); ++at, ++options.stated) {
        const std::string word = lowerCase(words[at]);
        if (isAmong(word, {"hz", "khz", "mhz", "ghz"}))
            options.unit = word;
        else if (isAmong(word, {"s", "y", "z", "h", "g"}))
            options.parameter = std::string(1, static_cast<char>(word[0] - 'a' + 'A'));
        else if (isAmong(word, {"ma", "db", "ri"}))
            options.form = word;
        else if (const auto ohms =
                     word == "r" && at + 1 < words.size() ? takeNumber(words[++at]) : std::nullopt)
            options.resistance = *ohms;
        else
            return std::nullopt;
    }
    return options;
}

/// 4 for "x.s4p".
std::optional<std::size_t> portsByName(const InputFile& file)
{
    const std::string extension = lowerCase(pathText(file.path().extension()));
    return extension.size() > 3 && extension.ends_with('p')
               ? parseCount(extension.substr(2, extension.size() - 3))
               : std::nullopt;
}

class TouchstoneReader {
public:
    explicit TouchstoneReader(const InputFile& file) : m_file(file) {}

    void parse(std::string_view text, const Progress& progress)
    {
        const auto size = static_cast<double>(text.size());
        while (!text.empty()) {
            const std::string_view line = takeTouchstoneLine(text);
            if (++m_line % 65536 == 0) {
                progress.report("Reading", 1 - static_cast<double>(text.size()) / size);
                m_file.requireMemory(m_file.size() + 4 * m_numbers.size() * sizeof(double), "reading it");
            }
            if (line.starts_with('[')) {
                const std::size_t close = std::min(line.find(']'), line.size() - 1);
                readKeyword(lettersOf(line.substr(0, close)), lowerCase(trimmed(line.substr(close + 1))));
            } else if (line.starts_with('#') && !m_options) {
                m_options = parseTouchstoneOptions(line);
                if (!m_options)
                    refuse("is no option line, such as # MHz S RI R 50");
            } else if (!line.empty() && !line.starts_with('#') && (!m_keywords || m_inData)) {
                readNumbers(line);
            }
        }
    }

    void list(Source& source)
    {
        if (!m_options || m_numbers.empty())
            m_file.damaged("this Touchstone file lacks its option line or its data");
        const std::size_t ports = m_keywords ? m_ports : portsByContent();
        m_line = m_lines.front().line;
        if (ports == 0 && !m_keywords)
            refuse("starts no square matrix");
        if (ports == 0 || ports > maxColumns)
            m_file.damaged(
                fmt::format("this Touchstone file does not hold a matrix of 1 to {} ports", maxColumns));
        const std::size_t width = 1 + (m_matrix == "full" ? 2 * ports * ports : ports * (ports + 1));
        const std::size_t points = countPoints(ports, width);
        m_file.requireMemory(2 * points * ports * ports * sizeof(Complex), "reading it");
        std::vector<double> frequencies(points);
        std::vector<double> values(2 * points * ports * ports);
        for (std::size_t point = 0; point < points; ++point) {
            frequencies[point] = m_numbers[point * width];
            fillMatrix(&m_numbers[point * width + 1], ports, &values[2 * point * ports * ports]);
        }
        const auto axis = source.arrays.emplace_back(makeMemoryArray(
            {.name = "frequency", .shape = {points}, .type = "float64", .unit = spelledUnit()},
            std::move(frequencies)));
        ArrayInfo info{.name = m_options->parameter,
                       .shape = {points, ports, ports},
                       .complex = true,
                       .type = "complex128",
                       .spectrum = true,
                       .times = axis,
                       .functionType = responseFunction,
                       .outputsFirst = true};
        for (std::size_t port = 1; port <= ports; ++port)
            info.inputs.push_back(info.columns.emplace_back(Channel{fmt::format("port {}", port)}));
        const auto matrix = source.arrays.emplace_back(makeMemoryArray(std::move(info), std::move(values)));
        // While a port is one digit, each entry has a name too.
        for (std::size_t entry = 0; ports > 1 && ports < 10 && entry < ports * ports; ++entry)
            source.arrays.push_back(makeArray(
                {.name = fmt::format("{}{}{}", m_options->parameter, entry / ports + 1, entry % ports + 1),
                 .shape = {points},
                 .complex = true,
                 .type = "complex128",
                 .spectrum = true,
                 .times = axis},
                [matrix, entry, ports](std::size_t first, auto entries) {
                    for (std::size_t at = 0; at < entries.size(); ++at)
                        if constexpr (std::is_same_v<decltype(entries), std::span<Complex>>)
                            matrix->read((first + at) * ports * ports + entry, entries.subspan(at, 1));
                }));
    }

private:
    struct DataLine {
        std::size_t first; ///< among the numbers
        std::size_t count;
        std::size_t line;
    };

    [[noreturn]] void refuse(std::string_view fault) const
    {
        m_file.refuse(fmt::format("line {} {}. Correct it, or export the file again.", m_line, fault));
    }

    [[nodiscard]] std::string spelledUnit() const
    {
        const char prefix = lowerCase(m_options->unit)[0];
        return prefix == 'h' ? "Hz" : prefix == 'k' ? "kHz" : prefix == 'm' ? "MHz" : "GHz";
    }

    void readKeyword(const std::string& keyword, const std::string& value)
    {
        m_keywords = true;
        m_inData = keyword == "networkdata";
        if (keyword == "numberofports")
            m_ports = parseCount(value).value_or(0);
        else if (keyword == "numberoffrequencies")
            m_points = parseCount(value);
        else if (keyword == "twoportdataorder")
            m_byRows = value == "12_21";
        else if (keyword == "matrixformat" && isAmong(value, {"full", "lower", "upper"}))
            m_matrix = value;
        else if (keyword == "matrixformat" || keyword.starts_with("sparsematrix") || keyword == "binary")
            refuse("asks for a form of matrix that pagefit does not read");
    }

    void readNumbers(std::string_view line)
    {
        splitCsvCells(line, ' ', m_words);
        m_lines.push_back({m_numbers.size(), m_words.size(), m_line});
        for (const std::string_view word : m_words) {
            std::string_view rest = word;
            const auto number = takeNumber(rest, word.find(',') != std::string_view::npos ? ',' : '.');
            if (!number || !rest.empty())
                refuse(fmt::format("holds '{}', which is not a number", plainText(word.substr(0, 40))));
            m_numbers.push_back(*number);
        }
    }

    /// A line that starts with a frequency has an odd count of numbers, and the lines that follow it an even
    /// one.
    [[nodiscard]] std::size_t portsByContent() const
    {
        const auto second = std::find_if(m_lines.begin() + 1, m_lines.end(),
                                         [](DataLine line) { return line.count % 2 == 1; });
        const std::size_t pairs = (second == m_lines.end() ? m_numbers.size() : second->first) / 2;
        const auto ports = static_cast<std::size_t>(std::lround(std::sqrt(static_cast<double>(pairs))));
        return ports * ports == pairs ? ports : portsByName(m_file).value_or(0);
    }

    /// Each point starts a line. In version 1, the noise of two ports follows where the frequency falls.
    std::size_t countPoints(std::size_t ports, std::size_t width)
    {
        constexpr std::size_t noiseNumbers = 5;
        std::size_t points = 0;
        std::size_t end = m_numbers.size();
        for (const DataLine& line : m_lines) {
            m_line = line.line;
            const bool starts = line.first % width == 0;
            if (starts && !m_keywords && ports == 2 && line.count == noiseNumbers && points > 0 &&
                m_numbers[line.first] <= m_numbers[line.first - width]) {
                end = line.first;
                break;
            }
            if (line.first % width + line.count > width || (!m_keywords && starts != (line.count % 2 == 1)))
                refuse(fmt::format("does not fit a matrix of {} ports", ports));
            points += starts ? 1 : 0;
        }
        if (end != points * width || m_points.value_or(points) != points)
            m_file.refuse("the file is truncated or damaged: it does not hold all its frequencies in full. "
                          "Copy or save it again.");
        return points;
    }

    /// Version 1 divides impedances by the reference, and multiplies admittances by it.
    [[nodiscard]] double scaleOf(std::size_t row, std::size_t column) const
    {
        const char parameter = m_options->parameter[0];
        if (m_keywords || parameter == 'S' || ((parameter == 'H' || parameter == 'G') && row != column))
            return 1;
        const bool impedance =
            parameter == 'Z' || (parameter == 'H' && row == 0) || (parameter == 'G' && row == 1);
        return impedance ? m_options->resistance : 1 / m_options->resistance;
    }

    void fillMatrix(const double* pair, std::size_t ports, double* matrix) const
    {
        const bool turned = ports == 2 && !m_byRows;
        for (std::size_t row = 0; row < ports; ++row)
            for (std::size_t column = m_matrix == "upper" ? row : 0;
                 column < (m_matrix == "lower" ? row + 1 : ports); ++column, pair += 2) {
                const Complex value =
                    scaleOf(row, column) *
                    (m_options->form == "ri" ? Complex(pair[0], pair[1])
                                             : (m_options->form == "db" ? fromDecibels(pair[0]) : pair[0]) *
                                                   std::exp(Complex(0, pair[1] * std::numbers::pi / 180)));
                for (const bool mirrored : {false, true})
                    if (m_matrix != "full" || mirrored == turned) {
                        double* entry = matrix + 2 * (mirrored ? column * ports + row : row * ports + column);
                        entry[0] = value.real();
                        entry[1] = value.imag();
                    }
            }
    }

    const InputFile& m_file;
    std::size_t m_line = 0;
    std::optional<TouchstoneOptions> m_options;
    bool m_keywords = false; ///< it is of version 2
    bool m_inData = false;
    bool m_byRows = false; ///< of two ports
    std::size_t m_ports = 0;
    std::optional<std::size_t> m_points;
    std::string m_matrix = "full";
    std::vector<std::string_view> m_words;
    std::vector<double> m_numbers;
    std::vector<DataLine> m_lines;
};

bool recognisesTouchstone(const InputFile& file)
{
    const bool commented = narrowText(file.head()).find('!') != std::string::npos;
    const std::string head = narrowText(
        commented ? asText(file.read(0, std::min(file.size(), longestTouchstoneHead))) : file.head());
    std::string_view line;
    for (std::string_view text = head; line.empty() && !text.empty();)
        line = takeTouchstoneLine(text);
    // "# Hz dB" may head any table.
    const auto options = line.starts_with('#') ? parseTouchstoneOptions(line) : std::nullopt;
    return lowerCase(line).starts_with("[version] 2.") ||
           (options && (options->stated > 2 || portsByName(file)));
}

void listTouchstone(const SharedFile& file, Source& source, const Progress& progress)
{
    const Buffer<char> text = readCsvText(*file);
    TouchstoneReader reader(*file);
    reader.parse({text.data(), text.size()}, progress);
    reader.list(source);
}

} // namespace

extern const Format touchstoneFormat{"Touchstone", recognisesTouchstone, listTouchstone};

} // namespace pagefit
