#include "ui/style/text.h"

#include "compute/base/wording.h"
#include "compute/pages/places.h"
#include "io/files/paths.h"

#include <QLabel>

#include <cmath>

namespace pagefit {

QString toQString(std::string_view utf8)
{
    return QString::fromUtf8(utf8.data(), std::ssize(utf8));
}

QString fromPath(const std::filesystem::path& path)
{
    return toQString(pathText(path));
}

std::filesystem::path toPath(const QString& text)
{
    return pathFromText(text.toStdString()).make_preferred();
}

QString countText(std::size_t count)
{
    return toQString(grouped(count));
}

QString countText(std::size_t count, const QString& noun)
{
    return toQString(counted(count, noun.toStdString()));
}

QString numberText(double value, int digits)
{
    if (std::isnan(value))
        return "–";
    // Whole digits are kept up to a million: 120 reads better than 1.2e2.
    const bool whole = std::abs(value) >= std::pow(10, digits) - 0.5 && std::abs(value) < 1e6;
    QString text = whole ? QString::number(value, 'f', 0) : QString::number(value + 0.0, 'g', digits);
    return text.replace("e+", "e")
        .replace("e0", "e")
        .replace("e-0", "e-")
        .replace("inf", "∞")
        .replace('-', "−");
}

QString complexText(Complex value, int digits)
{
    if (value.imag() == 0 || std::isnan(value.real()))
        return numberText(value.real(), digits);
    return numberText(value.real(), digits) + (value.imag() < 0 ? " − " : " + ") +
           numberText(std::abs(value.imag()), digits) + 'i';
}

QString percentText(double fraction, int digits)
{
    return numberText(100 * fraction, digits) + (std::isnan(fraction) ? "" : "%");
}

QString durationText(double seconds)
{
    return seconds < 0.9995 ? numberText(1000 * seconds, 2) + " ms" : numberText(seconds, 2) + " s";
}

QString solverText(const std::string& solver)
{
    QString name = toQString(solver);
    if (solver == "gpu" || solver == "cpu")
        return name.toUpper();
    if (solver == "auto" || solver == "eigen")
        name[0] = name[0].toUpper();
    return name;
}

QString channelText(const Channel& channel)
{
    return toQString(channel.unit.empty() ? channel.name : channel.name + " (" + channel.unit + ")");
}

QString axisValueText(const Batch& batch, double value)
{
    const std::string& unit = batch.axisChannel.unit;
    return numberText(value, 6) + (unit.empty() ? "" : ' ' + toQString(unit));
}

QString bandText(const Batch& batch, const Band& band)
{
    return numberText(band.low, 6) + " to " + axisValueText(batch, band.high);
}

QString pageText(const Batch& batch, std::size_t page)
{
    QString text = "Page " + countText(batch.pageNumbers[page]);
    if (batch.hasAxis)
        text += " · " +
                (batch.axisChannel.unit.empty() ? toQString(batch.axisChannel.name) + ' ' : QString()) +
                axisValueText(batch, batch.axis[page]);
    return text;
}

QString unexcitedText(const FitOptions& options)
{
    return options.band ? "outside the band" : "unexcited";
}

QString rowText(const Batch& batch, std::size_t row)
{
    return toQString(describeRow(batch, row));
}

QLabel* plainLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    if (role != nullptr)
        label->setProperty("role", role);
    return label;
}

QString plainToolTip(const QString& text)
{
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString plainMenuText(QString text)
{
    return text.replace('&', "&&").replace('\t', ' ');
}

} // namespace pagefit
