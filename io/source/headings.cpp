#include "io/source/headings.h"

#include "compute/response/units.h"
#include "io/files/text.h"
#include "io/source/array_names.h"
#include "io/source/vocabulary.h"

#include <algorithm>

namespace pagefit {
namespace {

/// No analyser writes a longer one, and the work on a word grows with its square.
constexpr std::size_t longestHeading = 200;

struct HeadingWord {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::string text; ///< in lower case
    Sense sense = Sense::None;
};

bool isCapital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

bool isFigure(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool isWordLetter(char letter)
{
    return isCapital(letter) || (letter >= 'a' && letter <= 'z') || (letter & 0x80) != 0;
}

bool namesQuantity(Sense sense)
{
    return sense >= Sense::Real && sense <= Sense::Angle;
}

/// Where "Zreal", "ReZ", "magdB" or "FreqV" parts; 0 for one word, such as "Sim" or "model".
std::size_t jointOf(std::string_view run)
{
    const std::string lower = lowerCase(run);
    if (senseOf(lower) != Sense::None)
        return 0;
    const auto isSymbol = [](std::string_view word) { return isAmong(word, {"z", "h", "g", "y"}); };
    if (lower.size() == 2 && isSymbol(lower.substr(0, 1)) && (lower[1] == 'r' || lower[1] == 'i'))
        return 1;
    std::size_t camel = 0;
    for (std::size_t at = 1; at < run.size(); ++at) {
        const std::string_view left = std::string_view(lower).substr(0, at);
        const std::string_view right = std::string_view(lower).substr(at);
        const Sense first = senseOf(left);
        const Sense second = senseOf(right);
        const bool capitals = std::ranges::all_of(run.substr(0, at), isCapital) && !isCapital(run.back());
        const bool plainPart = namesQuantity(second) && second != Sense::Level && second != Sense::Angle;
        if ((first >= Sense::Frequency && first <= Sense::Angle && second >= Sense::Real &&
             second <= Sense::Filler) ||
            (namesQuantity(first) && isSymbol(right)) || (isSymbol(left) && namesQuantity(second)) ||
            (capitals && plainPart && run.size() > 3) || (left == "f" && second == Sense::Unit) ||
            (second == Sense::Decibels && isCapital(run[at + 1])))
            return at;
        if (camel == 0 && !isCapital(run[at - 1]) && isCapital(run[at]))
            camel = at;
    }
    return camel;
}

std::vector<HeadingWord> wordsOfHeading(std::string_view text)
{
    std::vector<HeadingWord> words;
    for (std::size_t begin = 0; begin < text.size();) {
        const auto belongs = isFigure(text[begin]) ? isFigure : isWordLetter;
        std::size_t end = std::find_if_not(text.begin() + begin, text.end(), belongs) - text.begin();
        while (const std::size_t joint = jointOf(text.substr(begin, end - begin)))
            end = begin + joint;
        if (const std::string word = lowerCase(text.substr(begin, end - begin)); !word.empty())
            words.push_back({begin, end, word, senseOf(word)});
        begin = std::max(end, begin + 1);
    }
    return words;
}

bool holdsSense(std::string_view text, bool (*test)(Sense))
{
    return std::ranges::any_of(wordsOfHeading(text), test, &HeadingWord::sense);
}

bool saysDecibels(std::string_view unit)
{
    return lowerCase(unit).starts_with("db") ||
           holdsSense(unit, [](Sense sense) { return sense == Sense::Decibels; });
}

bool isKnownUnit(std::string_view unit)
{
    return saysDecibels(unit) || hertzIn(unit) || radiansIn(unit) || isLinearUnit(unit);
}

std::string inPlainSigns(std::string_view heading)
{
    std::string text(trimmed(heading.substr(0, longestHeading)));
    for (const auto& [fancy, plain] :
         std::initializer_list<std::pair<std::string_view, std::string_view>>{{"′", "'"},
                                                                              {"’", "'"},
                                                                              {"`", "'"},
                                                                              {"″", "''"},
                                                                              {"”", "''"},
                                                                              {"\"", "''"},
                                                                              {"−", "-"},
                                                                              {"–", "-"},
                                                                              {"∠", " phase "},
                                                                              {"（", "("},
                                                                              {"）", ")"},
                                                                              {"［", "["},
                                                                              {"］", "]"},
                                                                              {"\u2126", "Ω"}})
        for (std::size_t at = text.find(fancy); at != std::string::npos; at = text.find(fancy, at))
            text.replace(at, fancy.size(), plain);
    // A spreadsheet keeps a text that starts with a minus behind an apostrophe.
    return text.substr(text.starts_with('\'') ? 1 : 0);
}

/// The bracket that the last letter closes.
std::size_t openingBracket(std::string_view text)
{
    int depth = 0;
    for (std::size_t at = text.size(); at-- > 0;) {
        depth += text[at] == ')' || text[at] == ']' ? 1 : text[at] == '(' || text[at] == '[' ? -1 : 0;
        if (depth <= 0)
            return at + 1 < text.size() ? at : std::string_view::npos;
    }
    return std::string_view::npos;
}

/// In "Re(Z)", "dB(S21)", "X(1,2)" and "S21 (real)", the brackets hold no unit.
bool bracketsHoldName(std::string_view before, std::string_view inside, char bracket)
{
    if (!saysDecibels(inside) &&
        holdsSense(inside, [](Sense sense) { return namesQuantity(sense) && sense != Sense::Level; }))
        return true;
    const std::vector<HeadingWord> words = wordsOfHeading(before);
    if (bracket != '(' || inside.empty() || words.empty() || words.back().end != before.size())
        return false;
    const Sense sense = words.back().sense;
    const bool symbol = isCapital(inside[0]) && !isAmong(inside, {"V", "A", "N", "U"}) &&
                        std::ranges::all_of(inside.substr(1), isFigure);
    return symbol ||
           (isFigure(inside[0]) && !hertzIn(inside) && inside.find('/') == std::string_view::npos) ||
           ((sense == Sense::Real || sense == Sense::Imaginary || sense == Sense::Decibels) &&
            !isKnownUnit(inside));
}

/// Cuts off "(Hz)", "[g/N]" or "/Ohm".
std::string takeUnit(std::string& text)
{
    const auto cut = [&](std::size_t end, std::string_view unit) {
        std::string taken(trimmed(unit));
        text.erase(end);
        return isAmong(taken, {"-", "1", "#", "?", "\uFFFD"}) ? std::string() : taken;
    };
    const std::string_view view = text;
    if (const std::size_t open = openingBracket(view); open != std::string_view::npos) {
        const std::string_view inside = view.substr(open + 1, view.size() - open - 2);
        return bracketsHoldName(view.substr(0, open), inside, view[open]) ? std::string() : cut(open, inside);
    }
    const std::size_t slash = view.find('/', view.find_last_of(")]") + 1);
    if (slash == std::string_view::npos || slash == 0 || holdsSense(view.substr(slash), namesQuantity))
        return {};
    const std::size_t space = view.rfind(' ', slash);
    const std::string_view last = view.substr(space + 1, slash - space - 1);
    if (space != std::string_view::npos && !last.empty() && isKnownUnit(last))
        return cut(space, view.substr(space));
    // "Vout/Vin" is a name.
    const std::string_view unit = trimmed(view.substr(slash + 1));
    return last.empty() || !isWordLetter(last.back()) || senseOf(lowerCase(last)) != Sense::None ||
                   isKnownUnit(unit)
               ? cut(slash, unit)
               : std::string();
}

/// Marks that stand for words: the primes of Z' and Z'', the r and i of Z_r and Z_i, and the bars of |Z|.
void spellOutMarks(std::string& text)
{
    if (std::ranges::count(text, '|') == 2) {
        text.replace(text.rfind('|'), 1, " abs ");
        text.erase(text.find('|'), 1);
    }
    const std::vector<HeadingWord> words = wordsOfHeading(text);
    if (std::ranges::any_of(words, namesQuantity, &HeadingWord::sense))
        return;
    for (const HeadingWord& word : words) {
        const std::size_t primes = std::min(text.find_first_not_of('\'', word.end), text.size()) - word.end;
        if ((word.text.size() == 1 || isFigure(word.text[0])) && (primes == 1 || primes == 2)) {
            text.replace(word.end, primes, primes == 1 ? " re " : " im ");
            return;
        }
    }
    if (words.size() > 1 && isAmong(words.back().text, {"r", "i"}) && words.back().end == text.size())
        text.replace(words.back().begin, 1, words.back().text == "r" ? " re" : " im");
}

/// The word that says most about the quantity. Of equals it is the last: "Phase A magnitude".
const HeadingWord* decisiveWord(const std::vector<HeadingWord>& words)
{
    const auto force = [](Sense sense) {
        return !namesQuantity(sense)                                ? 0
               : sense <= Sense::Imaginary                          ? 4
               : sense == Sense::Magnitude || sense == Sense::Phase ? 3
                                                                    : 2;
    };
    const HeadingWord* decisive = nullptr;
    for (const HeadingWord& word : words)
        if (force(word.sense) >= (decisive != nullptr ? force(decisive->sense) : 1))
            decisive = &word;
    return decisive;
}

void weighFrequency(Heading& heading)
{
    std::string letters;
    for (const std::string& word : heading.words)
        letters += isFigure(word[0]) ? "" : word;
    const bool inHertz = !heading.unit.empty() && hertzIn(heading.unit);
    // F in newtons is a force, and so is F1.
    const bool doubtful =
        letters.size() == 1 && !inHertz && (!heading.unit.empty() || heading.words.size() > 1);
    const auto isFrequency = [](const std::string& word) { return senseOf(word) == Sense::Frequency; };
    if (const auto rank = frequencyNameRank(letters); rank && !doubtful)
        heading.weight = 100 - static_cast<int>(*rank);
    else if (std::ranges::any_of(heading.words, isFrequency) || (letters == "w" && !doubtful))
        heading.weight = 60;
    else if (inHertz)
        heading.weight = 50;
    if (heading.weight > 0)
        heading.quantity = Quantity::Frequency;
}

void weighQuantity(Heading& heading, Sense sense)
{
    using enum Sense;
    const bool inAngles = !heading.unit.empty() && radiansIn(heading.unit);
    if (sense == Real || sense == Imaginary) {
        heading.quantity = sense == Real ? Quantity::Real : Quantity::Imaginary;
    } else if (!heading.decibels &&
               (sense == Phase || sense == Angle || (inAngles && sense != Magnitude && sense != Level))) {
        heading.quantity = Quantity::Phase;
        heading.weight = sense == Phase ? 4 : sense == Angle ? 2 : 0;
    } else if (sense != None || heading.decibels) {
        const std::string unit = lowerCase(heading.unit);
        const bool absolute =
            isAmong(unit, {"v", "mv", "vpp", "mvpp", "vrms", "mvrms", "vpk", "dbm", "dbv", "dbu"});
        heading.quantity = Quantity::Magnitude;
        heading.weight = (sense == Magnitude || sense == Gain ? 4
                          : sense == Level                    ? 2
                                                              : 0) +
                         (absolute           ? -1
                          : heading.decibels ? 2
                                             : 0);
    } else {
        weighFrequency(heading);
    }
}

} // namespace

Heading readHeading(std::string_view text, std::string_view unit)
{
    std::string name = inPlainSigns(text);
    Heading heading{.unit = unit.empty() ? takeUnit(name) : std::string(unit)};
    spellOutMarks(name);
    const std::vector<HeadingWord> words = wordsOfHeading(name);
    const HeadingWord* decisive = decisiveWord(words);
    heading.minus = name.starts_with('-');
    heading.decibels = saysDecibels(heading.unit) || std::ranges::any_of(words, [](const HeadingWord& word) {
                           return word.sense == Sense::Decibels || isAmong(word.text, {"logmag", "mlog"});
                       });
    if (decisive != nullptr) {
        const std::string_view before = std::string_view(name).substr(0, decisive->begin);
        heading.minusOnPart = trimmed(before) == "-" || before.ends_with(" -") || before.ends_with("(-");
    }
    const HeadingWord* kept = nullptr;
    for (const HeadingWord& word : words) {
        const Sense next = &word != &words.back() ? (&word + 1)->sense : Sense::None;
        // Before the quantity, "rad" may be radial.
        const bool isUnit = word.sense == Sense::Decibels ||
                            (word.sense == Sense::Unit && (decisive == nullptr || &word > decisive));
        if (isUnit && heading.unit.empty())
            heading.unit = name.substr(word.begin, word.end - word.begin);
        if (heading.unit == "rad" && decisive == nullptr && isAmong(word.text, {"s", "sec"})) {
            heading.unit += "/s";
            continue;
        }
        heading.minusOnPart = heading.minusOnPart || word.sense == Sense::Minus;
        if (isUnit || namesQuantity(word.sense) || word.sense == Sense::Minus ||
            word.sense == Sense::Filler || (word.text == "log" && heading.decibels) ||
            (word.text == "in" && (next == Sense::Unit || next == Sense::Decibels)))
            continue;
        if (kept != nullptr)
            heading.title += kept + 1 == &word ? name.substr(kept->end, word.begin - kept->end) : " ";
        heading.title += name.substr(word.begin, word.end - word.begin);
        heading.words.push_back(word.text);
        kept = &word;
    }
    if (std::ranges::count(heading.title, '(') > std::ranges::count(heading.title, ')'))
        heading.title += ')';
    weighQuantity(heading, decisive != nullptr ? decisive->sense : Sense::None);
    return heading;
}

Standing standingOf(std::span<const std::string> words)
{
    const auto has = [&](Sense sense) { return std::ranges::count(words, sense, senseOf) > 0; };
    if (has(Sense::NoResponse) ||
        (words.size() > 1 && words[0] != "h" && isAmong(words[1], {"xx", "xy", "yx", "yy"})))
        return Standing::Other;
    if (words.empty() || has(Sense::Response) || isAmong(words[0], {"h", "g", "z"}) ||
        (words.size() > 1 && ((words[0] == "s" && isFigure(words[1][0])) ||
                              (senseOf(words[0]) == Sense::Frequency && words[1].starts_with("resp")))))
        return Standing::Named;
    const auto isOfExcitation = [](const std::string& word) {
        return senseOf(word) == Sense::Excitation || isFigure(word[0]) ||
               isAmong(word, {"spectrum", "spec", "fft", "x"});
    };
    return has(Sense::Excitation) && std::ranges::all_of(words, isOfExcitation) ? Standing::Excitation
                                                                                : Standing::Plain;
}

bool marksBound(std::string_view word)
{
    return senseOf(word) == Sense::Bound || word == "95";
}

bool namesSide(std::span<const std::string> words)
{
    return !words.empty() && (words[0] == "a" || words[0] == "b");
}

} // namespace pagefit
