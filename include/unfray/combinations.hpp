#pragma once

#include <unfray/combinations/extremes.hpp>
#include <unfray/combinations/histogram.hpp>
#include <unfray/combinations/indices.hpp>
#include <unfray/combinations/match.hpp>
#include <unfray/combinations/ranked.hpp>
#include <unfray/combinations/reduce.hpp>
#include <unfray/combinations/select.hpp>
#include <unfray/combinations/transform.hpp>
#include <unfray/lists.hpp>
