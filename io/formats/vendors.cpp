#include "io/formats/vendors.h"

#include "compute/response/units.h"
#include "io/files/text.h"
#include "io/formats/arrays.h"
#include "io/formats/tidy.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace pagefit {
namespace {

/// The endings, in lower case, of the names under which a program keeps a channel's samples and what
/// describes them.
struct VendorLayout {
    std::string_view samples;
    std::vector<std::string_view> labels;
    std::vector<std::string_view> units;
};

const VendorLayout* vendorLayoutOf(std::string_view name)
{
    static const std::vector<VendorLayout> layouts{
        // Simcenter Testlab
        {".y_values.values", {".function_record.name"}, {".y_values.quantity.label"}},
        // PULSE, BK Connect and catman
        {"_data", {"_header.signalname"}, {"_header.unit"}},
        // iddata
        {".inputdata", {".inputname"}, {".inputunit"}},
        {".outputdata", {".outputname"}, {".outputunit"}},
        // dSPACE ControlDesk, and oscilloscopes
        {".data", {".name", ".label"}, {".unit", ".units", ".yunits"}},
        // Simulink
        {".values", {".label", ".name", ".title"}, {".unit", ".units"}},
        {".value", {".name", ".label"}, {".unit", ".units"}},
        {".samples", {".name", ".label"}, {".unit", ".units"}},
    };
    const auto found =
        std::ranges::find_if(layouts, [&](const VendorLayout& each) { return name.ends_with(each.samples); });
    return found == layouts.end() ? nullptr : &*found;
}

/// `turn` is the phase for a delay of 1 at a frequency of 1.
std::shared_ptr<Array> withDelays(const std::shared_ptr<Array>& response, const std::shared_ptr<Array>& axis,
                                  const std::vector<double>& delays, double turn)
{
    ArrayInfo info = response->info;
    info.complex = true;
    std::vector<double> frequencies(axis->info.size());
    axis->readReal(0, frequencies);
    return makeArray(std::move(info),
                     [=]<class Value>(std::size_t at, std::span<Value> values) {
                         readValues(*response, at, values);
                         if constexpr (std::is_same_v<Value, Complex>)
                             for (Complex& value : values) {
                                 value *= std::exp(Complex(0, turn * frequencies[at / delays.size()] *
                                                                  delays[at % delays.size()]));
                                 ++at;
                             }
                     },
                     {response});
}

class VendorDescriber {
public:
    explicit VendorDescriber(Source& source) : m_source(source)
    {
        for (const auto& array : source.arrays) {
            m_arrays.emplace(lowerCase(array->info.name), array);
            for (const auto& element : array->info.elements)
                m_arrays.emplace(lowerCase(element->info.name), element);
        }
        for (const SkippedItem& item : source.skipped)
            m_texts.emplace(lowerCase(item.name), &item.texts);
    }

    void describeAll()
    {
        Arrays listed;
        for (const auto& array : m_source.arrays) {
            listed.push_back(array);
            const Arrays& elements = array->info.elements;
            if (elements.empty() || elements.front()->info.name.ends_with('}')) {
                describe(array->info);
                continue;
            }
            const auto described =
                std::ranges::count_if(elements, [&](const auto& element) { return describe(element->info); });
            if (described > 0 && elements.size() > 1)
                listed.insert(listed.end(), elements.begin(), elements.end());
        }
        m_source.arrays = std::move(listed);
        for (auto& array : m_source.arrays)
            if (lowerCase(array->info.name).ends_with(".responsedata"))
                describeFrd(array);
        tellNamesakesApart();
    }

private:
    /// The texts of all elements of a struct array are one item: y(2).name is the second of y.name.
    [[nodiscard]] std::optional<std::vector<std::string>> textsAt(const std::string& name) const
    {
        if (const auto found = m_texts.find(name); found != m_texts.end())
            return *found->second;
        const std::size_t open = name.find_last_of("({");
        const std::size_t close = name.find_first_of(")}", open);
        if (close == std::string::npos)
            return std::nullopt;
        const auto all = m_texts.find(name.substr(0, open) + name.substr(close + 1));
        const std::size_t index = parseCount(name.substr(open + 1, close - open - 1)).value_or(0) - 1;
        if (all == m_texts.end() || index >= all->second->size())
            return std::nullopt;
        return std::vector{(*all->second)[index]};
    }

    [[nodiscard]] std::string textAt(const std::string& name) const
    {
        const auto texts = textsAt(name);
        return texts && texts->size() == 1 ? texts->front() : std::string();
    }

    [[nodiscard]] std::shared_ptr<Array> arrayAt(const std::string& name) const
    {
        const auto found = m_arrays.find(name);
        return found == m_arrays.end() ? nullptr : found->second;
    }

