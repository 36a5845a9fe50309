#pragma once

#include "relent/any_distribution.hpp"
#include "relent/continuous.hpp"
#include "relent/distribution.hpp"
#include "relent/divergence.hpp"
#include "relent/estimate.hpp"
#include "relent/functional.hpp"
#include "relent/points.hpp"
#include "relent/random.hpp"
#include "relent/side.hpp"
#include "relent/spec.hpp"
#include "relent/types.hpp"
#include "relent/version.hpp"
