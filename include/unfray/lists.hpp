#pragma once

#include <unfray/lists/check.hpp>
#include <unfray/lists/elements.hpp>
#include <unfray/lists/lists.hpp>
