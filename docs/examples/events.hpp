#pragma once

#include <Kokkos_Core.hpp>
#include <cstdint>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unfray/lists.hpp>
#include <vector>
#include "arrays.hpp"

// Collision events as text: a header line, then "event object pt eta phi mass charge btag" for each object.
// An object is a met, jet, muon or electron, and each event starts with its one met.
namespace examples {

struct Particle {
  float pt, eta, phi, mass, charge, btag;
};

struct Collection {
  unfray::OffsetLists<> lists;
  Kokkos::View<Particle*, Memory> particles;
};

struct Events {
  Kokkos::View<Particle*, Memory> met;  // one for each event
  Collection jets, muons, electrons;
};

inline Events read_events(std::string const& path) {
  struct Column {
    std::vector<std::int64_t> offsets;
    std::vector<Particle> particles;
  };
  std::map<std::string, Column> columns{{"met", {}}, {"jet", {}}, {"muon", {}}, {"electron", {}}};
  auto const mark_boundary = [&] {
    for (auto& [name, column] : columns) column.offsets.push_back(std::ssize(column.particles));
  };

  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path);
  for (int number = 2; std::getline(file, line); ++number) {
    std::istringstream fields(line);
    std::string event, object;
    Particle p{};
    if (!(fields >> event)) continue;
    fields >> object >> p.pt >> p.eta >> p.phi >> p.mass >> p.charge >> p.btag;
    if (!fields || !columns.contains(object) || (object != "met" && columns["met"].particles.empty())) {
      throw std::runtime_error(path + ":" + std::to_string(number) + ": not an object of an event");
    }
    if (object == "met") mark_boundary();
    columns[object].particles.push_back(p);
  }
  mark_boundary();

  auto const collection = [&](char const* name) {
    return Collection{unfray::Lists(upload(columns[name].offsets)), upload(columns[name].particles)};
  };
  return {upload(columns["met"].particles), collection("jet"), collection("muon"), collection("electron")};
}

/// All particles of some events: a header line, then "event pt eta phi" for each.
inline Collection read_particles(std::string const& path) {
  std::ifstream file(path);
  std::string header;
  if (!std::getline(file, header)) throw std::runtime_error("cannot read " + path);
  std::vector<std::int64_t> offsets;
  std::vector<Particle> particles;
  Particle p{};
  for (std::string event, last; file >> event; last = event) {
    if (!(file >> p.pt >> p.eta >> p.phi)) throw std::runtime_error(path + " has a line that is not a particle");
    if (event != last) offsets.push_back(std::ssize(particles));
    particles.push_back(p);
  }
  offsets.push_back(std::ssize(particles));
  return {unfray::Lists(upload(offsets)), upload(particles)};
}

}  // namespace examples
