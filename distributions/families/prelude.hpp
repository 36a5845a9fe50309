#pragma once

// The headers that every continuous family's file needs. Those files write z for (x - loc) / scale,
// and f(z) for the standard density, so that the density of x is f(z) / scale.
#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>

#include "core/checks.hpp"
#include "distributions/families/families.hpp"
#include "distributions/model/univariate.hpp"
#include "relent/continuous.hpp"
