# SPDX-License-Identifier: MIT
cmake_minimum_required(VERSION 3.13)
project(two_halves C)
set(sdk $ENV{UPMEM_HOME})
include(${sdk}/share/upmem/cmake/include/host/DpuHost.cmake)
link_directories(${DPU_HOST_LINK_DIRECTORIES})
add_executable(host host.c)
target_include_directories(host PRIVATE ${DPU_HOST_INCLUDE_DIRECTORIES})
target_link_libraries(host ${DPU_HOST_LIBRARIES})
include(ExternalProject)
ExternalProject_Add(kernel SOURCE_DIR ${CMAKE_SOURCE_DIR}/kernel INSTALL_COMMAND ""
	CMAKE_ARGS -DCMAKE_TOOLCHAIN_FILE=${sdk}/share/upmem/cmake/dpu.cmake)
