# For find_package(dflow): the executable dflow::dflow, and dflow_add_pipeline().
include("${CMAKE_CURRENT_LIST_DIR}/dflowTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/dflow_add_pipeline.cmake")
