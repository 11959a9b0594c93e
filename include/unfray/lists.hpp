#pragma once

#include <unfray/lists/check.hpp>
#include <unfray/lists/concatenate.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/filter.hpp>
#include <unfray/lists/from_counts.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/lists/take.hpp>
