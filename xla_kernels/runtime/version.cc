#include "xla_kernels/runtime/target_table.h"

// As in jaxcomplex/_runtime/library.py, which refuses a library from another version.
JAXCOMPLEX_EXPORT const char* jaxcomplex_version() { return "0.3.0"; }
