#include "compute/examples/bearing.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/suite.h"
#include "tests/ui/window_driver.h"
#include "ui/export/picture.h"
#include "ui/style/text.h"

#include <QSignalSpy>
#include <QSvgRenderer>

namespace pagefit {
namespace {

/// A window on a solved bearing, and a folder to export to.
struct ExportingUser : WindowDriver {
    explicit ExportingUser(std::size_t pages = 201) { open(simulateBearing(pages).batch); }

    [[nodiscard]] Plot& residuals() { return widget<Plot>("residuals"); }

    void chooseForResiduals(const QString& entry)
    {
        QMenu menu;
        Q_EMIT view().plotMenuOpening(&residuals(), &menu);
        for (QAction* action : menu.actions())
            if (action->text().remove('&') == entry)
                return action->trigger();
        throw std::runtime_error("The plot's menu has no such entry.");
    }

    /// Returns the failure that the window showed, if any.
    QString saveAs(const std::string& name)
    {
        const QSignalSpy done(&document().activity(), &Activity::announced);
        QString failure;
        const QObject listener;
        QObject::connect(&document().activity(), &Activity::failed, &listener,
                         [&](const std::exception_ptr& thrown) { failure = failureText(thrown); });
        answerFileDialog(folder / name);
        waitUntil([&] { return !done.isEmpty() || !failure.isEmpty(); });
        return failure;
    }

    ScratchFolder folder;
};

QImage renderedSvg(const QByteArray& svg, QSize size)
{
    QImage image(size, QImage::Format_RGB32);
    image.fill(Qt::black);
    QPainter painter(&image);
    QSvgRenderer(svg).render(&painter);
    return image;
}

} // namespace

class ExportsTest : public QObject {
    Q_OBJECT
private slots:
    void cleanup() { applyTheme(lightTheme()); }

    void aPictureHasTheChosenSizeOnWhiteInTheDarkTheme()
    {
        ExportingUser user;
        applyTheme(darkTheme());
        user.chooseForResiduals("Export picture…");
        user.widget<QDoubleSpinBox>("width").setValue(12.7);
        user.click("save");
        QCOMPARE(user.saveAs("plot.png"), "");
        const QImage saved(fromPath(user.folder / "plot.png"));
        QCOMPARE(saved.width(), 1500);
        QCOMPARE(saved.dotsPerMeterX(), 11811);
        QCOMPARE(saved.pixelColor(1, 1), Qt::white);

        user.chooseForResiduals("Copy picture");
        QCOMPARE(QGuiApplication::clipboard()->image().width(), 1500);
    }

    void aPictureFollowsTheZoomAndLeavesIt()
    {
        ExportingUser user;
        const QImage whole = pictureImage(user.residuals(), {}, 96);
        QCOMPARE(pictureImage(user.residuals(), {}, 96), whole);
        user.view().setRange({100, 200});
        QVERIFY(pictureImage(user.residuals(), {}, 96) != whole);
        user.settle();
        QCOMPARE(user.residuals().xAxis->range(), QCPRange(100, 200));
    }

    void svgKeepsATitleAsTextAndClipsToTheAxes()
    {
        ExportingUser user;
        const QString title = "<b>R&D</b> µm";
        const QByteArray svg = pictureFile(user.residuals(), {.title = title}, "plot.svg");
        QXmlStreamReader reader(svg);
        QStringList texts;
        while (!reader.atEnd())
            if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
                texts.append(reader.readElementText());
        QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
        QVERIFY2(texts.contains(title), qPrintable(texts.join('|')));
        QVERIFY(svg.contains("<clipPath"));
        QCOMPARE(renderedSvg(svg, {600, 300}).pixelColor(1, 1), Qt::white);
    }

    void vectorPicturesOfManyPagesStaySmall()
    {
        ExportingUser user(60'001);
        for (const char* name : {"residuals", "error_map"})
            for (const char* file : {"plot.svg", "plot.pdf"})
                QCOMPARE_LT(pictureFile(user.widget<Plot>(name), {}, file).size(), 400'000);
    }

    void plotDataAreTheFit()
    {
        ExportingUser user;
        user.chooseForResiduals("Export data as CSV with semicolons…");
        QCOMPARE(user.saveAs("data.csv"), "");
        const QStringList lines = QString::fromStdString(user.folder.read("data.csv")).trimmed().split('\n');
        QCOMPARE(lines.size(), 202);
        QStringList cells = lines[1].split(';');
        QCOMPARE(cells[1], "5");
        QVERIFY(cells[2].contains(','));
        QCOMPARE(cells[2].replace(',', '.').toDouble(), 100 * user.fit().relres[0]);
    }

    void anUnknownExtensionIsRefused()
    {
        ExportingUser user;
        user.chooseForResiduals("Export picture…");
        user.click("save");
        QVERIFY(user.saveAs("plot.bmp").contains(".png, .pdf or .svg"));
        QVERIFY(user.folder.names().empty());
    }

    void helpOpensTheManualAndFollowsItsLinks()
    {
        WindowDriver user;
        user.trigger("Manual");
        auto& text = user.widget<QTextBrowser>("manualText");
        QVERIFY(text.toPlainText().startsWith("The window"));
        Q_EMIT text.anchorClicked(QUrl("exports.md#the-report"));
        QVERIFY(text.toPlainText().startsWith("Pictures and reports"));
        QCOMPARE_GT(text.verticalScrollBar()->value(), 0);
    }

    void writesTheReportAndItsFolder()
    {
        ExportingUser user;
        user.chooseInExportMenu("Report as PDF");
        user.widget<QLineEdit>("reportTitle").setText("Pump");
        user.click("saveReport");
        QCOMPARE(user.saveAs("report.pdf"), "");
        QVERIFY(user.folder.read("report.pdf").starts_with("%PDF"));
        QVERIFY(user.folder.read("report.pdf").find(std::string("\0P\0u\0m\0p", 8)) != std::string::npos);
        user.chooseInExportMenu("Report folder");
        QCOMPARE(user.widget<QLineEdit>("reportTitle").text(), "Pump");
        user.click("saveReport");
        QCOMPARE(user.saveAs("all"), "");
        const std::set<std::string> wanted{"error_map.png", "report.pdf",   "residuals.png", "results.csv",
                                           "results.mat",   "summary.json", "window.png"};
        QVERIFY(std::ranges::includes(user.folder.names("all"), wanted));
    }
};

PAGEFIT_SUITE(ExportsTest);

} // namespace pagefit

#include "exports_test.moc"
