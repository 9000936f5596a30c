// fuelsh: bash as a metered virtual machine. docs/embedding.md is the guide to this API.
#pragma once

#include <fuelsh/analysis.hpp>
#include <fuelsh/batch.hpp>
#include <fuelsh/profile.hpp>
#include <fuelsh/sandbox.hpp>
