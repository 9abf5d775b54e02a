#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/format.h"
#include "io/formats/workspace.h"

#include <fmt/core.h>

#include <limits>

/// What Octave's plain `save` writes: "# key: value" lines, then the numbers.
namespace pagefit {
namespace {

struct OctaveSize {
    std::vector<std::size_t> shape{1, 1};
    bool byRows = false;
};

class OctaveTextParser {
public:
    OctaveTextParser(const InputFile& file, std::string_view text, const Progress& progress)
        : m_file(file), m_text(text), m_rest(text), m_progress(progress)
    {
    }

    void listInto(Source& source)
    {
        while (!atEnd() && !m_rest.starts_with("# name:"))
            nextLine();
        while (!atEnd()) {
            m_name = plainText(expect("name"));
            listVariable(m_file, m_name, parseValue(0), source);
        }
        // Without this, a file cut inside its last number would pass.
        if (!m_text.ends_with('\n'))
            truncated();
    }

private:
    [[noreturn]] void truncated() const
    {
        m_file.refuse(fmt::format(
            "the file is truncated: it ends inside variable '{}'. Copy or save it again.", m_name));
    }

    [[noreturn]] void unreadable(std::string_view found, std::string_view expected)
    {
        if (atEnd() && (found.empty() || !m_text.ends_with('\n')))
            truncated();
        const std::string_view before = m_text.substr(0, found.data() - m_text.data());
        m_file.damaged(fmt::format("line {}, column {} holds '{}' where {} should be",
                                   std::count(before.begin(), before.end(), '\n') + 1,
                                   before.size() - before.rfind('\n'), plainText(found.substr(0, 40)),
                                   expected));
    }

    static bool isBlank(char letter) { return static_cast<unsigned char>(letter) <= ' '; }

    bool atEnd()
    {
        while (!m_rest.empty() && isBlank(m_rest.front()))
            m_rest.remove_prefix(1);
        return m_rest.empty();
    }

    std::string_view take(std::size_t count)
    {
        const std::string_view taken = m_rest.substr(0, count);
        m_rest.remove_prefix(taken.size());
        return taken;
    }

    std::string_view nextLine() { return trimmed(take(std::min(m_rest.find('\n'), m_rest.size()) + 1)); }

    std::string_view nextWord()
    {
        atEnd();
        return take(std::find_if(m_rest.begin(), m_rest.end(), isBlank) - m_rest.begin());
    }

    bool comesNext(std::string_view key)
    {
        return !atEnd() && m_rest.starts_with("# ") && m_rest.substr(2).starts_with(key);
    }

    std::string_view expect(std::string_view key)
    {
        const bool found = comesNext(key);
        const std::string_view line = nextLine();
        if (!found || line.find(':') == std::string_view::npos)
            unreadable(line, fmt::format("'# {}:'", key));
        return trimmed(line.substr(line.find(':') + 1));
    }

    std::size_t countIn(std::string_view word)
    {
        const auto count = parseCount(word);
        if (!count)
            unreadable(word, "a size");
        return *count;
    }

    double numberIn(std::string_view word)
    {
        const auto number = word == "NA" ? std::numeric_limits<double>::quiet_NaN() : parseNumber(word);
        if (!number)
            unreadable(word, "a number");
        return *number;
    }

    OctaveSize parseSize()
    {
        if (comesNext("rows"))
            return {{countIn(expect("rows")), countIn(expect("columns"))}, true};
        const std::string_view axes = expect("ndims");
        if (countIn(axes) > maxAxes)
            unreadable(axes, "a number of axes");
        OctaveSize size{std::vector<std::size_t>(countIn(axes))};
        for (std::size_t& length : size.shape)
            length = countIn(nextWord());
        return size;
    }

    Variable parseValue(std::size_t depth)
    {
        if (depth > maxNesting)
            refuseAsTooDeep(m_file);
        std::string_view type = expect("type");
        type.remove_prefix(type.starts_with("global ") ? 7 : 0);
        if (type == "cell")
            return parseMembers(Variable::Kind::Cell, m_file.product(parseSize().shape), depth);
        if (type == "struct" || type == "scalar struct") {
            if (comesNext("ndims"))
                parseSize();
            Variable members = parseMembers(Variable::Kind::Struct, countIn(expect("length")), depth);
            return type == "struct" ? structArrayVariable(m_file, std::move(members)) : members;
        }
        if (type.ends_with("string"))
            return parseText();
        if (type == "range" || type == "double_range")
            return parseRange();
        if (isNumericOctaveType(type) && type.find("diagonal") == std::string_view::npos)
            return parseNumbers(type);
        skipOther(depth);
        return skippedVariable(type.ends_with("diagonal matrix") ? "sparse" : classOfOctaveType(type));
    }

