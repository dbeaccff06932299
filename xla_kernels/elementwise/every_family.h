// For the sources that compile a part of every op, and so share the steps that ops have in common.
#pragma once

#include "xla_kernels/elementwise/op_table.h"
#include "xla_kernels/math/complex/division.h"
#include "xla_kernels/math/complex/exponentials.h"
#include "xla_kernels/math/complex/inverse_trig.h"
#include "xla_kernels/math/complex/log_hyperbolic.h"
#include "xla_kernels/math/complex/logarithms.h"
#include "xla_kernels/math/complex/logistic.h"
#include "xla_kernels/math/complex/polar_form.h"
#include "xla_kernels/math/complex/powers.h"
#include "xla_kernels/math/complex/removable.h"
#include "xla_kernels/math/complex/roots.h"
#include "xla_kernels/math/special/bessel.h"
#include "xla_kernels/math/special/error_functions.h"
#include "xla_kernels/math/special/exponential_integral.h"
#include "xla_kernels/math/special/gamma.h"
#include "xla_kernels/math/special/lambert_w.h"
