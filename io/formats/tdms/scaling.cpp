#include "io/formats/tdms/scaling.h"

#include "io/files/limits.h"
#include "io/files/text.h"
#include "io/formats/tdms/thermocouple.h"

#include <fmt/core.h>

#include <cmath>

namespace pagefit {
namespace {

using ScaleFunction = std::function<double(double)>;

/// The properties named NI_Scale[index]_TYPE_...
class ScaleSettings {
public:
    ScaleSettings(const TdmsProperties& properties, std::uint32_t index, std::string_view type)
        : m_properties(properties), m_prefix(fmt::format("NI_Scale[{}]_{}_", index, type))
    {
    }

    [[nodiscard]] double operator()(std::string_view name, std::optional<double> usual = {}) const
    {
        const std::string property = m_prefix + std::string(name);
        const auto value = m_properties.number(property);
        if (!value && !usual)
            throw UnusableScale("its scale lacks the property " + property);
        return value ? *value : *usual;
    }

    [[nodiscard]] std::vector<double> list(std::string_view name, std::optional<double> usualSize = {}) const
    {
        const double size = (*this)(fmt::format("{}_Size", name), usualSize);
        std::vector<double> values;
        while (static_cast<double>(values.size()) < size)
            values.push_back((*this)(fmt::format("{}[{}]", name, values.size())));
        return values;
    }

    [[nodiscard]] std::uint32_t source(std::string_view name) const
    {
        // Writers store the raw source as -1, signed or not.
        const double index = (*this)(name, -1);
        return index >= 0 && index < tdmsRawSource ? static_cast<std::uint32_t>(index) : tdmsRawSource;
    }

private:
    const TdmsProperties& m_properties;
    std::string m_prefix;
};

ScaleFunction tableScale(const ScaleSettings& settings)
{
    std::vector<double> from = settings.list("Pre_Scaled_Values");
    std::vector<double> to = settings.list("Scaled_Values");
    if (from.size() > 1 && from.front() > from.back()) {
        std::ranges::reverse(from);
        std::ranges::reverse(to);
    }
    if (from.empty() || from.size() != to.size() ||
        std::ranges::adjacent_find(from, [](double a, double b) { return !(a < b); }) != from.end())
        throw UnusableScale("its scale is a table whose entries are not in order");
    return [from, to](double x) {
        if (!(x > from.front() && x < from.back()))
            return x <= from.front() ? to.front() : x >= from.back() ? to.back() : x + from.front();
        const auto above = static_cast<std::size_t>(std::ranges::upper_bound(from, x) - from.begin());
        return std::lerp(to[above - 1], to[above], (x - from[above - 1]) / (from[above] - from[above - 1]));
    };
}

/// Strain is -ratio / (linear + curved * ratio) for every bridge, where ratio is its output over its supply.
ScaleFunction strainScale(const ScaleSettings& settings)
{
    const double configuration = settings("Configuration");
    const double poisson = settings("Poisson_Ratio");
    const double leads = 1 + settings("Lead_Wire_Resistance") / settings("Gage_Resistance");
    const std::map<double, std::pair<double, double>> bridges{
        {10183, {1, 0}},                                                 // full, type I
        {10184, {(1 + poisson) / 2, 0}},                                 // full, type II
        {10185, {(1 + poisson) / 2, (1 - poisson) / 2}},                 // full, type III
        {10188, {(1 + poisson) / 4 / leads, (1 - poisson) / 2 / leads}}, // half, type I
        {10189, {0.5 / leads, 0}},                                       // half, type II
        {10271, {0.25 / leads, 0.5 / leads}},                            // quarter, type I
        {10272, {0.25 / leads, 0.5 / leads}}};                           // quarter, type II
    const auto bridge = bridges.find(configuration);
    if (bridge == bridges.end() || std::isnan(configuration))
        throw UnusableScale(fmt::format("its strain bridge is of the unknown kind {}", configuration));
    return [terms = bridge->second, rest = settings("Initial_Bridge_Voltage"),
            supply = settings("Voltage_Excitation"),
            gain = settings("Bridge_Shunt_Calibration_Gain_Adjustment") /
                   settings("Gage_Factor")](double volts) {
        const double ratio = (volts - rest) / supply;
        return -gain * ratio / (terms.first + terms.second * ratio);
    };
}

/// The part of a measured resistance that belongs to the wires.
double leadResistance(const ScaleSettings& settings, bool currentDriven)
{
    const double wires = settings("Resistance_Configuration");
    return settings("Lead_Wire_Resistance") * (wires == 3 ? 1 : wires == 2 && currentDriven ? 2 : 0);
}

/// Inverts the Callendar-Van Dusen equation, R / R0 = 1 + A t + B t^2 + C (t - 100) t^3, where C is 0 above 0
/// °C.
ScaleFunction rtdScale(const ScaleSettings& settings)
{
    return [current = settings("Current_Excitation"), leads = leadResistance(settings, true),
            nominal = settings("R0_Nominal_Resistance"), a = settings("A"), b = settings("B"),
            c = settings("C")](double volts) {
        const double rise = (volts / current - leads) / nominal - 1;
        double t = 2 * rise / (a + std::sqrt(a * a + 4 * b * rise));
        for (int step = 0; rise < 0 && step < 6; ++step)
            t -= (t * (a + t * (b + c * (t - 100) * t)) - rise) / (a + t * (2 * b + c * t * (4 * t - 300)));
        return t;
    };
}

/// The Steinhart-Hart equation.
ScaleFunction thermistorScale(const ScaleSettings& settings)
{
    const bool currentDriven = settings("Excitation_Type") == 10134;
    if (!currentDriven && settings("Excitation_Type") != 10322)
        throw UnusableScale("its thermistor is driven by neither current nor voltage");
    return
        [currentDriven, drive = settings("Excitation_Value"), divider = settings("R1_Reference_Resistance"),
         leads = leadResistance(settings, currentDriven), a = settings("A"), b = settings("B"),
         c = settings("C"), offset = settings("Temperature_Offset")](double volts) {
            const double logarithm =
                std::log((currentDriven ? volts / drive : divider * volts / (drive - volts)) - leads);
            return 1 / (a + logarithm * (b + c * logarithm * logarithm)) - offset;
        };
}

ScaleFunction thermocoupleScale(const ScaleSettings& settings)
{
    const double code = settings("Thermocouple_Type", 10072);
    const Thermocouple* thermocouple = findThermocouple(code);
    if (thermocouple == nullptr)
        throw UnusableScale(fmt::format("its thermocouple is of the unknown kind {}", code));
    if (settings("Scaling_Direction", 0) == 1)
        return [thermocouple](double celsius) { return 1000 * thermocouple->millivolts(celsius); };
    return [thermocouple](double microvolts) { return thermocouple->celsius(microvolts / 1000); };
}

template <class Function>
TdmsValues mapValues(TdmsValues input, Function function)
{
    return [input = std::move(input), function = std::move(function)](std::size_t first,
                                                                      std::span<double> values) {
        input(first, values);
        std::ranges::transform(values, values.begin(), std::cref(function));
    };
}

/// Right plus or minus left: subtraction goes that way round in TDMS.
TdmsValues combineValues(TdmsValues left, TdmsValues right, double sign)
{
    return [left = std::move(left), right = std::move(right), sign](std::size_t first,
                                                                    std::span<double> values) {
        std::vector<double> others(values.size());
        left(first, others);
        right(first, values);
        for (std::size_t i = 0; i < values.size(); ++i)
            values[i] += sign * others[i];
    };
}

struct ScaleChain {
    const TdmsProperties& properties;
    const std::map<std::uint32_t, TdmsValues>& stored;
    std::size_t scalesUsed = 0;

