#pragma once

#include <span>
#include <vector>

namespace pagefit {

/// The coefficients start with the constant.
[[nodiscard]] double polynomialAt(std::span<const double> coefficients, double x);

/// The ITS-90 reference function of a thermocouple and its approximate inverse, as NIST publishes them.
struct Thermocouple {
    struct Piece {
        double below; ///< where the next piece takes over
        std::vector<double> coefficients;
    };

    int code; ///< NI's number for the type
    std::vector<Piece> toMillivolts;
    std::vector<Piece> toCelsius;

    [[nodiscard]] double millivolts(double temperature) const;
    [[nodiscard]] double celsius(double voltage) const;
};

/// Types B, E, J, K, N, R, S and T. Null for another code.
[[nodiscard]] const Thermocouple* findThermocouple(double code);

} // namespace pagefit
