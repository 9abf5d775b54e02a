<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-pagefit">
    <comment>pagefit analysis</comment>
    <sub-class-of type="application/json"/>
    <icon name="pagefit"/>
    <glob pattern="*.pagefit"/>
  </mime-type>
</mime-info>
