# SPDX-License-Identifier: MIT
# For host programs. It describes the installation that it is in:
#
#   include(${UPMEM_HOME}/share/upmem/cmake/include/host/DpuHost.cmake)
#   link_directories(${DPU_HOST_LINK_DIRECTORIES})
#   add_executable(host host.c)
#   target_include_directories(host PRIVATE ${DPU_HOST_INCLUDE_DIRECTORIES})
#   target_link_libraries(host ${DPU_HOST_LIBRARIES})

get_filename_component(_dpu_prefix "${CMAKE_CURRENT_LIST_FILE}" REALPATH)
get_filename_component(_dpu_prefix "${_dpu_prefix}/../../../../../.." ABSOLUTE)

set(DPU_HOST_INCLUDE_DIRECTORIES "${_dpu_prefix}/include/dpu")
set(DPU_HOST_LINK_DIRECTORIES "${_dpu_prefix}/lib")
set(DPU_HOST_LIBRARIES dpu)

unset(_dpu_prefix)
