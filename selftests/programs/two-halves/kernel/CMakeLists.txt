# SPDX-License-Identifier: MIT
cmake_minimum_required(VERSION 3.13)
project(kernel C)
add_executable(kernel kernel.c)
target_link_options(kernel PRIVATE -DNR_TASKLETS=2)
