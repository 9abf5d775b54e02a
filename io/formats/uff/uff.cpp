// The universal file format: datasets between lines of "-1". Dataset 58 is a function over time or frequency,
// with eleven header records and then its values, which 58b stores in binary.
#include "compute/response/units.h"
#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/byte_source.h"
#include "io/formats/embedded_settings.h"
#include "io/formats/format.h"
#include "io/formats/uff/lines.h"
#include "io/formats/uff/structure.h"
#include "io/formats/uff/units.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <cmath>
#include <set>

namespace pagefit {
namespace {

/// The line after a dataset's opening.
struct UffTitle {
    std::string number;
    bool binary = false;
    std::endian order = std::endian::little;
    bool ieee = true;
    std::size_t textLines = 0;
    std::uint64_t bytes = 0;
};

struct UffFunction {
    ArrayInfo info;
    ElementType type;
    bool even = true;
    std::string abscissaUnit;

    [[nodiscard]] std::size_t points() const { return info.shape[0]; }
    [[nodiscard]] std::size_t numbersPerValue() const { return type.complex ? 2 : 1; }
};

std::string_view uffColumns(std::string_view line, std::size_t first, std::size_t count = std::string::npos)
{
    return trimmed(line.substr(std::min(first, line.size()), count));
}

std::string_view takeUffWord(std::string_view& line)
{
    line = trimmed(line);
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    line.remove_prefix(word.size());
    return word;
}

std::optional<std::size_t> asUffCount(std::optional<double> number)
{
    if (number && *number >= 0 && *number < 1e15 && *number == std::floor(*number))
        return static_cast<std::size_t>(*number);
    return std::nullopt;
}

std::optional<UffTitle> parseUffTitle(std::string_view line)
{
    std::string_view word = takeUffWord(line);
    UffTitle title{.binary = word.ends_with('b') || word.ends_with('B')};
    word.remove_suffix(title.binary ? 1 : 0);
    if (word.empty() || word.size() > 5 || word.find_first_not_of("0123456789") != std::string_view::npos)
        return std::nullopt;
    title.number = word;
    if (!title.binary)
        return title;
    std::array<std::size_t, 4> fields{};
    for (std::size_t& field : fields) {
        const auto count = asUffCount(parseNumber(takeUffWord(line)));
        if (!count)
            return std::nullopt;
        field = *count;
    }
    if (fields[0] != 1 && fields[0] != 2)
        return std::nullopt;
    title.order = fields[0] == 1 ? std::endian::little : std::endian::big;
    title.ieee = fields[1] == 2;
    title.textLines = fields[2];
    title.bytes = fields[3];
    return title;
}

/// Text fields hold NONE when they are empty, and some writers put units in brackets.
std::string uffText(std::string_view field)
{
    field = trimmed(field);
    if (field.starts_with('(') && field.find(')') == field.size() - 1)
        field = field.substr(1, field.size() - 2);
    return lowerCase(field) == "none" ? std::string() : std::string(field);
}

std::string uffUnit(std::string_view axisRecord)
{
    return uffText(uffColumns(axisRecord, 46));
}

/// Record 7: the type of the values, their count, and the abscissa.
void readUffDataForm(UffLines& lines, UffFunction& function)
{
    std::vector<double> form;
    lines.next();
    lines.readNumbers(std::array<std::size_t, 6>{10, 10, 10, 13, 13, 13}, form);
    form.resize(std::max<std::size_t>(form.size(), 5));
    const double type = form[0];
    const auto points = asUffCount(form[1]);
    if ((type != 2 && type != 4 && type != 5 && type != 6) || !points || (form[2] != 0 && form[2] != 1))
        lines.damaged("the type, count or spacing of the values is not one that dataset 58 allows");
    function.type = {type == 2 || type == 5 ? Scalar::Float32 : Scalar::Float64, type >= 5};
    function.even = form[2] == 1;
    function.info.shape = {*points};
    function.info.complex = function.type.complex;
    function.info.type = function.type.name();
    if (function.even && std::isfinite(form[3]) && std::isfinite(form[4]) && form[4] > 0) {
        function.info.start = form[3];
        function.info.step = form[4];
    }
}

int uffInteger(std::string_view record, std::size_t first, std::size_t count)
{
    const double number = parseNumber(uffColumns(record, first, count)).value_or(0);
    return std::abs(number) < 2e9 ? static_cast<int>(number) : 0;
}

/// "205-Z"
std::string uffPointName(int node, int direction)
{
    constexpr std::array axes{"X", "Y", "Z", "RX", "RY", "RZ"};
    if (direction == 0 || std::abs(direction) > 6)
        return {};
    return fmt::format("{}{}{}", node, direction < 0 ? '-' : '+', axes.at(std::abs(direction) - 1));
}

UffUnits readUffUnits(UffLines& lines)
{
    std::vector<double> factors;
    for (int record = 1; !isUffDelimiter(lines.next()); ++record)
        if (record == 2)
            lines.readNumbers(std::array<std::size_t, 1>{25}, factors);
    factors.resize(2);
    return UffUnits::ofFactors(factors[0], factors[1]);
}

UffFunction readUffHeader(UffLines& lines, std::string name, const UffUnits& units,
                          std::vector<std::string>& notes)
{
    constexpr double timeResponse = 1;
    constexpr double timeAxis = 17;
    constexpr double frequencyAxis = 18;
    constexpr double speedAxis = 19;
    constexpr double orderAxis = 20;
    const auto firstNumber = [](std::string_view line) { return parseNumber(takeUffWord(line)).value_or(0); };

    UffFunction function{.info = {.name = std::move(name), .label = uffText(lines.next())}};
    for (int record = 2; record <= 5; ++record)
        lines.next();
    const std::string identity(lines.next());
    const double functionType = firstNumber(uffColumns(identity, 0, 5));
    ArrayInfo& info = function.info;
    info.node = uffInteger(identity, 41, 10);
    info.direction = uffInteger(identity, 51, 4);
    info.functionType = uffInteger(identity, 0, 5);
    info.referenceNode = uffInteger(identity, 66, 10);
    info.referenceDirection = uffInteger(identity, 76, 4);
    info.entity = plainText(uffText(uffColumns(identity, 31, 10)));
    info.referenceEntity = plainText(uffText(uffColumns(identity, 56, 10)));
    info.alias = uffPointName(info.node, info.direction);
    const auto unitIn = [&](std::string_view record, int direction) {
        const std::string label = uffUnit(record);
        return label.empty() ? units.unitOf(firstNumber(record), std::abs(direction) > 3) : label;
    };
    readUffDataForm(lines, function);
    const std::string abscissa(lines.next());
    const std::string ordinate(lines.next());
    info.quantity = uffInteger(ordinate, 0, 10);
    const std::string numerator = unitIn(ordinate, info.direction);
    const std::string denominator = unitIn(lines.next(), info.referenceDirection);
    function.info.unit =
        denominator.empty() ? numerator : responseUnit({.unit = denominator}, {.unit = numerator});
    lines.next();

    function.abscissaUnit = uffUnit(abscissa);
    const double axisType = firstNumber(abscissa);
    function.info.spectrum = functionType != timeResponse && axisType != timeAxis &&
                             (axisType == frequencyAxis || functionType > timeResponse ||
                              lowerCase(function.abscissaUnit) == "hz");
    if (function.abscissaUnit.empty())
        function.abscissaUnit = axisType == frequencyAxis ? "Hz"
                                : !function.info.spectrum ? "s"
                                : axisType == speedAxis   ? "rpm"
                                : axisType == orderAxis   ? "order"
                                                          : "";
    info.stepUnit = info.spectrum ? plainText(function.abscissaUnit) : "";
    if (info.step) {
        // A correlation counts as a spectrum here, but lies over time.
        const std::string& unit = function.abscissaUnit;
        const double factor = info.spectrum ? hertzIn(unit).value_or(secondsIn(unit).value_or(1))
                                            : secondsInStepUnit(unit, notes);
        *info.step *= factor;
        info.start *= factor;
    }
    return function;
}

/// `numbers` holds point after point. An uneven abscissa leads each point, and becomes an array of its own.
void addUffFunction(const UffFunction& function, std::vector<double> numbers, Source& source)
{
    std::vector<double> abscissa;
    if (!function.even) {
        const std::size_t width = function.numbersPerValue();
        for (std::size_t point = 0; point < function.points(); ++point) {
            abscissa.push_back(numbers[point * (width + 1)]);
            for (std::size_t part = 0; part < width; ++part)
                numbers[point * width + part] = numbers[point * (width + 1) + 1 + part];
        }
        numbers.resize(function.points() * width);
    }
    ArrayInfo& info = source.arrays.emplace_back(makeMemoryArray(function.info, std::move(numbers)))->info;
    if (function.even)
        return;
    source.arrays.push_back(makeMemoryArray({.name = function.info.name + ".abscissa",
                                             .shape = function.info.shape,
                                             .type = "float32",
                                             .unit = function.abscissaUnit,
                                             .spectrum = function.info.spectrum},
                                            std::move(abscissa)));
    if (info.spectrum)
        info.times = source.arrays.back();
}

void readUffText(const InputFile& file, UffLines& lines, const UffFunction& function, Source& source,
                 const Progress& progress)
{
    std::vector<std::size_t> widths(function.numbersPerValue(),
                                    function.type.scalar == Scalar::Float32 ? 13 : 20);
    if (!function.even)
        widths.insert(widths.begin(), 13);
    const std::size_t wanted = function.points() * widths.size();
    file.require(lines.offset(), wanted, "function " + function.info.name);
    file.requireMemory(wanted * sizeof(double), "function " + function.info.name);

    std::vector<double> numbers;
    numbers.reserve(wanted + 8);
    for (std::size_t line = 1; !isUffDelimiter(lines.next()); ++line) {
        lines.readNumbers(widths, numbers);
        if (line % 65536 == 0)
            progress.report("Reading",
                            static_cast<double>(lines.offset()) / static_cast<double>(file.size()));
    }
    if (numbers.size() < wanted)
        lines.damaged(fmt::format("function {} ends after {} of its {} points", function.info.name,
                                  numbers.size() / widths.size(), function.points()));
    // Zeros that fill the last line are usual.
    if (std::ranges::any_of(std::span(numbers).subspan(wanted), [](double number) { return number != 0; }))
        source.notes.push_back(
            fmt::format("Function {} holds more than the {} points that its header states. "
                        "The rest were left out.",
                        function.info.name, function.points()));
    numbers.resize(wanted);
    addUffFunction(function, std::move(numbers), source);
}

/// Passes over the values, and returns the bytes of a point's abscissa. Writers differ on its precision, and
/// some miscount the block, so the closing line decides.
std::size_t skipUffBlock(const InputFile& file, UffLines& lines, const UffTitle& title,
                         const UffFunction& function)
{
    const auto blockBytes = [&](std::size_t abscissa) {
        return function.points() * (abscissa + function.type.bytes());
    };
    const std::size_t usual = function.even ? 0 : 4;
    const std::size_t wide = function.even || function.type.scalar == Scalar::Float32 ? usual : 8;
    if (lines.skipBlock(blockBytes(usual)))
        return usual;
    if (lines.skipBlock(blockBytes(wide)))
        return wide;
    if (function.even && title.bytes > blockBytes(0) && lines.skipBlock(title.bytes))
        return 0;
    file.require(lines.offset(), blockBytes(usual) + 6, "function " + function.info.name);
    lines.damaged(
        fmt::format("function {} does not end after its {} points", function.info.name, function.points()));
}

void readUffBinary(const SharedFile& file, UffLines& lines, const UffTitle& title, UffFunction function,
                   Source& source)
{
    function.type.order = title.order;
    const std::uint64_t offset = lines.offset();
    const std::size_t abscissaBytes = skipUffBlock(*file, lines, title, function);
    if (!title.ieee) {
        source.skipped.push_back(
            {function.info.name, "its numbers are in DEC or IBM format; export it as text"});
        return;
    }
    if (function.even) {
        source.arrays.push_back(makeStoredArray(function.info, wholeFile(file), {offset, function.type}));
        return;
    }
    const Buffer<std::byte> block =
        file->read(offset, function.points() * (abscissaBytes + function.type.bytes()));
    ByteCursor cursor(*file, block, title.order);
    std::vector<double> numbers;
    while (cursor.left() > 0) {
        numbers.push_back(abscissaBytes == 4 ? cursor.next<float>() : cursor.next<double>());
        for (std::size_t part = 0; part < function.numbersPerValue(); ++part)
            numbers.push_back(function.type.scalar == Scalar::Float32 ? cursor.next<float>()
                                                                      : cursor.next<double>());
    }
    addUffFunction(function, std::move(numbers), source);
}

void skipUffDataset(UffLines& lines, const UffTitle& title)
{
    for (std::size_t line = 0; line < title.textLines; ++line)
        lines.next();
    if (title.binary && !lines.skipBlock(title.bytes))
        lines.damaged(fmt::format("dataset {} does not end where its header says", title.number));
    lines.finishDataset();
}

/// Drops a byte order mark, and the padding that old systems put at the end of a file.
std::string_view withoutUffPadding(std::string_view line)
{
    if (line.starts_with("\xEF\xBB\xBF"))
        line.remove_prefix(3);
    return line.find_first_not_of(std::string_view(" \t\x1A\0", 4)) == std::string_view::npos ? "" : line;
}

bool recognisesUff(const InputFile& file)
{
    std::string_view head = trimmed(withoutUffPadding(file.head()));
    // Below comments, only the opening in its proper columns counts.
    for (const std::string_view opening :
         {"\n    -1\n    ", "\n    -1\r\n    ", "\n    -1\n   1", "\n    -1\r\n   1"})
        if (const std::size_t at = head.find(opening);
            !head.starts_with("-1") && at != std::string_view::npos)
            head = trimmed(head.substr(at));
    const auto takeLine = [&] {
        const std::string_view line = head.substr(0, head.find_first_of("\r\n"));
        head = trimmed(head.substr(line.size()));
        return line;
    };
    if (trimmed(takeLine()) != "-1")
        return false;
    // A column of whole numbers may start with -1 too, but then it holds no words.
    const bool words = std::ranges::any_of(head, [](char letter) { return letter >= 'A'; });
    return words && parseUffTitle(takeLine()).has_value();
}

void listUff(const SharedFile& file, Source& source, const Progress& progress)
{
    UffLines lines(*file);
    std::size_t functions = 0;
    std::size_t comments = 0;
    UffUnits units;
    UffStructure structure(*file, lines);
    std::set<std::string> otherDatasets;
    while (!lines.atEnd()) {
        const std::string_view opening = withoutUffPadding(lines.next());
        if (opening.empty() || takeEmbeddedSettings(opening, source))
            continue;
        // A comment. Where an opening was lost instead, its closing line is followed by no title.
        if (!isUffDelimiter(opening)) {
            ++comments;
            continue;
        }
        const auto title = parseUffTitle(lines.next());
        if (!title)
            lines.damaged("there should be the number of a dataset");
        progress.report("Reading", static_cast<double>(lines.offset()) / static_cast<double>(file->size()));
        if (title->number == "164" && !title->binary) {
            listOrSkip(*file, source, "dataset 164", [&] { units = readUffUnits(lines); });
            lines.finishDataset();
            continue;
        }
        if (UffStructure::reads(title->number) && !title->binary) {
            listOrSkip(*file, source, "dataset " + title->number, [&] { structure.read(title->number); });
            lines.finishDataset();
            continue;
        }
        if (title->number != "58") {
            skipUffDataset(lines, *title);
            otherDatasets.insert(title->number);
            continue;
        }
        if (++functions > maxListed)
            file->refuse(fmt::format("it holds more than {} functions. Export fewer.", maxListed));
        const std::string name = fmt::format("#{}", functions);
        if (title->binary) {
            readUffBinary(file, lines, *title, readUffHeader(lines, name, units, source.notes), source);
            continue;
        }
        listOrSkip(*file, source, name, [&] {
            readUffText(*file, lines, readUffHeader(lines, name, units, source.notes), source, progress);
        });
        lines.finishDataset();
    }
    if (comments > 0)
        source.notes.push_back(
            fmt::format("Passed over, as comments: {} outside the datasets.", counted(comments, "line")));
    structure.finish(units.length, source);
    for (const std::string& number : otherDatasets)
        source.skipped.push_back({"dataset " + number, "only functions, geometry and shapes are read"});
}

} // namespace

extern const Format uffFormat{"UFF", recognisesUff, listUff};

} // namespace pagefit
