cmake_minimum_required(VERSION 3.26)
project(wordspan LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(KERNELS "${CMAKE_CURRENT_SOURCE_DIR}/src/wordspan/kernels")

# A fused multiply-add would round differently from jieba's sums.
add_compile_options(-ffp-contract=off)
# No kernel reads errno, and setting it keeps square roots out of vector registers.
add_compile_options(-fno-math-errno)

file(GLOB LOOPS CONFIGURE_DEPENDS "${KERNELS}/*.c")
file(GLOB BINDING CONFIGURE_DEPENDS "${KERNELS}/*.pyx" "${KERNELS}/*.pxi")
set_source_files_properties(${LOOPS} PROPERTIES COMPILE_OPTIONS "-Wall;-Wextra")

add_custom_command(
  OUTPUT _native.c
  COMMAND Python::Interpreter -m cython "${KERNELS}/_native.pyx" --output-file _native.c
  DEPENDS ${BINDING}
  VERBATIM)
python_add_library(_native MODULE _native.c ${LOOPS} WITH_SOABI USE_SABI 3.11)
target_include_directories(_native PRIVATE "${KERNELS}")
target_link_libraries(_native PRIVATE m)

# vector.c is compiled once more for each instruction set, and chosen at run time.
include(CheckCSourceCompiles)
function(add_kernel_set name probe)
  string(JOIN " " CMAKE_REQUIRED_FLAGS ${ARGN})
  check_c_source_compiles("${probe}" COMPILES_${name})
  if(COMPILES_${name})
    add_library(${name} OBJECT "${KERNELS}/vector.c")
    target_compile_definitions(${name} PRIVATE WS_${name})
    target_compile_options(${name} PRIVATE ${ARGN})
    target_compile_definitions(_native PRIVATE WS_HAS_${name})
    target_link_libraries(_native PRIVATE ${name})
  endif()
endfunction()

set(X86 -mavx2 -mbmi -mbmi2 -mpopcnt)
add_kernel_set(AVX2 "int main(void) { return __builtin_cpu_supports(\"avx2\"); }" ${X86})
add_kernel_set(AVX512 "int main(void) { return __builtin_cpu_supports(\"avx512vbmi2\"); }"
               ${X86} -mavx512bw -mavx512vbmi2)
add_kernel_set(NEON "#include <arm_neon.h>
  int main(void) { return vaddvq_u8(vdupq_n_u8(0)); }")

install(TARGETS _native DESTINATION wordspan/kernels)
