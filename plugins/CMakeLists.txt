# lathe_module for code that loops over tensors on the CPU. The two -f options let such loops vectorise; unlike
# -ffast-math, they keep NaN, infinity and rounding as they are.
function(lathe_native_module name)
  lathe_module(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE OpenMP::OpenMP_CXX)
  target_compile_options(${name} PRIVATE -O3 -fno-math-errno -fno-trapping-math)
endfunction()

add_subdirectory(authoring)
add_subdirectory(blas)
add_subdirectory(nn)
