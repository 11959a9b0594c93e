#pragma once

#include <unfray/combinations.hpp>
#include <unfray/contraction.hpp>
#include <unfray/lists.hpp>
#include <unfray/neighbours.hpp>
#include <unfray/sort.hpp>
#include <unfray/version.hpp>
