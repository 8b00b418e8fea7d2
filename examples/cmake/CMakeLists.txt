# cmake -B build -DCMAKE_C_COMPILER=rbcc && cmake --build build
# To keep the compiler that CMake finds, give -DCMAKE_C_COMPILER_LAUNCHER=rbcc -DCMAKE_C_LINKER_LAUNCHER=rbcc instead.
cmake_minimum_required(VERSION 3.14)
project(greet C)

# The program opens its RUNPATH at run time, so rbcc leaves that alone. This makes it relative.
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_library(greet SHARED greet.c)
add_executable(hello main.c)
target_link_libraries(hello greet)
