lathe_shared_files(. kernels/lrn.cl kernels/pool.cl kernels/pool_grad.cl)

add_library(nn-pooling STATIC layout.cpp)
target_link_libraries(nn-pooling PUBLIC nn-layers PRIVATE fmt::fmt)

lathe_module(pooling SOURCES lrn.cpp module.cpp pool.cpp pool_portable.cpp pool_reference.cpp PRIVATE nn-pooling)
lathe_native_module(pooling.native SOURCES lrn_native.cpp native_module.cpp pool_native.cpp PRIVATE nn-pooling m)
