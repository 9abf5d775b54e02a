#pragma once

#include "ui/export/picture.h"

#include <QDialog>
#include <QPointer>
#include <QTimer>

class QDoubleSpinBox;
class QLabel;
class QLineEdit;

namespace pagefit {

/// Takes the title, size and type size of a picture, and shows it as it will be.
class PictureDialog : public QDialog {
    Q_OBJECT
public:
    PictureDialog(Plot& plot, const PictureStyle& style, QWidget* parent);

    [[nodiscard]] PictureStyle pictureStyle() const;

signals:
    void saveRequested();
    void copyRequested();

private:
    [[nodiscard]] QDoubleSpinBox* makeSizeBox(const char* name, double value, double least, double most,
                                              const QString& unit);
    void showPreview();

    QPointer<Plot> m_plot;
    QTimer m_pause; ///< keeps typing quick
    QLineEdit* m_title;
    QDoubleSpinBox* m_width;
    QDoubleSpinBox* m_height;
    QDoubleSpinBox* m_typeSize;
    QLabel* m_preview;
};

} // namespace pagefit
