cmake_minimum_required(VERSION 3.26)
project(wordspan LANGUAGES C)

set(KERNELS "${CMAKE_CURRENT_SOURCE_DIR}/src/wordspan/kernels")
set(VECTOR_SOURCE "${KERNELS}/vector/vector.c")

# --- Python ---

# One binary of the stable ABI serves every later Python. Free-threaded Python has no such ABI,
# which scikit-build-core says with an empty SKBUILD_SABI_COMPONENT.
if(DEFINED SKBUILD_SABI_COMPONENT AND NOT SKBUILD_SABI_COMPONENT)
  set(PYTHON_PART Development.Module)
  set(PYTHON_ABI "")
else()
  set(PYTHON_PART Development.SABIModule)
  set(PYTHON_ABI USE_SABI 3.11)
endif()

find_package(Python COMPONENTS Interpreter Development.Module ${PYTHON_PART})
if(NOT Python_FOUND OR NOT EXISTS "${Python_INCLUDE_DIR}/Python.h")
  message(FATAL_ERROR
    "There is a C compiler, but Python's headers (Python.h) or its library were not found. "
    "Install python3-dev (Debian, Ubuntu, Alpine) or python3-devel (Fedora, RHEL, SUSE) for the "
    "version of Python that you use, such as python3.12-dev.")
endif()

# --- Compiler options ---

set(CMAKE_C_STANDARD 11) # /std:c11 for MSVC
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

set(AVX2_OPTIONS -mavx2 -mbmi -mbmi2 -mpopcnt)
set(AVX512_OPTIONS ${AVX2_OPTIONS} -mavx512bw -mavx512vbmi2)

# Every branch forbids fused multiply-adds, which would round differently from jieba's sums.
# No kernel reads errno, and setting it keeps square roots out of vector registers.
if(NOT MSVC)
  add_compile_options(-ffp-contract=off -fno-math-errno)
  set(WARNINGS -Wall -Wextra)
elseif(CMAKE_C_COMPILER_ID MATCHES "Clang")
  # clang-cl keeps the -m options, since /arch:AVX512 leaves out VBMI2. Its /fp:precise fuses.
  add_compile_options(/utf-8 /clang:-ffp-contract=off /clang:-fno-math-errno)
  set(WARNINGS /W4)
else()
  # Before Visual Studio 2022, /fp:precise fuses too, and only a pragma stops it.
  set(NO_FUSING "${CMAKE_CURRENT_BINARY_DIR}/no_fusing.h")
  file(CONFIGURE OUTPUT "${NO_FUSING}" CONTENT "#pragma fp_contract(off)\n")
  add_compile_options(/utf-8 /fp:precise "/FI${NO_FUSING}")
  # The kernels narrow sizes that the binding has checked, which -Wextra does not report either.
  set(WARNINGS /W3 /wd4244 /wd4267)
  set(AVX2_OPTIONS /arch:AVX2)
  set(AVX512_OPTIONS /arch:AVX512)
endif()

if(CMAKE_C_COMPILER_ID MATCHES "Clang")
  # Inner loops join tests with & on purpose, to spare a branch.
  list(APPEND WARNINGS -Wno-unknown-warning-option -Wno-bitwise-instead-of-logical)
endif()

# The kernels' assertions are on in a sanitized build, and in no other.
if(CMAKE_C_FLAGS MATCHES "-fsanitize")
  add_compile_options(-UNDEBUG)
endif()

# --- The module ---

file(GLOB_RECURSE LOOPS CONFIGURE_DEPENDS "${KERNELS}/*.c")
file(GLOB_RECURSE BINDING CONFIGURE_DEPENDS "${KERNELS}/*.pyx" "${KERNELS}/*.pxi")
set_source_files_properties(${LOOPS} PROPERTIES COMPILE_OPTIONS "${WARNINGS}")
include_directories("${KERNELS}")

add_custom_command(
  OUTPUT _native.c
  COMMAND "${Python_EXECUTABLE}" -m cython "${KERNELS}/_native.pyx" --output-file _native.c
  DEPENDS ${BINDING}
  VERBATIM)
python_add_library(_native MODULE _native.c WITH_SOABI ${PYTHON_ABI})
install(TARGETS _native DESTINATION wordspan/kernels)

# The loops do not wait for Cython, and `--target loops` compiles them alone.
add_library(loops OBJECT ${LOOPS})
target_link_libraries(_native PRIVATE loops)
if(NOT WIN32)
  target_link_libraries(_native PRIVATE m)
endif()

# On Windows, both kinds of Python share one pyconfig.h, which cannot tell them apart.
if(WIN32 AND SKBUILD_SOABI MATCHES "^cp[0-9]+t-")
  target_compile_definitions(_native PRIVATE Py_GIL_DISABLED=1)
endif()

# --- Instruction sets ---

include(CheckCSourceCompiles)
set(CMAKE_REQUIRED_QUIET ON)

# The compiler is asked, because CMAKE_SYSTEM_PROCESSOR names the building machine under
# `-arch` on macOS and `-A` on Windows.
function(check_target result condition)
  check_c_source_compiles(
    "#if !(${condition})\n#error\n#endif\nint main(void) { return 0; }" ${result})
endfunction()

# vector.c is compiled once more for each instruction set, and one is chosen at run time.
set(KERNEL_SETS portable)
function(add_kernel_set name header expression)
  string(TOLOWER ${name} backend)
  try_compile(COMPILES
    SOURCE_FROM_CONTENT probe.c "#include <${header}>\nint main(void) { return ${expression}; }\n"
    COMPILE_DEFINITIONS ${${name}_OPTIONS}
    OUTPUT_VARIABLE OUTPUT
    NO_CACHE)
  if(NOT COMPILES)
    message(WARNING "The ${backend} kernels are left out, because this compiler cannot build "
                    "them. Slower ones will give the same results. The compiler said:\n${OUTPUT}")
    return()
  endif()
  add_library(${name} OBJECT "${VECTOR_SOURCE}")
  target_compile_definitions(${name} PRIVATE WS_${name})
  target_compile_options(${name} PRIVATE ${${name}_OPTIONS})
  target_compile_definitions(loops PRIVATE WS_HAS_${name})
  target_link_libraries(_native PRIVATE ${name})
  set(KERNEL_SETS "${backend} ${KERNEL_SETS}" PARENT_SCOPE)
endfunction()

check_target(IS_X86_64 "(defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC)")
check_target(IS_ARM64 "(defined(__aarch64__) || defined(_M_ARM64)) && !defined(__AARCH64EB__)")
if(IS_X86_64)
  add_kernel_set(AVX2 immintrin.h "_mm256_movemask_epi8(_mm256_set1_epi8(_pext_u64(1, 1) != 0))")
  add_kernel_set(AVX512 immintrin.h
    "_mm512_movepi8_mask(_mm512_maskz_compress_epi8(1, _mm512_setzero_si512())) != 0")
elseif(IS_ARM64)
  add_kernel_set(NEON arm_neon.h "vaddvq_u8(vdupq_n_u8(0))")
else()
  message(STATUS "Vector kernels need a target that is either x86-64 or Arm64, and not both")
endif()
message(STATUS "Kernel sets: ${KERNEL_SETS}")
