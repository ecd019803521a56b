# Copy this folder anywhere, and configure Flumen with -DFLUMEN_PLUGINS=/its/path.
flumen_plugin(dust amr dust.cpp)
