#pragma once

#include <unfray/contraction/arithmetic.hpp>
#include <unfray/contraction/contract.hpp>
#include <unfray/contraction/einsum.hpp>
#include <unfray/contraction/element.hpp>
#include <unfray/contraction/index.hpp>
#include <unfray/contraction/plan.hpp>
#include <unfray/contraction/reshape.hpp>
#include <unfray/contraction/subscripts.hpp>
#include <unfray/contraction/tensor.hpp>
#include <unfray/contraction/to_string.hpp>
#include <unfray/contraction/to_vector.hpp>
