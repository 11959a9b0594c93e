#pragma once

#include <unfray/neighbours/extremes.hpp>
#include <unfray/neighbours/for_each.hpp>
#include <unfray/neighbours/histogram.hpp>
#include <unfray/neighbours/neighbour_list.hpp>
#include <unfray/neighbours/neighbours.hpp>
#include <unfray/neighbours/reduce.hpp>
