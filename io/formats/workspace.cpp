#include "io/formats/workspace.h"

#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/source/array_names.h"

#include <fmt/core.h>

#include <cmath>
#include <utility>

namespace pagefit {
namespace {

/// More elements than this, if they make no pages, are not worth a line each.
constexpr std::size_t maxElementsListed = 1000;

using Variables = std::vector<const Variable*>;

/// The name of the same place in each element: "runs", "()" and ".A" stand for runs(1).A, runs(2).A and so
/// on.
struct SeriesName {
    std::string container;
    std::string_view brackets;
    std::string path;

    [[nodiscard]] std::string whole() const { return container + path; }
    [[nodiscard]] std::string at(std::size_t element) const
    {
        return fmt::format("{}{}{}{}{}", container, brackets[0], element + 1, brackets[1], path);
    }
};

bool isMatrixVariable(const Variable* variable)
{
    return variable->kind == Variable::Kind::Numeric && variable->array->info.shape.size() == 2;
}

bool isScalarStruct(const Variable& variable)
{
    return variable.kind == Variable::Kind::Struct && variable.children.size() == variable.fields.size();
}

class WorkspaceLister {
public:
    WorkspaceLister(const InputFile& file, Source& source) : m_file(file), m_source(source) {}

    void list(const std::string& name, const Variable& variable)
    {
        if (m_source.arrays.size() + m_source.skipped.size() > maxListed)
            refuseAsTooMany(m_file);
        if (variable.kind == Variable::Kind::Skipped) {
            m_source.skipped.push_back({.name = name,
                                        .reason = variable.reason,
                                        .texts = variable.texts,
                                        .logical = variable.logical});
        } else if (variable.kind == Variable::Kind::Numeric) {
            ArrayInfo& info = variable.array->info;
            info.name = name;
            if (info.table && name.ends_with(info.label))
                info.table = name.substr(0, name.size() - info.label.size());
            m_source.arrays.push_back(variable.array);
        } else if (variable.children.empty()) {
            m_source.skipped.push_back({name, "it is empty"});
        } else if (variable.kind == Variable::Kind::Cell) {
            listSeries({name, "{}", ""}, every(variable.children, 0, 1));
        } else {
            for (std::size_t field = 0; field < variable.fields.size(); ++field)
                listField(name, variable, field);
        }
    }

private:
    static Variables every(const std::vector<Variable>& variables, std::size_t first, std::size_t step)
    {
        Variables chosen;
        for (std::size_t i = first; i < variables.size(); i += step)
            chosen.push_back(&variables[i]);
        return chosen;
    }

    void listField(const std::string& name, const Variable& variable, std::size_t field)
    {
        const std::string path = "." + variable.fields[field];
        // A timeseries is typed without its field.
        if (variable.objectClass == "timeseries" && path == ".Data" && variable.children[field].array)
            variable.children[field].array->info.alias = name;
        if (isScalarStruct(variable))
            list(name + path, variable.children[field]);
        else
            listSeries({name, "()", path}, every(variable.children, field, variable.fields.size()));
    }

    void listSeries(const SeriesName& name, const Variables& elements)
    {
        const Variable& first = *elements.front();
        const auto all = [&](auto test) { return std::all_of(elements.begin(), elements.end(), test); };
        if (all([&](const Variable* x) { return isScalarStruct(*x) && x->fields == first.fields; }))
            return listFieldSeries(name, elements);
        if (all([&](const Variable* x) {
                return x->kind == Variable::Kind::Skipped && x->reason == first.reason;
            }))
            return skipSeries(name, elements);
        if (std::any_of(elements.begin(), elements.end(), isMatrixVariable) && stack(name, elements))
            return;
        if (elements.size() > maxElementsListed) {
            m_source.skipped.push_back(
                {name.at(0) + " and on", "its many elements are not pages of one size"});
            return;
        }
        for (std::size_t i = 0; i < elements.size(); ++i)
            list(name.at(i), *elements[i]);
    }

    void listFieldSeries(const SeriesName& name, const Variables& structs)
    {
        const std::vector<std::string>& fields = structs.front()->fields;
        for (std::size_t field = 0; field < fields.size(); ++field) {
            Variables values;
            for (const Variable* element : structs)
                values.push_back(&element->children[field]);
            listSeries({name.container, name.brackets, name.path + "." + fields[field]}, values);
        }
    }

    void skipSeries(const SeriesName& name, const Variables& elements)
    {
        std::vector<std::string> texts;
        if (elements.size() <= maxColumns && elements.front()->reason == textVariable().reason)
            for (const Variable* element : elements)
                texts.push_back(element->texts.empty() ? std::string() : element->texts.front());
        m_source.skipped.push_back({name.whole(), elements.front()->reason, texts});
    }

    /// Lists the elements as pages, or else says why they are not.
    bool stack(const SeriesName& name, const Variables& elements)
    {
        const std::size_t model =
            std::find_if(elements.begin(), elements.end(), isMatrixVariable) - elements.begin();
        const std::vector<std::size_t>& shape = elements[model]->array->info.shape;
        std::vector<std::shared_ptr<Array>> pages;
        for (const Variable* element : elements) {
            if (!element->array || element->array->info.shape != shape) {
                m_source.skipped.push_back(
                    {name.whole(),
                     fmt::format("its elements are not pages of one size: {} is {}, but {} is {}",
                                 name.at(model), sizesText(shape), name.at(pages.size()),
                                 element->array ? sizesText(element->array->info.shape) : "no matrix")});
                return false;
            }
            pages.push_back(element->array);
        }
        ArrayInfo& stacked = m_source.arrays.emplace_back(makeStackedArray(name.whole(), pages))->info;
        for (std::size_t i = 0; i < pages.size() && pages.size() <= maxElementsListed; ++i)
            stacked.elements.emplace_back(pages[i])->info.name = plainText(name.at(i));
        return true;
    }

