# What convolution, pooling and the recurrent layers have in common.
lathe_shared_files(. kernels/window.h)

add_library(nn-layers STATIC reference_product.cpp window.cpp window_runs.cpp)
target_include_directories(nn-layers PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(nn-layers PUBLIC lathe-authoring OpenMP::OpenMP_CXX PRIVATE Eigen3::Eigen fmt::fmt)
# Its callers share out the work among threads themselves.
target_compile_definitions(nn-layers PRIVATE EIGEN_DONT_PARALLELIZE)

option(LATHE_CUDNN "Build the cuDNN modules when cuDNN 9 is installed" ON)
if(LATHE_CUDNN AND TARGET CUDA::cublas)
  find_library(LATHE_CUDNN_LIBRARY libcudnn.so.9 HINTS ${CUDAToolkit_LIBRARY_DIR})
  find_path(LATHE_CUDNN_INCLUDE cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  if(LATHE_CUDNN_LIBRARY AND LATHE_CUDNN_INCLUDE)
    add_library(nn-cudnn STATIC cudnn_handle.cpp)
    target_include_directories(nn-cudnn SYSTEM PUBLIC ${LATHE_CUDNN_INCLUDE} ${CUDAToolkit_INCLUDE_DIRS})
    target_link_libraries(nn-cudnn PUBLIC nn-layers ${LATHE_CUDNN_LIBRARY})
  endif()
endif()
