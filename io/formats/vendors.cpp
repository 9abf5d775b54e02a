#include "io/formats/vendors.h"

#include "compute/response/units.h"
#include "io/files/text.h"
#include "io/formats/tidy.h"
#include "io/source/time_units.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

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
