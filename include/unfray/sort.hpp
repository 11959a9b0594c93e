#pragma once

#include <unfray/lists.hpp>
#include <unfray/sort/bin_sort.hpp>
#include <unfray/sort/gather.hpp>
#include <unfray/sort/sorter.hpp>
