cmake_minimum_required(VERSION 3.26)
project(wordspan LANGUAGES C)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module Development.SABIModule)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(KERNELS "${CMAKE_CURRENT_SOURCE_DIR}/src/wordspan/kernels")

# A fused multiply-add would round differently from jieba's sums.
add_compile_options(-ffp-contract=off)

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
check_c_source_compiles("int main(void) { return __builtin_cpu_supports(\"avx2\"); }" IS_X86)
if(IS_X86)
  add_library(avx2 OBJECT "${KERNELS}/vector.c")
  target_compile_definitions(avx2 PRIVATE WS_AVX2)
  target_compile_options(avx2 PRIVATE -mavx2 -mbmi -mbmi2 -mpopcnt)
  target_compile_definitions(_native PRIVATE WS_HAS_AVX2)
  target_link_libraries(_native PRIVATE avx2)
endif()
check_c_source_compiles("#include <arm_neon.h>
  int main(void) { return vaddvq_u8(vdupq_n_u8(0)); }" IS_ARM64)
if(IS_ARM64)
  add_library(neon OBJECT "${KERNELS}/vector.c")
  target_compile_definitions(neon PRIVATE WS_NEON)
  target_compile_definitions(_native PRIVATE WS_HAS_NEON)
  target_link_libraries(_native PRIVATE neon)
endif()

install(TARGETS _native DESTINATION wordspan/kernels)
