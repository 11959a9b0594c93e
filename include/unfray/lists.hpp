#pragma once

#include <unfray/lists/concatenate.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/filter.hpp>
#include <unfray/lists/leading.hpp>
#include <unfray/lists/lists.hpp>
#include <unfray/lists/lists_from_counts.hpp>
#include <unfray/lists/take.hpp>