    TdmsValues valuesOf(std::uint32_t index)
    {
        if (++scalesUsed > maxNesting)
            throw UnusableScale("its scales refer to each other in a circle, or are too many");
        const std::string type = properties.text(fmt::format("NI_Scale[{}]_Scale_Type", index));
        if (type.empty())
            return storedValues(index);
        const ScaleSettings settings(properties, index, type);
        if (type == "Add" || type == "Subtract")
            return combineValues(valuesOf(settings.source("Left_Operand_Input_Source")),
                                 valuesOf(settings.source("Right_Operand_Input_Source")),
                                 type == "Add" ? 1 : -1);
        TdmsValues input = valuesOf(settings.source("Input_Source"));
        if (type == "AdvancedAPI")
            return input;
        if (type == "Linear")
            return mapValues(std::move(input),
                             [slope = settings("Slope"), intercept = settings("Y_Intercept")](double x) {
                                 return slope * x + intercept;
                             });
        if (type == "Polynomial")
            return mapValues(std::move(input), [coefficients = settings.list("Coefficients", 4)](double x) {
                return polynomialAt(coefficients, x);
            });
        static const std::map<std::string, ScaleFunction (*)(const ScaleSettings&)> others{
            {"Table", tableScale},
            {"Strain", strainScale},
            {"RTD", rtdScale},
            {"Thermistor", thermistorScale},
            {"Thermocouple", thermocoupleScale}};
        const auto other = others.find(type);
        if (other == others.end())
            throw UnusableScale(fmt::format("its scale is of the unknown kind '{}'", plainText(type)));
        return mapValues(std::move(input), other->second(settings));
    }

    /// A scale with no type is a DAQmx scaler. A channel saved again without DAQmx keeps that first number.
    [[nodiscard]] TdmsValues storedValues(std::uint32_t index) const
    {
        if (stored.contains(index))
            return stored.at(index);
        if (stored.size() == 1 && (index == tdmsRawSource || (index == 0 && stored.contains(tdmsRawSource))))
            return stored.begin()->second;
        throw UnusableScale("one of its scales is missing");
    }
};

std::uint32_t scaleCount(const TdmsProperties& properties)
{
    if (const auto stated = properties.number("NI_Number_Of_Scales"))
        return *stated >= 0 && *stated < tdmsRawSource ? static_cast<std::uint32_t>(*stated) : 0;
    std::uint32_t count = maxNesting;
    while (count > 0 && properties.text(fmt::format("NI_Scale[{}]_Scale_Type", count - 1)).empty())
        --count;
    return count;
}

} // namespace

bool hasScales(const TdmsProperties& properties)
{
    return scaleCount(properties) > 0;
}

TdmsValues scaledValues(const TdmsProperties& properties, const std::map<std::uint32_t, TdmsValues>& stored)
{
    ScaleChain chain{properties, stored};
    if (!hasScales(properties) || properties.text("NI_Scaling_Status") == "scaled")
        return chain.storedValues(tdmsRawSource);
    return chain.valuesOf(scaleCount(properties) - 1);
}

} // namespace pagefit
