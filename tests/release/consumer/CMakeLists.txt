cmake_minimum_required(VERSION 3.10)
project(consumer C)

find_package(ppamltracer 99 QUIET)
if(ppamltracer_FOUND)
  message(FATAL_ERROR "ppamltracer claims to be version 99")
endif()

find_package(ppamltracer 1.0 REQUIRED)
add_executable(consumer consumer.c)
target_link_libraries(consumer PRIVATE ppamltracer::ppamltracer)
