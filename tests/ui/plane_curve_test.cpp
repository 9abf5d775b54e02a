#include "compute/examples/noise.h"
#include "tests/support/suite.h"
#include "ui/reduce/plane_curve.h"

namespace pagefit {

class PlaneCurveTest : public QObject {
    Q_OBJECT
private slots:
    void outlineIsBoundedAndKeepsThePeak()
    {
        Noise noise(1, 0);
        std::vector<Complex> points(100'001);
        std::ranges::generate(points, [&] { return noise.complexNormal(); });
        points[54'321] = 50;
        const std::vector<Complex> outline = PlaneCurve(points).outline({{-60, 60}, {-60, 60}}, 0.1, 500);
        QVERIFY(outline.size() <= 1500);
        QCOMPARE(std::ranges::count(outline, Complex(50)), 1);
        QVERIFY(outline.front() == points.front() && outline.back() == points.back());
        points.resize(37);
        QCOMPARE(PlaneCurve(points).outline({{-60, 60}, {-60, 60}}, 0, 500), points);
    }
};

PAGEFIT_SUITE(PlaneCurveTest);

} // namespace pagefit

#include "plane_curve_test.moc"
