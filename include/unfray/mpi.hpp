#pragma once

#include <unfray/mpi/all_reduce.hpp>
#include <unfray/mpi/comm.hpp>
#include <unfray/mpi/contract.hpp>
#include <unfray/mpi/route.hpp>
#include <unfray/mpi/share.hpp>
#include <unfray/mpi/sort.hpp>
