// Every op's definition.
#pragma once

#include "xla_kernels/math/division.h"
#include "xla_kernels/math/exponentials.h"
#include "xla_kernels/math/inverse_trig.h"
#include "xla_kernels/math/log_cosh.h"
#include "xla_kernels/math/logarithms.h"
#include "xla_kernels/math/logistic.h"
#include "xla_kernels/math/polar_form.h"
#include "xla_kernels/math/power.h"
#include "xla_kernels/math/removable.h"
#include "xla_kernels/math/roots.h"
