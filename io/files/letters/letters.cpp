#include "io/files/text.h"

#include <juce_core/juce_core.h>
#include <rapidjson/encodedstream.h>

#include <algorithm>
#include <climits>

// In a folder of its own, so that libpagefit, which reads no file, links no JUCE.
namespace pagefit {
namespace {

juce::String juceText(std::string_view stored)
{
    return juce::String::createStringFromData(
        stored.data(), static_cast<int>(std::min<std::size_t>(stored.size(), INT_MAX)));
}

/// A stream as RapidJSON writes to one. Its own buffer starts by counting from a null pointer.
struct TextSink {
    using Ch = char;
    void Put(char letter) { letters += letter; } // NOLINT(readability-identifier-naming)
    std::string letters;
};

std::string withoutControls(std::string text)
{
    std::ranges::replace_if(
        text, [](unsigned char letter) { return letter < ' ' || letter == 127; }, ' ');
    return text;
}

} // namespace

std::string decodedText(std::string_view stored)
{
    return juceText(stored).toStdString();
}

std::string narrowText(std::string_view stored)
{
    rapidjson::MemoryStream bytes(stored.data(), stored.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> letters(bytes);
    if (letters.GetType() == rapidjson::kUTF8)
        return std::string(stored);
    TextSink text;
    while (letters.Peek() != 0 || bytes.Tell() < stored.size())
        if (!rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>::Transcode(letters, text))
            text.Put('\0');
    return text.letters;
}

std::string plainText(std::string_view stored)
{
    return withoutControls(decodedText(withoutControls(std::string(stored))));
}

bool naturallyBefore(std::string_view first, std::string_view second)
{
    return juceText(first).compareNatural(juceText(second)) < 0;
}

bool matchesPattern(std::string_view text, std::string_view pattern)
{
    return juceText(text).matchesWildcard(juceText(pattern), false);
}

} // namespace pagefit