    const InputFile& m_file;
    Source& m_source;
};

} // namespace

ArrayInfo describeVariable(std::string name, std::vector<std::size_t> shape)
{
    shape.resize(std::max<std::size_t>(shape.size(), 2), 1);
    return {
        .name = std::move(name), .shape = std::move(shape), .columnMajor = true, .habit = Layout::PagesLast};
}

Variable numericVariable(std::shared_ptr<Array> array)
{
    if (array->info.size() == 0)
        return skippedVariable("empty");
    return {.kind = Variable::Kind::Numeric, .array = std::move(array)};
}

Variable logicalVariable(const Variable& numbers)
{
    return {.reason = "it is logical", .logical = numbers.array};
}

Variable textVariable(std::vector<std::string> rows)
{
    return {.reason = "it is text", .texts = std::move(rows)};
}

Variable charMatrixVariable(std::string_view stored, const std::vector<std::size_t>& shape,
                            const char* byteOrderMark)
{
    if (shape.size() != 2 || shape[0] == 0 || shape[0] > maxColumns || shape[1] > maxTextLength / shape[0])
        return textVariable();
    std::vector<std::string> rows(shape[0]);
    const bool inUtf8 = byteOrderMark == nullptr && stored.size() > shape[0] * shape[1];
    for (std::size_t at = 0, letter = 0; at < stored.size(); ++at) {
        const bool continues = inUtf8 ? (stored[at] & 0xC0) == 0x80 : byteOrderMark != nullptr && at % 2 == 1;
        letter += at > 0 && !continues ? 1 : 0;
        rows[letter % rows.size()] += stored[at];
    }
    if (byteOrderMark != nullptr)
        for (std::string& row : rows)
            row = narrowText(row.insert(0, byteOrderMark));
    return textVariable(std::move(rows));
}

Variable textOfCodes(const Variable& codes)
{
    if (!codes.array || codes.array->info.complex || codes.array->info.size() > maxTextLength)
        return textVariable();
    std::vector<double> units(codes.array->info.size());
    codes.array->readReal(0, units);
    const bool wide = codes.array->info.type == "uint16";
    std::string stored;
    for (const double unit : units) {
        const int code = std::abs(unit) <= 0xFFFF ? static_cast<int>(unit) : '?';
        stored.append(std::string{static_cast<char>(code), static_cast<char>(code >> 8)}, 0, wide ? 2 : 1);
    }
    return charMatrixVariable(stored, codes.array->info.shape, wide ? "\xFF\xFE" : nullptr);
}

Variable rangeVariable(const InputFile& file, double first, double limit, double step)
{
    const double steps = (limit - first) / step;
    // The limit is the last element, or lies beyond it, to within rounding.
    const double count = std::floor(steps + 1e-6) + 1;
    if (!(count >= 1 && count < 1e15))
        return {.reason = "it is an empty or endless range"};
    ArrayInfo info = describeVariable({}, {1, static_cast<std::size_t>(count)});
    file.requireMemory(info.size() * sizeof(double), "a range");
    info.type = "float64";
    return numericVariable(makeArray(std::move(info), [first, step](std::size_t index, auto values) {
        for (auto& value : values)
            value = first + step * static_cast<double>(index++);
    }));
}

Variable structArrayVariable(const InputFile& file, Variable structOfCells)
{
    std::vector<Variable> cells = std::exchange(structOfCells.children, {});
    for (const Variable& cell : cells)
        if (cell.children.size() != cells.front().children.size())
            file.damaged("the fields of a struct array differ in length");
    for (std::size_t element = 0; !cells.empty() && element < cells.front().children.size(); ++element)
        for (Variable& cell : cells)
            structOfCells.children.push_back(std::move(cell.children[element]));
    return structOfCells;
}

Variable skippedVariable(std::string_view className)
{
    if (className == "empty" || className == "logical")
        return {.reason = fmt::format("it is {}", className)};
    if (className == "sparse")
        return {.reason = "it is sparse. Save full(...) of it"};
    if (className == "function_handle")
        return {.reason = "it is a function handle"};
    if (className == "gpuArray")
        return {.reason = "it is a gpuArray. Save gather(...) of it"};
    if (className == "Simulink.SimulationData.Dataset")
        return {.reason = "it is a Simulink Dataset. Save extractTimetable(...) of it, or log the signals as "
                          "a structure with time"};
    if (className.starts_with("Simulink."))
        return {
            .reason = fmt::format(
                "it is an object of class {}. Log it as a structure with time, or as an array", className)};
    return {.reason =
                fmt::format("it is an object of class {}. Save its numbers as a plain array", className)};
}

Variable objectVariable(std::string_view className, const Variable& reference)
{
    Variable object = skippedVariable(className);
    object.objectClass = className;
    object.reference = reference.array;
    return object;
}

std::string_view classOfOctaveType(std::string_view type)
{
    return type.starts_with("sparse")  ? "sparse"
           : type.starts_with("bool")  ? "logical"
           : type.starts_with("null_") ? "empty"
           : type == "function handle" ? "function_handle"
                                       : type;
}

bool isNumericOctaveType(std::string_view type)
{
    return (type.ends_with("matrix") || type.ends_with("scalar")) && classOfOctaveType(type) == type &&
           !type.starts_with("permutation");
}

void listVariable(const InputFile& file, const std::string& name, const Variable& variable, Source& source)
{
    WorkspaceLister(file, source).list(name, variable);
}

} // namespace pagefit
