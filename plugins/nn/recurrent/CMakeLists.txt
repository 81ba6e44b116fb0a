lathe_shared_files(. kernels/recurrent.cl kernels/recurrent_cells.h kernels/recurrent_pack.cl kernels/recurrent_step.h)

add_library(nn-recurrent STATIC kernel_passes.cpp layout.cpp schedule.cpp)
target_link_libraries(nn-recurrent PUBLIC nn-layers PRIVATE fmt::fmt)

lathe_module(recurrent SOURCES ops.cpp reference.cpp tape.cpp PRIVATE nn-recurrent)
lathe_native_module(recurrent.native SOURCES native.cpp PRIVATE nn-recurrent openblas ${LATHE_ONEDNN} m)

if(TARGET blas-cublas)
  lathe_module(recurrent.cuda SOURCES cublas.cpp PRIVATE nn-recurrent blas-cublas)
endif()
if(TARGET nn-cudnn)
  lathe_module(recurrent-cudnn.cuda SOURCES cudnn.cpp PRIVATE nn-recurrent nn-cudnn)
endif()
