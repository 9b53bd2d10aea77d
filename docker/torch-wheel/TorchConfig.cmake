# Finds the LibTorch in PyTorch's CUDA wheel. The wheel's own package file demands the whole CUDA
# toolkit, which Bilayer does not need: it compiles no CUDA code.
find_path(TORCH_INCLUDE_DIR ATen/ATen.h REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu REQUIRED)
find_library(TORCH_CUDA_LIBRARY torch_cuda REQUIRED)
find_library(TORCH_C10_LIBRARY c10 REQUIRED)

add_library(torch INTERFACE IMPORTED)
target_include_directories(torch INTERFACE
  ${TORCH_INCLUDE_DIR} ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
# torch_cuda registers its kernels when it is loaded. Nothing names its symbols, so --as-needed
# would drop it and leave a program that finds no GPU.
target_link_libraries(torch INTERFACE
  "-Wl,--push-state,--no-as-needed,${TORCH_CUDA_LIBRARY},--pop-state"
  ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY})
