#pragma once

#include <unfray/lists.hpp>
#include <unfray/sort/bin_sort.hpp>
#include <unfray/sort/gather.hpp>
#include <unfray/sort/kokkos_forms.hpp>
#include <unfray/sort/sorter.hpp>