    [[nodiscard]] std::optional<double> numberAt(const std::string& name) const
    {
        const auto array = arrayAt(name);
        if (!array || array->info.size() != 1 || array->info.complex)
            return std::nullopt;
        double value = 0;
        array->readReal(0, {&value, 1});
        return std::isfinite(value) ? std::optional(value) : std::nullopt;
    }

    /// Whether the array is a channel of a known layout.
    bool describe(ArrayInfo& info)
    {
        const std::string name = lowerCase(info.name);
        const VendorLayout* layout = vendorLayoutOf(name);
        if (layout == nullptr)
            return false;
        const std::string stem = name.substr(0, name.size() - layout->samples.size());
        bool known = false;
        for (const auto& [endings, part] :
             {std::pair{&layout->labels, &Channel::name}, {&layout->units, &Channel::unit}})
            for (auto ending = endings->rbegin(); ending != endings->rend(); ++ending) {
                const auto texts = textsAt(stem + std::string(*ending));
                known = known || texts;
                if (texts && texts->size() > 1)
                    applyChannelText(info, part, *texts);
                else if (texts && !texts->empty() && !texts->front().empty())
                    (part == &Channel::name ? info.label : info.unit) = texts->front();
            }
        // A path in a Simulink model: "Model Root"/"drive"/"In1"
        std::erase(info.label, '"');
        if (constexpr std::string_view root = "Model Root/"; info.label.starts_with(root))
            info.label.erase(0, root.size());
        linkControlDeskTimes(info, stem);
        describeTestlabAxis(info, stem);
        if (const auto step = arrayAt(stem + ".ts"); step && known)
            step->info.unit = textAt(stem + ".timeunit");
        return known;
    }

    /// Each raster has a time base X(i), and the XIndex of a channel in Y says which.
    void linkControlDeskTimes(ArrayInfo& info, const std::string& stem) const
    {
        const std::size_t mark = stem.rfind(".y");
        if (mark == std::string::npos || (stem.size() > mark + 2 && stem[mark + 2] != '('))
            return;
        const std::string recording = stem.substr(0, mark);
        auto times = arrayAt(fmt::format("{}.x({}).data", recording, numberAt(stem + ".xindex").value_or(1)));
        if (!times)
            times = arrayAt(recording + ".x.data");
        if (times && !times->info.complex && times->info.size() == info.size() && textsAt(stem + ".name")) {
            times->info.holdsTimes = true;
            info.times = times;
        }
    }

    /// Testlab stores SI, and says how to turn that into the unit that it showed, which is the label.
    void describeTestlabAxis(ArrayInfo& info, const std::string& stem)
    {
        const auto step = numberAt(stem + ".x_values.increment");
        const auto abscissa = arrayAt(stem + ".x_values.values");
        if (!(step > 0) && !abscissa)
            return;
        const std::string unit = textAt(stem + ".x_values.quantity.label");
        const double toShown = numberAt(stem + ".x_values.quantity.unit_transformation.factor").value_or(1);
        const std::string type = lowerCase(textAt(stem + ".function_record.type"));
        info.spectrum = (!unit.empty() && hertzIn(unit)) || (info.complex && !secondsIn(unit));
        if (info.spectrum) {
            info.stepUnit = unit;
            if (!type.empty())
                info.functionType = type.starts_with("frf") || type.starts_with("transmiss")
                                        ? responseFunction
                                        : spectrumFunction;
            if (const auto count = numberAt(stem + ".x_values.number_of_values")) {
                info.layoutKnown = true;
                info.habit =
                    static_cast<double>(info.shape[0]) == *count ? Layout::PagesFirst : Layout::PagesLast;
            }
        }
        if (step > 0 && toShown > 0) {
            const double scale = toShown * (info.spectrum ? hertzIn(unit).value_or(1)
                                                          : secondsInStepUnit(unit, m_source.notes));
            info.step = *step * scale;
            info.start = numberAt(stem + ".x_values.start_value").value_or(0) * scale;
            info.stepName = arrayAt(stem + ".x_values.increment")->info.name;
        } else if (abscissa && !abscissa->info.complex) {
            abscissa->info.unit = toShown == 1 ? unit : info.spectrum ? "SI" : "s";
            abscissa->info.holdsTimes = !info.spectrum;
            info.times = abscissa;
        }
        const std::string shown = stem + ".y_values.quantity.unit_transformation";
        if (numberAt(shown + ".factor").value_or(1) != 1 || numberAt(shown + ".offset").value_or(0) != 0) {
            m_source.notes.push_back(
                fmt::format("{} is stored in SI units, not in {}.", info.name, info.unit));
            info.unit = std::string("SI");
        }
    }