    Variable parseMembers(Variable::Kind kind, std::size_t count, std::size_t depth)
    {
        Variable variable{.kind = kind};
        while (variable.children.size() < count) {
            const std::string_view name = expect("name");
            if (kind == Variable::Kind::Struct)
                variable.fields.emplace_back(name);
            variable.children.push_back(parseValue(depth + 1));
        }
        return variable;
    }

    /// Functions and objects end in a count of the variables that they hold.
    void skipOther(std::size_t depth)
    {
        std::size_t held = 0;
        while (!atEnd() && !comesNext("name:")) {
            if (comesNext("length:"))
                held = countIn(expect("length"));
            else
                nextLine();
        }
        parseMembers(Variable::Kind::Cell, held, depth);
    }

    Variable parseText()
    {
        if (comesNext("ndims")) {
            const std::vector<std::size_t> shape = parseSize().shape;
            nextLine();
            return charMatrixVariable(take(m_file.product(shape)), shape);
        }
        std::vector<std::string> texts;
        for (std::size_t rows = countIn(expect("elements")); rows > 0; --rows)
            texts.emplace_back(take(countIn(expect("length"))).substr(0, maxTextLength));
        return textVariable(std::move(texts));
    }

    Variable parseRange()
    {
        atEnd();
        nextLine();
        const std::array numbers{numberIn(nextWord()), numberIn(nextWord()), numberIn(nextWord())};
        nextLine();
        return rangeVariable(m_file, numbers[0], numbers[1], numbers[2]);
    }

    void parseElement(bool complex, double* parts)
    {
        const std::string_view word = nextWord();
        const std::size_t comma = word.find(',');
        if (!complex || !word.starts_with('(') || !word.ends_with(')') || comma == std::string_view::npos) {
            parts[0] = numberIn(word);
            return;
        }
        parts[0] = numberIn(word.substr(1, comma - 1));
        parts[1] = numberIn(word.substr(comma + 1, word.size() - comma - 2));
    }

    Variable parseNumbers(std::string_view type)
    {
        const OctaveSize size = type.ends_with("scalar") ? OctaveSize() : parseSize();
        ArrayInfo info = describeVariable(m_name, size.shape);
        info.complex = type.find("complex") != std::string_view::npos;
        const bool single = type.starts_with("float");
        info.type = type.find("int") < 2
                        ? std::string(type.substr(0, type.find(' ')))
                        : ElementType{single ? Scalar::Float32 : Scalar::Float64, info.complex}.name();
        const std::size_t count = m_file.product(info.shape);
        const std::size_t parts = info.complex ? 2 : 1;
        if (count > m_rest.size() / 2)
            truncated();
        m_file.requireMemory(m_text.size() + count * parts * sizeof(double), "reading it");
        std::vector<double> numbers(count * parts);
        for (std::size_t i = 0; i < count; ++i) {
            if (i % 65536 == 0)
                m_progress.report("Reading", 1 - static_cast<double>(m_rest.size()) /
                                                     static_cast<double>(m_text.size()));
            const std::size_t place = size.byRows ? i % info.shape[1] * info.shape[0] + i / info.shape[1] : i;
            parseElement(info.complex, &numbers[place * parts]);
        }
        return numericVariable(makeMemoryArray(std::move(info), std::move(numbers)));
    }

    const InputFile& m_file;
    std::string_view m_text;
    std::string_view m_rest;
    const Progress& m_progress;
    std::string m_name; ///< of the outermost variable
};

void listOctaveText(const SharedFile& file, Source& source, const Progress& progress)
{
    const auto bytes = file->read(0, file->size());
    OctaveTextParser(*file, asText(bytes), progress).listInto(source);
}

bool isOctaveText(const InputFile& file)
{
    const std::string_view head = file.head();
    const std::size_t name = head.find("# name: ");
    const std::size_t end = head.find('\n', name);
    return end != std::string_view::npos && (name == 0 || head[name - 1] == '\n') &&
           head.substr(end + 1).starts_with("# type: ");
}

} // namespace

extern const Format octaveTextFormat{"Octave text", isOctaveText, listOctaveText};

} // namespace pagefit
