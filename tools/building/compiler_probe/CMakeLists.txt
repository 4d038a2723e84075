# Configures if, and only if, there is a C compiler that works.
cmake_minimum_required(VERSION 3.26)

# A wrong flag must not look like a missing compiler.
unset(ENV{CFLAGS})
unset(ENV{LDFLAGS})
unset(CMAKE_C_FLAGS CACHE)
unset(CMAKE_EXE_LINKER_FLAGS CACHE)

project(compiler_probe LANGUAGES C)