    /// An frd of an older MATLAB keeps some properties in its parent.
    [[nodiscard]] std::string nameInFrd(const std::string& stem, const char* property) const
    {
        const std::string own = stem + '.' + property;
        return arrayAt(own) || textsAt(own) ? own : stem + ".lti." + property;
    }

    /// MATLAB's frd and idfrd, or a struct with their fields.
    void describeFrd(std::shared_ptr<Array>& response) const
    {
        ArrayInfo& info = response->info;
        const std::string stem = lowerCase(info.name.substr(0, info.name.rfind('.')));
        const std::shared_ptr<Array> frequencies = arrayAt(stem + ".frequency");
        if (!frequencies || frequencies->info.complex || info.shape.size() != 3 ||
            info.shape[2] != frequencies->info.size())
            return;
        std::string unit = textAt(stem + (textsAt(stem + ".frequencyunit") ? ".frequencyunit" : ".units"));
        const std::string timeUnit = textAt(nameInFrd(stem, "timeunit"));
        const std::optional<double> seconds = timeUnit.empty() ? 1 : secondsIn(timeUnit);
        const bool ofTime = unit.ends_with("/TimeUnit") && seconds;
        const double scale = ofTime ? 1 / *seconds : 1;
        if (ofTime)
            unit = unit.starts_with("rad") ? "rad/s" : "Hz";
        const auto axis =
            makeArray({.name = frequencies->info.name, .shape = frequencies->info.shape, .unit = unit},
                      [frequencies, scale](std::size_t first, auto values) {
                          readValues(*frequencies, first, values);
                          for (auto& value : values)
                              value *= scale;
                      });
        info.times = axis;
        info.habit = Layout::PagesLast;
        info.spectrum = info.outputsFirst = true;
        info.functionType = responseFunction;
        info.columns.resize(std::min(info.shape[0], maxColumns));
        info.inputs.resize(std::min(info.shape[1], maxColumns));
        for (const auto& [channels, property, part] : {std::tuple{&info.inputs, "inputname", &Channel::name},
                                                       {&info.inputs, "inputunit", &Channel::unit},
                                                       {&info.columns, "outputname", &Channel::name},
                                                       {&info.columns, "outputunit", &Channel::unit}})
            if (const auto texts = textsAt(nameInFrd(stem, property));
                texts && texts->size() == channels->size())
                for (std::size_t index = 0; index < texts->size(); ++index)
                    (*channels)[index].*part = (*texts)[index];
        // A discrete model counts its delays in samples.
        const double step = numberAt(nameInFrd(stem, "ts")).value_or(0);
        const double turn = -2 * std::numbers::pi * hertzIn(unit).value_or(NAN) * seconds.value_or(NAN) *
                            (step != 0 ? std::abs(step) : 1);
        if (const std::vector<double> delays = delaysOfFrd(stem, info);
            std::ranges::count(delays, 0.0) < std::ssize(delays))
            response = withDelays(response, axis, delays, turn);
    }

    /// For each entry, in the order of storage.
    [[nodiscard]] std::vector<double> delaysOfFrd(const std::string& stem, const ArrayInfo& info) const
    {
        std::vector<double> delays;
        for (const auto& [property, repeats] :
             {std::pair{"inputdelay", info.shape[0]}, {"outputdelay", 1}, {"iodelay", 1}})
            if (const auto array = arrayAt(nameInFrd(stem, property));
                array && array->info.size() <= info.shape[0] * info.shape[1]) {
                std::vector<double> own(array->info.size());
                array->readReal(0, own);
                delays.resize(info.shape[0] * info.shape[1]);
                for (std::size_t entry = 0; entry < delays.size(); ++entry)
                    delays[entry] += own[entry / repeats % own.size()];
            }
        return delays;
    }

    /// ControlDesk calls most signals Out1, and keeps the block in Path.
    void tellNamesakesApart() const
    {
        std::map<std::string, std::vector<ArrayInfo*>> holders;
        for (const auto& array : m_source.arrays)
            if (array->info.times)
                holders[array->info.label].push_back(&array->info);
        for (const auto& [label, infos] : holders)
            for (ArrayInfo* info : infos) {
                const std::string path =
                    textAt(lowerCase(info->name.substr(0, info->name.rfind('.'))) + ".path");
                if (infos.size() > 1 && !path.empty())
                    info->label = fmt::format("{}/{}", path.substr(path.find('/') + 1), label);
            }
    }

    Source& m_source;
    std::map<std::string, std::shared_ptr<Array>> m_arrays;
    std::map<std::string, const std::vector<std::string>*> m_texts;
};

} // namespace

void describeVendorChannels(Source& source)
{
    VendorDescriber(source).describeAll();
}

} // namespace pagefit
