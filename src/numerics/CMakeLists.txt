flumen_library(numerics DEPENDS flumen_config SOURCES interpolation.cpp)
target_compile_options(flumen_numerics PRIVATE ${same_on_any_processor})
