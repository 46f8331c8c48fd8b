"""The kernels of the compiled core. `_core.pyx` includes the .pxi files."""
