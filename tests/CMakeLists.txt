if(FRAY_FUZZ)
  foreach(target script roster journal)
    add_executable(fuzz_${target} fuzz/${target}.c)
    target_link_libraries(fuzz_${target} PRIVATE fray_command)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  endforeach()
  return()
endif()

find_package(Python3 3.11 REQUIRED)
find_package(Threads REQUIRED)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)

foreach(unit dice pools chain books routes verifier api)
  add_executable(test_${unit} unit/test_${unit}.c)
  target_link_libraries(test_${unit} PRIVATE fray_objects ${CMOCKA_LIBRARY} Threads::Threads)
  add_test(NAME unit/${unit} COMMAND test_${unit})
endforeach()

add_test(NAME unit/threads COMMAND test_api *threads*)

# It stands in for parts of the C library, so its functions must be visible.
add_library(limited_drive MODULE limited_drive.c)
set_target_properties(limited_drive PROPERTIES C_VISIBILITY_PRESET default)

add_executable(enumerate enumerate.c)
target_link_libraries(enumerate PRIVATE fray_static)

# The fuzz targets also run without libFuzzer, on their seeds and on every input that once found a fault.
foreach(target script roster journal)
  add_executable(replay_${target} fuzz/${target}.c fuzz/replay.c)
  target_link_libraries(replay_${target} PRIVATE fray_command)
  file(GLOB inputs CONFIGURE_DEPENDS fuzz/seeds/${target}/*)
  add_test(NAME fuzz/${target} COMMAND replay_${target} ${inputs})
endforeach()

function(add_python_test name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B ${ARGN} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "FRAY=$<TARGET_FILE:fray>;FRAY_SANITIZED=${FRAY_SANITIZE};PYTHONPATH=.:cli")
endfunction()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} scripts/*)
foreach(folder IN LISTS folders)
  add_python_test(${folder} run_scripts.py ${folder})
endforeach()

file(GLOB modules CONFIGURE_DEPENDS cli/test_*.py)
foreach(module IN LISTS modules)
  get_filename_component(name ${module} NAME_WE)
  add_python_test(cli/${name} -m unittest ${name})
endforeach()

# A sanitized build cannot be linked into an ordinary host, and only a Debian system can make the package.
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND NOT FRAY_SANITIZE)
  add_python_test(install check_install.py)
endif()
