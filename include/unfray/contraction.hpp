#pragma once

#include <unfray/contraction/contract.hpp>
#include <unfray/contraction/export.hpp>
#include <unfray/contraction/index.hpp>
#include <unfray/contraction/plan.hpp>
#include <unfray/contraction/print.hpp>
#include <unfray/contraction/tensor.hpp>
