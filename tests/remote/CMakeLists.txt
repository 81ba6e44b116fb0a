# Other machines and clusters, through a real sshd and a real Slurm on loopback.
if(LATHE_WINDOW)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  lathe_test(remote SOURCES ${sources} PRIVATE lathe-engine nlohmann_json::nlohmann_json NEEDS lathe)
endif()
