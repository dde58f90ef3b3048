# SPDX-License-Identifier: MIT
# The toolchain file for DPU programs. It uses the compiler of the installation that it is in, or
# the one under $DPU_COMPILER_HOME:
#
#   cmake -DCMAKE_TOOLCHAIN_FILE="$UPMEM_HOME/share/upmem/cmake/dpu.cmake" -B build
#
# Tasklets and stacks are set when linking:
#
#   target_link_options(kernel PRIVATE -DNR_TASKLETS=16)

set(_dpu_prefix "$ENV{DPU_COMPILER_HOME}")
if(NOT _dpu_prefix)
	get_filename_component(_dpu_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
	get_filename_component(_dpu_prefix "${_dpu_prefix}/../../../.." ABSOLUTE)
endif()

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR dpu)
set(CMAKE_C_COMPILER "${_dpu_prefix}/bin/dpu-upmem-dpurte-clang")
set(CMAKE_ASM_COMPILER "${CMAKE_C_COMPILER}")

unset(_dpu_prefix)
