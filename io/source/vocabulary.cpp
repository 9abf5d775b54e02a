#include "io/source/vocabulary.h"

#include "io/files/text.h"

#include <map>

namespace pagefit {

Sense senseOf(std::string_view word)
{
    using enum Sense;
    static const auto senses = [] {
        const std::pair<Sense, std::string_view> table[] = {
            {Frequency,
             "frequency frequencies freq freqs frq frequenz frequence fréquence frecuencia frequenza "
             "omega ω 频率 周波数"},
            {Real, "real re realteil reell réel resistance conductance rs 实部 実部"},
            {Imaginary, "imaginary imag img im imaginärteil imaginaerteil imaginär imaginaire reactance "
                        "susceptance xs 虚部"},
            {Magnitude,
             "magnitude magnitudes mag mags magn magnitud modulus mod modulo módulo abs betrag logmag "
             "linmag mlog mlin 幅值"},
            {Gain, "gain ganancia verstärkung 增益 ゲイン"},
            {Level, "amplitude amplitudes amplitud ampl amp level spl pegel 幅度 振幅"},
            {Phase, "phase phases phas pha phs phz fase phasenwinkel 相位 位相"},
            {Angle, "angle ang arg argument ph phi theta winkel φ ϕ θ Φ"},
            {Decibels, "db dbm dbv dbu dbfs dbr dbohm dbspl decibel decibels"},
            {Unit,
             "deg degs degree degrees grad ° rad mrad radian radians hz khz mhz ghz rpm ohm ohms kohm Ω"},
            {Minus, "minus neg"},
            {Filler, "part of value values data wrapped unwrapped shift lin linear complex"},
            {Response, "frf frfs tf frd transfer xfer hf hv impedance receptance recep mobility accelerance "
                       "inertance compliance transmissibility ratio math"},
            {Excitation,
             "force input in u i vin current excitation reference ref hammer shaker drive stimulus "
             "source"},
            {NoResponse,
             "cross csd cpsd psd autopower crosspower coh coherence cov covariance variance noise "
             "gxx gxy gyx gyy sxx sxy syx syy pxx pxy pyx pyy guu guy gyu suu suy syu fit fitted "
             "loss attenuation thd distortion harmonic delay margin mask parallel log"},
            {Bound,
             "low lower high upper min max bound limit std sd sigma stderr error err radius uncertainty"},
        };
        std::map<std::string_view, Sense> all;
        for (const auto& [sense, words] : table)
            for (const std::string_view each : splitAt(words, ' '))
                all.emplace(each, sense);
        return all;
    }();
    const auto found = senses.find(word);
    return found == senses.end() ? None : found->second;
}

} // namespace pagefit
