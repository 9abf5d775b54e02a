#pragma once

#include <QImage>
#include <QString>

#include <filesystem>

class QCPPainter;
class QPdfWriter;

/// A plot on paper: as it is zoomed, and on white in either theme.
namespace pagefit {

class Plot;

/// Paper is measured in the pixels of Plot::print().
inline constexpr int paperPixelsPerInch = 96;
inline constexpr double paperPixelsPerCm = paperPixelsPerInch / 2.54;

struct PictureStyle {
    QString title; ///< empty for none
    double widthCm = 16;
    double heightCm = 8;
    double typePoints = 9;
};

/// The plot's own title, and a height that suits its panels.
[[nodiscard]] PictureStyle usualPictureStyle(Plot& plot, double widthCm = PictureStyle().widthCm);

[[nodiscard]] QImage pictureImage(Plot& plot, const PictureStyle& style, double dotsPerInch = 300);

/// The content of a .png, .pdf or .svg file. Throws InputError for another extension.
[[nodiscard]] QByteArray pictureFile(Plot& plot, const PictureStyle& style,
                                     const std::filesystem::path& path);

/// Draws at the painter's origin, in paper pixels.
void paintPicture(QCPPainter& painter, Plot& plot, const PictureStyle& style);

/// Gives a PDF its title, and paper pixels as its unit.
void preparePdf(QPdfWriter& pdf, const QString& title);

[[nodiscard]] QByteArray pngFile(const QImage& image);

} // namespace pagefit
