#pragma once

#include <unfray/combinations/extremes.hpp>
#include <unfray/combinations/indices.hpp>
#include <unfray/combinations/reductions.hpp>
#include <unfray/combinations/select.hpp>
#include <unfray/combinations/sets.hpp>
#include <unfray/combinations/transform.hpp>
#include <unfray/lists.hpp>
