#include "ui/export/picture.h"

#include "compute/base/build_info.h"
#include "io/files/paths.h"
#include "io/results/writers/dataset.h"
#include "ui/export/svg_device.h"
#include "ui/plots/plot.h"

#include <QBuffer>
#include <QPdfWriter>

#include <set>

namespace pagefit {
namespace {

QSize paperSizeOf(const PictureStyle& style)
{
    return (QSizeF(style.widthCm, style.heightCm) * paperPixelsPerCm).toSize();
}

void paintWholeDevice(QPaintDevice& device, Plot& plot, const PictureStyle& style, double scale = 1)
{
    QCPPainter painter(&device);
    painter.scale(scale, scale);
    paintPicture(painter, plot, style);
}

/// As a share of the width. Panels along the page axis are wide, and those of the complex plane are square.
double suitableHeight(Plot& plot)
{
    // A hidden plot lays its panels out only when it is drawn.
    std::ignore = pictureImage(plot, {.heightCm = 20}, paperPixelsPerInch / 4.0);
    std::set<int> tops;
    double panels = 0;
    bool wide = false;
    for (const QCPAxisRect* panel : plot.axisRects()) {
        tops.insert(panel->outerRect().top());
        ++panels;
        wide = wide || plot.isPageAxis(panel->axis(QCPAxis::atBottom));
    }
    const auto rows = static_cast<double>(tops.size());
    const double usual = wide ? 0.3 + 0.15 * rows : 0.65 * rows * rows / panels + 0.1 * (rows - 1);
    // A plot of many lanes says what it needs, and paper is some 55 lines of type wide.
    return std::clamp(std::max(usual, plot.minimumHeight() / (55.0 * plot.fontMetrics().height())), 0.4, 1.3);
}

} // namespace

PictureStyle usualPictureStyle(Plot& plot, double widthCm)
{
    return {.title = plot.paperTitle(),
            .widthCm = widthCm,
            .heightCm = std::round(2 * widthCm * suitableHeight(plot)) / 2};
}

void paintPicture(QCPPainter& painter, Plot& plot, const PictureStyle& style)
{
    painter.save();
    painter.setMode(QCPPainter::pmNonCosmetic);
    painter.setMode(QCPPainter::pmVectorized, painter.paintEngine()->type() != QPaintEngine::Raster);
    painter.setRenderHint(QPainter::LosslessImageRendering);
    plot.print(painter, paperSizeOf(style), style.typePoints, style.title);
    painter.restore();
}

QImage pictureImage(Plot& plot, const PictureStyle& style, double dotsPerInch)
{
    const double scale = dotsPerInch / paperPixelsPerInch;
    QImage image(paperSizeOf(style) * scale, QImage::Format_RGB32);
    if (image.isNull())
        throw std::bad_alloc();
    image.fill(Qt::white);
    paintWholeDevice(image, plot, style, scale);
    // With this, a word processor places the picture at its width in cm.
    const int dotsPerMetre = qRound(dotsPerInch / 0.0254);
    image.setDotsPerMeterX(dotsPerMetre);
    image.setDotsPerMeterY(dotsPerMetre);
    return image;
}

void preparePdf(QPdfWriter& pdf, const QString& title)
{
    pdf.setTitle(title);
    pdf.setCreator(QString("pagefit ") + version);
    pdf.setResolution(paperPixelsPerInch);
    pdf.setPageMargins({});
}

QByteArray pngFile(const QImage& image)
{
    QBuffer content;
    if (!image.save(&content, "PNG"))
        throw std::runtime_error("Qt could not make a PNG picture.");
    return content.data();
}

QByteArray pictureFile(Plot& plot, const PictureStyle& style, const std::filesystem::path& path)
{
    const std::string extension = outputExtension(path);
    if (extension == ".png")
        return pngFile(pictureImage(plot, style));
    QBuffer content;
    content.open(QIODevice::WriteOnly);
    if (extension == ".svg") {
        SvgDevice svg(content, paperSizeOf(style), style.title);
        paintWholeDevice(svg, plot, style);
    } else if (extension == ".pdf") {
        QPdfWriter pdf(&content);
        pdf.setPageSize(QPageSize(QSizeF(style.widthCm, style.heightCm) * 10, QPageSize::Millimeter, {},
                                  QPageSize::ExactMatch));
        preparePdf(pdf, style.title);
        paintWholeDevice(pdf, plot, style);
    } else {
        throw InputError(pathText(path) +
                         ": the extension picks the format. End the name in .png, .pdf or .svg.");
    }
    return content.data();
}

} // namespace pagefit
