add_library(lathe-nn INTERFACE)
lathe_headers(lathe-nn nn)
target_link_libraries(lathe-nn INTERFACE lathe-compute)

lathe_shared_files(.
  kernels/activations.cl kernels/activations.h kernels/batch_norm.cl kernels/channel_terms.h kernels/dropout.cl
  kernels/dropout_mask.h kernels/exponentials.h kernels/layer_norm.cl kernels/layer_norm_grad.cl kernels/moments.cl
  kernels/moments.h kernels/parts.h kernels/softmax.cl kernels/softmax_grad.cl)

lathe_module(nn
  SOURCES
    ops/activations.cpp ops/batch_norm.cpp ops/division.cpp ops/dropout.cpp ops/layer_norm.cpp ops/module.cpp
    ops/moment_finder.cpp ops/references.cpp ops/softmax.cpp
  PRIVATE lathe-authoring Eigen3::Eigen)
lathe_native_module(nn.native
  SOURCES
    native/batch_norm.cpp native/elementwise.cpp native/layer_norm.cpp native/module.cpp native/moments.cpp
    native/softmax.cpp
  PRIVATE lathe-authoring m)
target_include_directories(nn PRIVATE .)
target_include_directories(nn.native PRIVATE .)

add_subdirectory(layers)
add_subdirectory(convolution)
add_subdirectory(pooling)
add_subdirectory(recurrent)
