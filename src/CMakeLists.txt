set(generated ${CMAKE_CURRENT_BINARY_DIR})

find_package(BISON 3.8 REQUIRED)
find_program(RE2C re2c REQUIRED)
get_filename_component(re2c_prefix ${RE2C} DIRECTORY)
find_path(RE2C_STDLIB unicode_categories.re HINTS ${re2c_prefix}/../share/re2c/stdlib REQUIRED)
find_path(RANDOM123_INCLUDE Random123/threefry.h REQUIRED)
find_path(XXHASH_INCLUDE xxhash.h REQUIRED)

bison_target(parser ${PROJECT_SOURCE_DIR}/grammar/parser.y ${generated}/parser.c
  DEFINES_FILE ${generated}/parser.h COMPILE_FLAGS "-Wall -Wno-empty-rule")
add_custom_command(OUTPUT ${generated}/lexer.c
  COMMAND ${RE2C} -8 --encoding-policy substitute --case-ranges --no-generation-date -W -I ${RE2C_STDLIB}
          -o ${generated}/lexer.c ${PROJECT_SOURCE_DIR}/grammar/lexer.re
  DEPENDS ${PROJECT_SOURCE_DIR}/grammar/lexer.re ${generated}/parser.h)
file(GLOB_RECURSE stdlib CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/stdlib/*.fray)
add_custom_command(OUTPUT ${generated}/standard_files.c
  COMMAND ${CMAKE_COMMAND} -DSTDLIB=${PROJECT_SOURCE_DIR}/stdlib -DOUTPUT=${generated}/standard_files.c
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_stdlib.cmake
  DEPENDS ${stdlib} embed_stdlib.cmake)

# Each layer includes only from those before it. tests/check_layers.py holds the code to this list.
set(layers base rules program builtins syntax load check ir optimize compile vm inspect roster journal run table odds report api)
list(TRANSFORM layers APPEND /*.c OUTPUT_VARIABLE patterns)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${patterns})

add_library(fray_objects OBJECT ${sources} ${generated}/parser.c ${generated}/lexer.c ${generated}/standard_files.c)
target_include_directories(fray_objects PUBLIC ${PROJECT_SOURCE_DIR}/include . PRIVATE ${generated})
# These two libraries are only headers. Searched last, their folders cannot hide a cross-compiler's own C library.
target_compile_options(fray_objects PRIVATE -idirafter${RANDOM123_INCLUDE} -idirafter${XXHASH_INCLUDE})

target_link_libraries(fray_objects PUBLIC m)
# Bison counts its errors whether or not anything asks.
set_source_files_properties(${generated}/parser.c PROPERTIES COMPILE_OPTIONS -Wno-unused-but-set-variable)
if(CMAKE_C_COMPILER_ID STREQUAL GNU)
  # These would merge the handlers' jumps into one, which the processor predicts far worse.
  set_source_files_properties(vm/vm.c PROPERTIES COMPILE_OPTIONS "-fno-crossjumping;-fno-gcse;-fcf-protection=none")
endif()

if(FRAY_SANITIZE)
  # Optimising the instrumented interpreter loop, with its jumps from every handler to every other, takes many minutes.
  set_source_files_properties(vm/vm.c PROPERTIES COMPILE_OPTIONS -O0)
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL wasm32)
  add_subdirectory(web)
  return()
endif()
set_target_properties(fray_objects PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(fray_objects PRIVATE -fno-semantic-interposition)

# The static library is one object whose inner names are made local, so that none can clash with a host's.
add_custom_command(OUTPUT ${generated}/fray.o
  COMMAND ${CMAKE_LINKER} -r -o ${generated}/fray.o $<TARGET_OBJECTS:fray_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${generated}/fray.o
  DEPENDS fray_objects $<TARGET_OBJECTS:fray_objects> COMMAND_EXPAND_LISTS)
add_library(fray_static STATIC ${generated}/fray.o)
add_library(fray_shared SHARED $<TARGET_OBJECTS:fray_objects>)
set_target_properties(fray_static PROPERTIES EXPORT_NAME static)
set_target_properties(fray_shared PROPERTIES EXPORT_NAME fray VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
foreach(library fray_static fray_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME fray LINKER_LANGUAGE C)
  target_include_directories(${library} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${library} PRIVATE m)
endforeach()

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(EDGE REQUIRED IMPORTED_TARGET jansson libedit libutf8proc)
find_library(CSV_LIBRARY csv REQUIRED)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
list(FILTER command_sources EXCLUDE REGEX main.c$)
add_library(fray_command STATIC ${command_sources})
target_include_directories(fray_command PUBLIC .)
target_link_libraries(fray_command PUBLIC fray_static PkgConfig::EDGE ${CSV_LIBRARY} Threads::Threads)
add_executable(fray cli/main.c)
target_link_libraries(fray PRIVATE fray_command)
set_target_properties(fray PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(install)
