lathe_shared_files(. kernels/conv_direct.cl kernels/conv_gemm.cl)

add_library(nn-convolution STATIC layout.cpp)
target_link_libraries(nn-convolution PUBLIC nn-layers PRIVATE fmt::fmt)

lathe_module(convolution SOURCES ops.cpp portable.cpp reference.cpp PRIVATE nn-convolution)
lathe_native_module(convolution.native SOURCES native.cpp PRIVATE nn-convolution openblas)

find_library(LATHE_ONEDNN dnnl REQUIRED)
lathe_module(convolution-onednn.native SOURCES onednn.cpp PRIVATE nn-convolution ${LATHE_ONEDNN})

if(TARGET nn-cudnn)
  lathe_module(convolution-cudnn.cuda SOURCES cudnn.cpp PRIVATE nn-convolution nn-cudnn)
endif()
