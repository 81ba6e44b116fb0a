// Neural-network ops on any backend. Inputs move to the backend's device, and results stay there until they are read.
#pragma once

#include "activations.hpp"
#include "convolution.hpp"
#include "norms.hpp"
#include "pooling.hpp"
#include "recurrent.hpp"
