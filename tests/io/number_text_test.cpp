#include "compute/examples/noise.h"
#include "io/files/text.h"
#include "io/formats/csv/cells.h"
#include "tests/support/suite.h"

#include <fmt/core.h>

#include <bit>

namespace pagefit {

class NumberTextTest : public QObject {
    Q_OBJECT

private slots:
    void readsBackEveryBitWithEitherMark()
    {
        Noise noise(1, 0);
        for (int trial = 0; trial < 20'000; ++trial) {
            const Complex value(std::bit_cast<double>(noise()), std::bit_cast<double>(noise() >> trial % 64));
            if (std::isnan(value.real()) || std::isnan(value.imag()))
                continue;
            QVERIFY(parseNumber(fmt::format("{:+.25e}", value.real())) == value.real());
            std::string cell = fmt::format("({}{:+}j)", value.real(), value.imag());
            QVERIFY(parseCsvCell(cell, '.').value == value);
            std::ranges::replace(cell, '.', ',');
            QVERIFY(parseCsvCell(cell, ',').value == value);
        }
    }

    void takesNoNumberBeyondTheRangeForZeroOrInfinity()
    {
        for (const char* text : {"1e309", "-1.8e308", "1e-400", "0.001e-322", "+1E99999999999999999999"}) {
            QVERIFY2(!parseNumber(text), text);
            QVERIFY2(!parseCsvCell(text, '.').isNumeric(), text);
        }
        QVERIFY(parseNumber("0.000e-999") == 0.0);
        QVERIFY(parseNumber("-Infinity") == -std::numeric_limits<double>::infinity());
    }

    void takesNoTextThatIsMoreOrLessThanANumber()
    {
        for (const char* text : {"", "+", "+-1", "++1", "-+1", "1e", "1.5.2", "1,5", "0x10", " 1", "."})
            QVERIFY2(!parseNumber(text), text);
    }
};

PAGEFIT_SUITE(NumberTextTest);

} // namespace pagefit

#include "number_text_test.moc"
