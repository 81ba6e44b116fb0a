<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-lathe-experiment">
    <comment>Lathe experiment</comment>
    <sub-class-of type="text/plain"/>
    <icon name="org.lathe.Lathe"/>
    <glob pattern="*.lathe.toml" weight="60"/>
  </mime-type>
</mime-info>
