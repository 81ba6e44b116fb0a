<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.lathe.Lathe</id>
  <name>Lathe</name>
  <summary>Run, check, tune and benchmark compute kernels</summary>
  <metadata_license>MIT</metadata_license>
  <project_license>MIT AND GPL-3.0-only</project_license>
  <description>
    <p>
      Paste a CUDA, OpenCL or C++ kernel and press Run, with no host code. Lathe says whether it is right, how fast it
      is and what limits it, draws its output and its timeline, tunes its parameters and writes reports.
    </p>
    <p>Without a GPU, CUDA runs on an emulator, with an inspector of memory accesses and a course of lessons.</p>
  </description>
  <launchable type="desktop-id">org.lathe.Lathe.desktop</launchable>
  <provides>
    <binary>lathe</binary>
    <mediatype>application/x-lathe-experiment</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
