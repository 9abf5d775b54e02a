# The window needs Core, Gui, Widgets and PrintSupport, and the tests need Test. Debian's source lacks the tablets' header.
with_cmake -DQT_UNITY_BUILD=ON -DQT_GENERATE_SBOM=OFF -DINPUT_opengl=no -DFEATURE_system_zlib=ON \
    -DFEATURE_{concurrent,dbus,direct2d1_1,freetype,gif,ico,jpeg,network,sql,tabletevent,vulkan,xml}=OFF \
    -DFEATURE_{calendarwidget,graphicsview,mdiarea,mimetype,style_windowsvista,textodfwriter,wizard}=OFF
