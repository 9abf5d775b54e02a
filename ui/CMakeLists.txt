find_package(Qt6 REQUIRED COMPONENTS Widgets Concurrent Svg PrintSupport GLOBAL)
find_package(QCustomPlotQt6 REQUIRED GLOBAL)
